//go:build linux

package clients

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// remoteServer answers only a client that sends the variable's value as its token.
func remoteServer(t *testing.T) string {
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return newServer() }, nil)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+value {
			http.NotFound(w, r)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL + "/mcp"
}

func TestRealClientsLoadWhatWeWrite(t *testing.T) {
	for _, c := range realClients {
		t.Run(c.id, func(t *testing.T) {
			t.Parallel()
			m := trusting(t)
			record := func(name string) string { return filepath.Join(m.Home, name+".record") }
			install := func(name string, flags ...string) {
				mcpvet(t, m, slices.Concat([]string{"install", "-y", "--as", name, "--env", "WREN_TOKEN"}, flags, []string{"--", self(t), "serve-and-record", record(name)})...)
			}
			install("mine", "--client", c.id, "--global")
			install("shared", "--client", c.id)
			install("synced", "--client", "cursor", "--global")
			mcpvet(t, m, "sync", "synced", "--from", "cursor", "--to", c.id, "-y")
			mcpvet(t, m, "install", remoteServer(t), "--as", "remote", "--env", "WREN_TOKEN", "--client", c.id, "--global", "-y")

			names := []string{"mine", "shared", "synced", "remote"}
			loaded, output := c.loads(t, m, names...)
			if !slices.Equal(loaded, names) || strings.Contains(output, "Invalid configuration") || strings.Contains(strings.ToLower(output), "diagnostics") {
				t.Fatalf("it loaded %q:\n%s", loaded, output)
			}
			output = startWithAPrompt(t, m, c.id, func() bool {
				return !slices.ContainsFunc(names[:3], func(name string) bool { text, _ := os.ReadFile(record(name)); return len(text) == 0 })
			})
			for _, name := range names[:3] {
				if got, err := os.ReadFile(record(name)); string(got) != value {
					t.Errorf("%s got %q as its variable (%v)\n%s", name, got, err, output)
				}
			}
		})
	}
}

// startWithAPrompt makes the clients that list servers without starting them start them. The model never answers.
func startWithAPrompt(t *testing.T, m host.Machine, id string, started func() bool) (output string) {
	model := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice that the client has gone
		<-r.Context().Done()
	}))
	defer model.Close()
	defer model.CloseClientConnections()
	var cmd *exec.Cmd
	switch id {
	case "codex":
		cmd = harness.Client(t, m, id, "exec", "--skip-git-repo-check", "-c", `model_provider="stub"`,
			"-c", fmt.Sprintf(`model_providers.stub={name="stub", base_url=%q, wire_api="responses"}`, model.URL), "hello")
	case "copilot":
		m.Environ = append(slices.Clone(m.Environ), "COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL="+model.URL, "COPILOT_MODEL=stub")
		cmd = harness.Client(t, m, id, "-p", "hello")
	default:
		return ""
	}
	var said bytes.Buffer
	cmd.Stdout, cmd.Stderr = &said, &said
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); !started() && time.Now().Before(deadline); {
		time.Sleep(100 * time.Millisecond)
	}
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // it may have ended by itself
	_ = cmd.Wait()
	return said.String()
}

func TestTheBridgeReachesARemoteServerWithItsToken(t *testing.T) {
	t.Parallel()
	m := trusting(t)
	mcpvet(t, m, "install", remoteServer(t), "--as", "kb", "--env", "WREN_TOKEN", "--client", "claude-desktop", "--global", "-y")
	ours := inventory.Load(m, inventory.Options{}).Servers[0]
	expectOneTool(t, harness.Command(t, m, ours.Command, ours.Args...))

	mcpvet(t, m, "guard", "kb", "--off", "--plain", "-y")
	entry := inventory.Load(m, inventory.Options{}).Servers[0]
	installed := filepath.Join(harness.NodeModules(t, "clients"), "mcp-remote")
	manifest, err := document.Read(filepath.Join(installed, "package.json"), document.JSON)
	if err != nil || manifest.Root.Get("version").Scalar() != entry.Launch.Package.Version {
		t.Fatalf("the entry pins %s, which is not the version under test (%v)", entry.Launch.Package.Spec, err)
	}
	expectOneTool(t, harness.Command(t, m, filepath.Join(installed, "../.bin/mcp-remote"), entry.Launch.Args...))
}

func expectOneTool(t *testing.T, bridge *exec.Cmd) {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: bridge}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	if listed, err := session.ListTools(t.Context(), nil); err != nil || len(listed.Tools) != 1 {
		t.Errorf("listed %+v: %v", listed, err)
	}
}
