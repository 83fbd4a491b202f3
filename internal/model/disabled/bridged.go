package disabled

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// TheURL stands for the address among the Former keys.
const TheURL = "{mcpvet:url}"

// Bridged is what an entry was before it got "mcpvet run --url". It holds no header's value and no secret.
type Bridged struct {
	File    string         `json:"file"`
	Section document.Route `json:"section"`
	Name    string         `json:"name"`
	// Headers and Transport are the flags that it got, and Tools the filter that stands for mcp-remote's.
	Headers   []string  `json:"headers,omitempty"`
	Transport string    `json:"transport,omitempty"`
	Tools     *[]string `json:"tools,omitempty"`
	// Former holds the keys that went or changed. Added are those that came, and Forwarded the variables that it passes on since.
	Former    json.RawMessage   `json:"former"`
	Added     []string          `json:"added,omitempty"`
	Forwarded []string          `json:"forwarded,omitempty"`
	Renamed   []Renaming        `json:"renamed,omitempty"`
	Layout    document.Relayout `json:"layout,omitzero"`
}

// Renaming is a key within an entry that has become another.
type Renaming struct {
	Route document.Route `json:"route"`
	Key   string         `json:"key"`
}

// IsOfSameEntry reports whether two records are of one entry.
func (b Bridged) IsOfSameEntry(other Bridged) bool {
	return b.File == other.File && b.Name == other.Name && slices.Equal(b.Section, other.Section)
}

// BridgedOf starts the record of an entry.
func BridgedOf(m host.Machine, e *client.Entry) Bridged {
	return Bridged{File: m.Stored(cmp.Or(e.Source.ParkedFrom, e.Source).File), Section: e.Route[:max(len(e.Route)-1, 0)], Name: e.Key}
}

// FindBridged gives the record of an entry, or nil.
func (l *Ledger) FindBridged(m host.Machine, e *client.Entry) *Bridged {
	at := slices.IndexFunc(l.Bridged, BridgedOf(m, e).IsOfSameEntry)
	if at < 0 {
		return nil
	}
	return &l.Bridged[at]
}

// FormerFields fills in Former with the address and the values that the entry has now.
func (b Bridged) FormerFields(e *client.Entry, address string) []document.Field {
	doc, err := document.Parse(b.Former, document.JSON)
	if err != nil || !doc.Root.Is(document.Map) {
		return nil
	}
	return doc.Root.MapTexts(func(node *document.Node) string { return strings.ReplaceAll(e.WithPassed(node.Text), TheURL, address) }).Fields
}
