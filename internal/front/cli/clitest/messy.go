package clitest

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

// GitHubToken builds a fake one. Each letter gives another.
func GitHubToken(letter string) string { return "gh" + "p_" + strings.Repeat(letter+"7Kq", 9) }

// MessyHome returns the scratch machine of someone who has used MCP for a year and never tidied up:
// 16 servers in 35 entries of six clients, with 45 findings and one GitHub token in five files.
func MessyHome(t testing.TB) host.Machine {
	t.Helper()
	m := hosttest.New(t)
	hosttest.Install(t, m, "npx", "uvx", "docker", "bash")
	type entry = map[string]any
	run := func(command string, args ...string) entry { return entry{"command": command, "args": args} }
	npx := func(args ...string) entry { return run("npx", append([]string{"-y"}, args...)...) }
	with := func(e entry, key string, value any) entry {
		e = maps.Clone(e)
		e[key] = value
		return e
	}
	github := with(npx("@modelcontextprotocol/server-github"), "env", entry{"GITHUB_PERSONAL_ACCESS_TOKEN": GitHubToken("a")})
	files := func(folder string) entry { return npx("@modelcontextprotocol/server-filesystem@2026.1.14", folder) }
	playwright := func(version string) entry { return npx("@playwright/mcp@" + version) }
	memory, fetch := npx("@modelcontextprotocol/server-memory@2026.1.26"), run("uvx", "mcp-server-fetch")
	docs := npx("@upstash/context7-mcp@2.1.0")
	search := with(npx("quillfern-search-mcp@1.4.2"), "env", entry{"QUILLFERN_API_KEY": strings.Repeat("x9Rt", 6)})
	const warehouse = "internal-analytics-warehouse-readonly-replica"
	postgres := npx("tidelark-postgres-mcp@2.0.1", "postgresql://analyst:"+strings.Repeat("Zr4w", 4)+"@db.corp.example/warehouse")
	write := func(file, key string, servers entry) {
		text, err := json.MarshalIndent(entry{key: servers}, "", "  ")
		hosttest.Must(t, err)
		hosttest.Write(t, m, file, string(text))
	}
	write("~/.claude.json", "mcpServers", entry{
		"github": github, "filesystem": files(m.Project), "playwright": playwright("0.0.41"), "memory": memory, "context7": docs,
		warehouse: postgres, "wiki": entry{"type": "http", "url": "http://wiki.corp.example/mcp"},
		"linear": entry{"type": "http", "url": "https://mcp.linear.example/mcp"},
	})
	write("~/.cursor/mcp.json", "mcpServers", entry{
		"github": github, "filesystem": files(m.Home), "playwright": playwright("latest"), "memory": npx("@modelcontextprotocol/server-memory"), "context7": docs,
		"search": search, "containers": run("docker", "run", "-i", "--rm", "--privileged", "example/containers-mcp"),
		"notes": with(npx("marrowby-notes-mcp"), "env", entry{"NOTES_TOKEN": "<your-token-here>"}),
	})
	write("~/.config/Claude/claude_desktop_config.json", "mcpServers", entry{
		"github": github, "filesystem": files(m.Home), "memory": memory, "fetch": fetch, "search": search,
		"slack": npx("@modelcontextprotocol/server-slack"), "puppeteer": npx("@modelcontextprotocol/server-puppeteer"),
	})
	write("~/.config/Code/User/mcp.json", "servers", entry{
		"github": github, "playwright": playwright("0.0.41"), "fetch": fetch, warehouse: postgres,
		"deploy": run("bash", "-c", "cd ~/work/platform-infrastructure && ./bin/deploy-mcp"),
	})
	write("~/.gemini/settings.json", "mcpServers", entry{
		"github": with(github, "trust", true), "context7": npx("@upstash/context7-mcp"), "fetch": fetch, "time": run("mcp-time", "--local-timezone", "UTC"),
	})
	var codex strings.Builder
	servers := map[string]entry{"playwright": playwright("0.0.39"), "memory": memory, "fetch": fetch}
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		args, err := json.Marshal(servers[name]["args"])
		hosttest.Must(t, err)
		codex.WriteString("[mcp_servers." + name + "]\ncommand = \"" + servers[name]["command"].(string) + "\"\nargs = " + string(args) + "\n\n")
	}
	hosttest.Write(t, m, "~/.codex/config.toml", codex.String())
	return m
}
