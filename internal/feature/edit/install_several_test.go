package edit_test

import (
	"maps"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

const ownServers = `{"tools": [
	{"name": "fern", "install_cmd": "npx -y quillfern-mcp@1.4.2", "required_env": ["FERN_API_KEY"],
		"narrow": {"name": "read-only", "args": ["--read-only"], "env": ["FERN_WRITES=off"]}},
	{"name": "kb", "install_cmd": "https://kb.example.com/mcp", "required_env": ["KB_TOKEN"], "narrow": {"name": "read-only", "url": "https://kb.example.com/mcp/ro"}},
	{"name": "wiki", "install_cmd": "https://wiki.example.com/mcp"}]}`

func TestInstallSeveralAsOneChange(t *testing.T) {
	m, _ := world(t)
	hosttest.Write(t, m, "db.json", ownServers)
	before := snapshot(t, m)
	for line, exit := range map[string]int{
		"wiki npm:mcp-server-git": 1, "wiki nothing": 2, "wiki kb --as x": 2, "wiki kb --env A": 2, "wiki kb -- x": 2,
		"wiki kb --own-env FERN_API_KEY": 2, "wiki https://wiki.example.com/mcp": 2,
	} {
		run(t, m, "install -y --db db.json "+line).Expect(t, exit)
		if !maps.Equal(before, snapshot(t, m)) {
			t.Fatalf("%s changed a file", line)
		}
	}
	run(t, m, "install -y --db db.json wiki").Expect(t, 0)
	withOne := snapshot(t, m)
	const all = "install -y --db db.json fern wiki kb kb --narrow --own-env FERN_API_KEY --own-env KB_TOKEN"
	run(t, m, all).Expect(t, 0, "install fern", "wiki is already installed", "from MCP_FERN_API_KEY", "no such mode: wiki")
	holds(t, m, ".mcp.json", `"quillfern-mcp@1.4.2", "--read-only"`, `"FERN_WRITES": "off"`, `"FERN_API_KEY": "${MCP_FERN_API_KEY}"`,
		`"https://kb.example.com/mcp/ro"`, `"Bearer ${MCP_KB_TOKEN}"`, `"https://wiki.example.com/mcp"`)
	run(t, m, all).Expect(t, 0, "fern is already installed", "kb is already installed")
	run(t, m, "undo -y").Expect(t, 0)
	if !maps.Equal(withOne, snapshot(t, m)) {
		t.Error("one undo did not take both back")
	}
}

func TestInstallSeveralStoresASharedSecretOnce(t *testing.T) {
	m := installed(t)
	m.Environ = append(m.Environ, "WREN_TOKEN="+password())
	hosttest.Write(t, m, "db.json", `{"tools": [
		{"name": "a", "install_cmd": "wren-mcp a", "required_env": ["WREN_TOKEN"]}, {"name": "b", "install_cmd": "wren-mcp b", "required_env": ["WREN_TOKEN"]}]}`)
	run(t, m, "install -y --db db.json a b --client cursor --global --store file").Expect(t, 0, "a gets WREN_TOKEN", "b gets WREN_TOKEN")
}

func TestInstallCallsAnothersCountApproximate(t *testing.T) {
	m, _ := world(t)
	hosttest.Write(t, m, "db.json", `{"tools": [
		{"name": "kb", "install_cmd": "https://kb.example.com/mcp", "est_tools_count": 40, "tools_source": "others"},
		{"name": "wiki", "install_cmd": "https://wiki.example.com/mcp", "est_tools_count": 50}]}`)
	run(t, m, "install --dry-run --db db.json kb wiki").Expect(t, 0, "kb has about 40 tools", "wiki has 50 tools")
}
