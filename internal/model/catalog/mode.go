package catalog

import (
	"cmp"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/launch"
)

// Mode is a way to run a server in which it can do less, and which needs no choice of the user's.
type Mode struct {
	// Name is "read-only", or a word for what is left.
	Name string `json:"name"`
	// Args follow the server's own, Env holds NAME=value pairs, and URL takes the place of a hosted server's.
	Args []string `json:"args,omitempty"`
	Env  []string `json:"env,omitempty"`
	URL  string   `json:"url,omitempty"`
	// Tools and Tokens were counted in this mode, together with the entry's own.
	Tools  *int `json:"est_tools_count,omitempty"`
	Tokens *int `json:"est_tokens,omitempty"`
}

// Narrowed gives the entry as it runs in its narrow mode, but for the mode's variables.
// Where that mode was not counted, the whole server's figures stand.
func (e Entry) Narrowed() Entry {
	mode := e.Narrow
	if mode.URL != "" && e.Ecosystem == Remote {
		e.URL, e.InstallCmd = mode.URL, mode.URL
	}
	if len(mode.Args) > 0 && e.Ecosystem != Remote {
		e.RequiredArgs = slices.Concat(e.RequiredArgs, mode.Args)
		e.InstallCmd += " " + launch.Join(mode.Args)
	}
	e.Tools, e.Tokens = cmp.Or(mode.Tools, e.Tools), cmp.Or(mode.Tokens, e.Tokens)
	return e
}
