package edit

import (
	"context"
	"crypto/md5" //nolint:gosec // it is how mcp-remote names its files
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/configured"
	"github.com/mcpvet/mcpvet/internal/start/oauth"
	"github.com/mcpvet/mcpvet/internal/start/probe"
	"github.com/mcpvet/mcpvet/internal/start/resolve"
)

func loginCommand(s *inventory.Server) string {
	return launch.Join([]string{"mcpvet", "login", s.Label()})
}

func loginFirst(s *inventory.Server) string {
	return "it relies on a login that mcpvet run cannot take over; run " + loginCommand(s) + " first"
}

// whyLoginFirst says that an entry would lose the login of its client or of mcp-remote, or gives "".
func (e *Editor) whyLoginFirst(s *inventory.Server) string {
	remote, _ := s.Launch.MCPRemote()
	pattern := fmt.Sprintf("%x_tokens.json", md5.Sum([]byte(remote.URL))) //nolint:gosec // see the import
	tokens, _ := filepath.Glob(filepath.Join(e.machine.Home, ".mcp-auth", "*", pattern))
	relies := s.HasOwnLogin() || remote.ClientInfo+remote.ClientMetadata != "" || len(tokens) > 0
	if !relies || e.hasLogin(s) {
		return ""
	}
	return loginFirst(s)
}

func (e *Editor) hasLogin(s *inventory.Server) bool {
	address := resolve.Entry(e.machine, s.Merged(), e.machine.Project).URL
	if address == "" {
		address, _ = s.Expand(e.machine, client.Argument, s.Endpoint())
	}
	// A damaged login is none.
	record, found, _ := oauth.Find(e.machine, address)
	return found && !record.LoggedInAt.IsZero() && !record.Expired(e.machine.Now())
}

// mayLogIn reports whether a client might add a login of its own to a hosted entry, of which the entry says nothing.
func (e *Editor) mayLogIn(s *inventory.Server) bool {
	for header := range s.With(client.Header) {
		if strings.EqualFold(header.Name, "Authorization") {
			return false
		}
	}
	return s.Transport != client.Stdio && len(s.LoginKeys()) == 0 && !e.hasLogin(s)
}

// whyServerWantsLogin asks a hosted server whether the entry's own headers are enough for it. Unless it may, the last
// answer counts. known is false where there is none.
func (e *Editor) whyServerWantsLogin(ctx context.Context, s *inventory.Server, mayAsk bool) (reason string, known bool) {
	const longestWait = 5 * time.Second
	options := configured.Options{NoSpawn: !mayAsk, AsGuarded: true}
	options.Timeout = longestWait
	outcomes, _ := configured.Probe(ctx, e.machine, []configured.Candidate{{Entry: s.Merged()}}, options)
	if len(outcomes) == 0 {
		return "", false
	}
	if failure := outcomes[0].Failure; failure != nil && failure.Class == probe.NeedsAuth {
		return "the server does not take its key alone; if " + s.Client.Name + " logs in to it too, run " + loginCommand(s) + " first", true
	}
	return "", outcomes[0].Listed()
}

func (e *Editor) noteLogin(name, in string) {
	e.notef("%s cannot log in to %s through mcpvet run; if the server asks for a login, run %s", in, name, launch.Join([]string{"mcpvet", "login", name}))
}
