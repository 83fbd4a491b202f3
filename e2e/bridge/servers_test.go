package bridge_test

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

// connect gives a client's session through the bridge. Without a revision it tries discovery first.
func connect(t *testing.T, address, revision string, options *mcp.ClientOptions) *mcp.ClientSession {
	client := mcp.NewClient(&mcp.Implementation{Name: "wren", Version: "1"}, options)
	client.AddRoots(&mcp.Root{URI: "file:///marsh"}) //nolint:staticcheck // clients still have roots, so they must pass
	bridge := harness.Command(t, hosttest.New(t), harness.Binary(), "run", "--url", address)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: bridge}, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	hosttest.Must(t, err)
	return session
}

// expectRoot calls a tool that asks the client for its roots.
func expectRoot(t *testing.T, session *mcp.ClientSession, tool string) {
	const want = "file:///marsh"
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: map[string]any{}})
	hosttest.Must(t, err)
	if text, _ := json.Marshal(result); !strings.Contains(string(text), want) {
		t.Fatalf("no %q in %s", want, text)
	}
}

func startEverything(t *testing.T, transport string) (kill func()) {
	m := hosttest.New(t)
	m.Environ = append(m.Environ, "PORT=3101")
	script := filepath.Join(harness.NodeModules(t, "servers"), "@modelcontextprotocol/server-everything/dist/index.js")
	cmd := harness.Command(t, m, harness.Need(t, "node", "apt-get install nodejs"), script, transport)
	hosttest.Must(t, cmd.Start())
	kill = func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
	t.Cleanup(kill)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if conn, err := net.Dial("tcp", "localhost:3101"); err == nil {
			conn.Close()
			return kill
		}
	}
	t.Fatal("the server does not listen")
	return nil
}

func TestARealServerIsKilledAndRestarted(t *testing.T) {
	for transport, path := range map[string]string{"streamableHttp": "/mcp", "sse": "/sse"} {
		t.Run(transport, func(t *testing.T) {
			kill := startEverything(t, transport)
			session := connect(t, "http://localhost:3101"+path, "", nil)
			// For this tool the server asks the client.
			expectRoot(t, session, "get-roots-list")
			kill()
			startEverything(t, transport)
			expectRoot(t, session, "get-roots-list")
			hosttest.Must(t, session.Close())
		})
	}
}

func TestAnOldClientUsesARealServerThatHasNoHandshake(t *testing.T) {
	// The server answers both handshakes with the later revision, and then refuses it.
	for _, revision := range []string{"2025-06-18", "2025-11-25"} {
		t.Run(revision, func(t *testing.T) { useWithoutHandshake(t, revision) })
	}
}

func useWithoutHandshake(t *testing.T, revision string) {
	server := mcp.NewServer(&mcp.Implementation{Name: "heron", Version: "1"}, &mcp.ServerOptions{SupportedProtocolVersions: []string{"2026-07-28"}})
	askForRoots := func(_ context.Context, call *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
		if roots := call.Params.InputResponses["where"]; roots != nil {
			return nil, roots, nil
		}
		return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"where": &mcp.ListRootsParams{}}}, nil, nil //nolint:staticcheck // as in connect
	}
	mcp.AddTool(server, &mcp.Tool{Name: "first"}, askForRoots)
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(func() { web.CloseClientConnections(); web.Close() })
	changed := make(chan struct{}, 10)
	session := connect(t, web.URL, revision, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { changed <- struct{}{} },
	})
	if got := session.InitializeResult(); got.ProtocolVersion != revision || got.ServerInfo.Name != "heron" {
		t.Errorf("the handshake gave %+v", got)
	}
	expectRoot(t, session, "first")
	for len(changed) > 0 {
		<-changed
	}
	mcp.AddTool(server, &mcp.Tool{Name: "second"}, askForRoots)
	select {
	case <-changed:
	case <-time.After(30 * time.Second):
		t.Error("the client was not told of the new tool")
	}
	expectRoot(t, session, "second")
	hosttest.Must(t, session.Close())
}
