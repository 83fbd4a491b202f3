package probe

import (
	"encoding/json"
	"time"

	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
)

// Seen is how a server answered, beside its tools: all that a client may hold against it. It holds the server's own text.
type Seen struct {
	// Initialize is the result of the handshake, where there was one.
	Initialize json.RawMessage `json:"initialize,omitempty"`
	// FirstPage is the first result of tools/list without its tools, and LaterTools how many came after it.
	FirstPage  json.RawMessage `json:"first_page,omitempty"`
	LaterTools int             `json:"later_tools,omitempty"`
	// Partial is set where a later page failed. The tools before it are kept, for clients that never ask for it.
	Partial bool         `json:"-"`
	Quirks  client.Quirk `json:"quirks,omitempty"`
	// Handshake and List are the least time that each took. After a time-out, the last is how long we waited.
	Handshake time.Duration `json:"handshake_ns,omitempty"`
	List      time.Duration `json:"list_ns,omitempty"`
}

// Masked is fit to store.
func (s Seen) Masked(mask func(string) string) Seen {
	s.Initialize, s.FirstPage = tooldef.MaskStrings(s.Initialize, mask), tooldef.MaskStrings(s.FirstPage, mask)
	return s
}
