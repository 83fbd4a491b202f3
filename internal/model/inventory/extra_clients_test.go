package inventory

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

const (
	clineShared = "~/.cline/data/settings/cline_mcp_settings.json"
	clineOld    = "/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json"
	ampForm     = `{"amp.mcpServers": {"wren": {"command": "wren-mcp"}}}`
)

func machineWith(t *testing.T, pathsAndContents ...string) host.Machine {
	m := hosttest.New(t)
	for pair := range slices.Chunk(pathsAndContents, 2) {
		hosttest.Write(t, m, pair[0], strings.ReplaceAll(pair[1], "PROJECT", m.Project))
	}
	return m
}

func statesOn(m host.Machine) []State {
	var states []State
	for _, s := range Load(m, Options{}).Servers {
		states = append(states, s.Status().State)
	}
	return states
}

func TestFurtherFilesOfTheNpmClients(t *testing.T) {
	for _, c := range []struct{ id, variable, path, content string }{
		{"kilo", "", "~/.config/kilo/config.json", listForm},
		{"kilo", "", "~/.config/kilo/opencode.jsonc", listForm},
		{"kilo", "", "~/.kilo/kilo.json", listForm},
		{"kilo", "", "~/.kilocode/kilo.json", listForm},
		{"kilo", "", ".kilocode/kilo.json", listForm},
		{"kilo", "", ".kilo/mcp.json", plain},
		{"kilo", "", "opencode.json", listForm},
		{"kilo", "", "/etc/kilo/kilo.json", listForm},
		{"kilo", "KILO_CONFIG=/moved/k.json", "/moved/k.json", listForm},
		{"qwen", "", "~/.qwen/extensions/notes/qwen-extension.json", plain},
		{"qwen", "", "/etc/qwen-code/settings.json", plain},
		{"qwen", "", ".mcp.json", plain},
		{"qwen", "QWEN_HOME=/moved", "/moved/settings.json", plain},
		{"continue", "", "~/.continue/mcpServers/a.yml", continueForm},
		{"continue", "", "~/.continue/mcpServers/a/b/c.yaml", continueForm},
		{"continue", "", ".continue/mcpServers/team/x.json", plain},
		{"continue", "", ".continue/mcpServers/wren.json", `{"command": "wren-mcp", "env": {"A": "1"}}`},
		{"continue", "CONTINUE_GLOBAL_DIR=/moved", "/moved/mcpServers/a/b.yml", continueForm},
		{"amp", "XDG_CONFIG_HOME=/moved", "/moved/amp/settings.json", ampForm},
		{"amp", "AMP_SETTINGS_FILE=/moved/a.json", "/moved/a.json", ampForm},
	} {
		m := machineWith(t, c.path, c.content)
		if name, value, isSet := strings.Cut(c.variable, "="); isSet {
			m.Environ = append(m.Environ, name+"="+hosttest.Path(m, value))
		}
		found := Load(m, Options{Clients: []string{c.id}}).Servers
		if len(found) != 1 || found[0].Name != "wren" || found[0].Status().State != Loads {
			t.Errorf("%s: %s is not loaded as one server named wren: %+v", c.id, c.path, found)
		}
	}
}

func TestALinkInContinuesFolderIsNoLoop(t *testing.T) {
	m := machineWith(t, ".continue/mcpServers/a/b.json", plain)
	if err := os.Symlink("..", hosttest.Path(m, ".continue/mcpServers/a/up")); err != nil {
		t.Skip(err)
	}
	if found := Load(m, Options{ProjectOnly: true}).Servers; len(found) != 1 {
		t.Errorf("found %d servers, want 1", len(found))
	}
}

func TestWhatAFaultCostsInFilesThatNoTurnReads(t *testing.T) {
	const url = `"url": "https://wren.example/mcp"`
	for _, c := range []struct {
		file, slip string
		want       outcome
	}{
		{".continue/mcpServers/x.json", `"type": "http", ` + url, accepted},
		{".continue/mcpServers/x.json", `"type": "streamable-http", ` + url, losesFile},
		{".continue/mcpServers/x.json", `"command": "x", "env": {"A": 1}`, losesFile},
		{".kilo/mcp.json", url, skipped},
		{"~/.config/Code" + clineOld, `"type": "http", ` + url, losesFile},
	} {
		m := machineWith(t, c.file, `{"mcpServers": {"slip": {`+c.slip+`}, "sound": {"command": "x"}}}`)
		if got := statesOn(m); !slices.Equal(got, c.want[:]) {
			t.Errorf("%s, %s: got %v, want %v", c.file, c.slip, got, c.want)
		}
	}
}

