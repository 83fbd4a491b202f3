//go:build linux

package clients

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "serve-and-record" {
		serveAndRecord(os.Args[2])
		return
	}
	harness.InterceptBrowser()
	harness.Main(m)
}

// serveAndRecord is a server that writes down the variable which it was started with.
func serveAndRecord(record string) {
	if os.WriteFile(record, []byte(os.Getenv("WREN_TOKEN")), 0o600) != nil {
		os.Exit(1)
	}
	_ = newServer().Run(context.Background(), &mcp.StdioTransport{}) // it ends when the client leaves
}

func newServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "wren", Version: "1.0.0"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "sing", Description: "Sings."}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{}, nil, nil
	})
	return server
}

const value = "the-variable's-value"

// realClient is how one client is asked what it has loaded.
type realClient struct {
	id, file string
	list     []string
	// loaded matches the output for a server NAME that it started, or that it took up if it starts none to list them.
	loaded string
}

var realClients = []realClient{
	{"claude-code", "~/.claude.json", []string{"mcp", "list"}, `(?m)^NAME: .* Connected`},
	{"codex", "~/.codex/config.toml", []string{"mcp", "list", "--json"}, `"name": "NAME",\s+"enabled": true`},
	{"gemini", "~/.gemini/settings.json", []string{"mcp", "list"}, `(?m) NAME: .* - Connected`},
	{"opencode", "~/.config/opencode/opencode.json", []string{"mcp", "list"}, ` NAME connected`},
	{"copilot", "~/.copilot/mcp-config.json", []string{"mcp", "list", "--json"}, `"NAME": \{`},
}

// loads asks the client, and gives those of the names that it has loaded, and all that it said.
func (c realClient) loads(t *testing.T, m host.Machine, names ...string) (loaded []string, output string) {
	result := harness.Finish(t, harness.Client(t, m, c.id, c.list...))
	output = tty.StripEscapes(result.Stdout + result.Stderr)
	for _, name := range names {
		if regexp.MustCompile(strings.Replace(c.loaded, "NAME", name, 1)).MatchString(output) {
			loaded = append(loaded, name)
		}
	}
	return loaded, output
}

// trusting is a machine on which every client trusts the project, as after a first start there.
func trusting(t *testing.T) host.Machine {
	m := hosttest.New(t)
	// Copilot unpacks itself into its cache, which takes longer than all else that it does here.
	m.Environ = append(m.Environ, "WREN_TOKEN="+value, "GEMINI_CLI_TRUST_WORKSPACE=true", "XDG_CACHE_HOME="+filepath.Join(harness.NodeModules(t, "clients"), ".cache"))
	hosttest.Write(t, m, "~/.claude.json", fmt.Sprintf(`{"projects": {%q: {"hasTrustDialogAccepted": true}}}`, m.Project))
	hosttest.Write(t, m, "~/.claude/settings.json", `{"enableAllProjectMcpServers": true}`)
	hosttest.Write(t, m, "~/.codex/config.toml", fmt.Sprintf("[projects.%q]\ntrust_level = \"trusted\"\n", m.Project))
	hosttest.Write(t, m, "~/.copilot/config.json", fmt.Sprintf(`{"trustedFolders": [%q]}`, m.Project))
	return m
}

func self(t *testing.T) string {
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func mcpvet(t *testing.T, m host.Machine, args ...string) {
	t.Helper()
	clitest.Result(harness.Run(t, m, args...)).Expect(t, 0)
}
