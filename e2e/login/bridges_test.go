package login_test

import (
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	oauthmock "github.com/mcpvet/mcpvet/internal/start/oauth/mock"
)

func connect(t *testing.T, m host.Machine, address string) *mcp.ClientSession {
	bridge := &mcp.CommandTransport{Command: harness.Command(t, m, harness.Binary(), "run", "--url", address)}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "heron", Version: "1"}, nil).Connect(t.Context(), bridge, nil)
	hosttest.Must(t, err)
	t.Cleanup(func() { session.Close() })
	return session
}

func TestTenBridgesMakeOneRefresh(t *testing.T) {
	t.Parallel()
	m, server := newMachine(t), newServer(t, oauthmock.Options{})
	run(t, m, "login --store file "+server.URL, 0)
	var sessions []*mcp.ClientSession
	for range 10 {
		sessions = append(sessions, connect(t, m, server.URL))
	}
	wantTools := func(name string) {
		var listing sync.WaitGroup
		for _, session := range sessions {
			listing.Go(func() {
				listed, err := session.ListTools(t.Context(), nil)
				if err != nil || len(listed.Tools) != 1 || listed.Tools[0].Name != name {
					t.Errorf("got %+v, %v; want %s", listed, err, name)
				}
			})
		}
		listing.Wait()
	}
	for round := range 2 {
		server.Expire()
		wantTools("sing")
		if counts := server.Counts(); counts.Refreshes != round+1 || counts.Reuses > 0 {
			t.Fatalf("round %d: %+v", round, counts)
		}
	}

	server.Need("write")
	wantTools("mcpvet_login_needed")
	run(t, m, "login --json "+server.URL, 0, `"write"`)
	wantTools("sing")
}
