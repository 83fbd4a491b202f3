#!/usr/bin/env node
// @ts-check
// Runs the mcpvet binary that npm installed for this platform, and ends as it ends.
"use strict";

const { spawn } = require("node:child_process");
const { constants } = require("node:os");

/** @type {{version: string, optionalDependencies: Record<string, string>}} */
const manifest = require("./package.json");

const windows = process.platform === "win32";

/**
 * Exits with mcpvet's code for a run that could not be completed: 1 would mean findings.
 * @param {...string} lines
 * @returns {never}
 */
function fail(...lines) {
  console.error(`mcpvet: ${lines.join("\n  ")}`);
  process.exit(3);
}

/** @returns {string} */
function findBinary() {
  const platform = `${process.platform}-${process.arch}`;
  const name = `@mcpvet/${platform}`;
  if (!(name in manifest.optionalDependencies)) {
    fail(
      `there is no binary for ${platform}; build one with Go:`,
      `go install github.com/mcpvet/mcpvet/cmd/mcpvet@v${manifest.version}`,
    );
  }
  try {
    return require.resolve(`${name}/mcpvet${windows ? ".exe" : ""}`);
  } catch {
    return fail(
      `${name}, which holds the binary, is not installed`,
      "optional dependencies were omitted, or installed on another platform",
      "install mcpvet again with --include=optional",
    );
  }
}

/** @type {NodeJS.Signals[]} */
const signals = windows ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];

// Listening comes first, so that no signal ends the launcher and leaves the binary running. A Windows console
// signals the binary itself, and kill() there would end it before it has stopped its servers.
for (const signal of signals) {
  process.on(signal, () => windows || child.kill(signal));
}

const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });

child.on("error", (error) => fail("cannot run the binary; install mcpvet again", error.message));

child.on("exit", (code, signal) => {
  if (!signal) {
    process.exit(code ?? 3);
  }
  // Node ignores some signals, such as SIGPIPE. For those, exit as a shell would report them.
  process.exitCode = 128 + constants.signals[signal];
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