func TestClineReadsAnEditorsFileUntilItIsMigrated(t *testing.T) {
	m := machineWith(t, "~/.config/Code"+clineOld, plain, "~/.config/Cursor"+clineOld, plain, "~/.cline/data/globalState.json",
		`{"__vscodeLegacyMcpSettingsMigration": {"sources": {"vscodeGlobalStorage": {"path": "/home/ann/.config/Code`+clineOld+`"}}}}`)
	if got := statesOn(m); !slices.Equal(got, []State{Ignored, Loads}) {
		t.Errorf("got %v", got)
	}
}

func TestAStarApprovesNothingInCline(t *testing.T) {
	m := machineWith(t, clineShared, `{"mcpServers": {"wren": {"command": "x", "autoApprove": ["*"]}}}`)
	if problems := Load(m, Options{}).Servers[0].Problems; len(problems) > 0 {
		t.Errorf("got %+v", problems)
	}
}

func TestReferencesThatHangOnTheBuildOrTheFile(t *testing.T) {
	const log = "~/.cline/data/logs/cline.log"
	for _, c := range []struct {
		files   []string
		text    string
		expands bool
	}{
		{[]string{clineShared, plain}, "${env:A}", true},
		{[]string{clineShared, plain, log, ""}, "${env:A}", false},
		{[]string{clineShared, plain, log, "", "~/.config/Code" + clineOld, "{}"}, "${env:A}", true},
		{[]string{".continue/mcpServers/x.yaml", continueForm}, "${{ secrets.A }}", true},
		{[]string{".continue/mcpServers/x.json", plain}, "${{ secrets.A }}", false},
		{[]string{"~/.kilo/kilo.json", listForm}, "{env:A}", true},
		{[]string{".kilo/mcp.json", plain}, "${env:A}", false},
	} {
		m := machineWith(t, c.files...)
		m.Environ = append(m.Environ, "A=a")
		if got, _ := Load(m, Options{}).Servers[0].Expand(m, client.Env, c.text); (got == "a") != c.expands {
			t.Errorf("with %q, %s gives %s", c.files, c.text, got)
		}
	}
}

func TestQwenTakesAURLForSSEWhateverItsType(t *testing.T) {
	m := machineWith(t, "~/.qwen/settings.json", `{"mcpServers": {"wren": {"type": "http", "url": "https://wren.example/mcp"}}}`)
	if s := Load(m, Options{}).Servers[0]; s.Transport != client.SSE || len(s.Problems) != 1 || len(s.Problems[0].Edits) == 0 {
		t.Errorf("got %s with %+v", s.Transport, s.Problems)
	}
}

func TestAProjectsServerWaitsForApproval(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	const qwenApprovals, ampSettings = "~/.qwen/mcpApprovals.json", "~/.config/amp/settings.json"
	for _, c := range []struct {
		files []string
		waits bool
	}{
		{[]string{".qwen/settings.json", plain, qwenApprovals, `{"PROJECT": {"wren": {"status": "approved"}}}`}, false},
		{[]string{".qwen/settings.json", plain, qwenApprovals, `{"PROJECT": {"wren": {"status": "rejected"}}}`}, true},
		{[]string{".qwen/settings.json", plain, qwenApprovals, `{"/other": {"wren": {"status": "approved"}}}`}, true},
		{[]string{".amp/settings.json", ampForm, ampSettings, `{"amp.mcpTrustedServers": [{"serverName": "wren", "allow": true}]}`}, false},
		{[]string{".amp/settings.json", ampForm, ampSettings, `{"amp.mcpTrustedServers": [{"serverName": "wren", "allow": false}]}`}, true},
	} {
		if s := Load(machineWith(t, c.files...), Options{}).Servers[0]; (s.Waiting != "") != c.waits {
			t.Errorf("with %q, it waits for %q", c.files, s.Waiting)
		}
	}
}
