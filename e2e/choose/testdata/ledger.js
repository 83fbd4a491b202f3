#!/usr/bin/env node
// A server with one tool and no dependency, so that an empty registry can serve it.
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const tools = [{ name: "balance", description: "Gives an account's balance", inputSchema: { type: "object" } }];
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "ledger", version: "1.0.0" } },
    "tools/list": { tools: process.argv.includes("--idle") ? [] : tools },
  }[method];
  const reply = result ? { result } : { error: { code: -32601, message: "Method not found" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
});
