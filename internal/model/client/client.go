// Package client describes an AI client as data: where it keeps MCP servers, and how it reads, refuses and
// spells an entry. The clients themselves are in package known, one to a file.
package client

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/document"
)

// Evidence says how sure we are of a fact about a client.
type Evidence uint8

const (
	// Unknown facts give no finding.
	Unknown Evidence = iota
	// Reported facts come from third parties. Their findings are at most low, and say "reportedly".
	Reported
	// Confirmed facts were observed by running the client, or stand in its own docs or code.
	Confirmed
)

// Client is one program that loads MCP servers.
type Client struct {
	ID, Name string
	// InTerminal is set for a program that people start from a shell, and so with its variables. An app may lack them.
	InTerminal bool
	// Key is where servers stand in a file, unless a Place says otherwise. The default is "mcpServers".
	Key      document.Route
	Places   []Place
	Moves    []Move
	System   SystemFolders
	Dialect  Dialect
	Rejects  Rejects
	Tools    Tools
	Protocol Protocol
	Start    Start
	// Precedence is how sure we are that a higher scope hides an entry of the same name.
	Precedence Evidence
	Log        *Log
	// Borrows names the client whose project file this one reads first.
	Borrows      string
	AfterInstall Reminders
	// Merges is set where entries of one name combine key by key instead.
	Merges bool
	// Inherits tells which of the user's variables reach a stdio server. Nil means all of them.
	Inherits func(name, os string) bool
	// ProjectVariable names a variable in which the client tells a stdio server the project's folder.
	ProjectVariable string
	// ProjectAlias is a name for that folder which only references know.
	ProjectAlias string
	// AppendsPath is set where an entry's PATH goes after the user's, and not in its place.
	AppendsPath bool
	// Discover finds files that no Place can name, such as those of installed plugins.
	Discover func(*Site, *Client) []Source
	// Recognise refines a source once its content is known.
	Recognise func(*Site, *Source, *document.Node)
	// Toggles lists the off switches that the client keeps apart from an entry.
	Toggles func(*Site, *Client, *Entry) []Toggle
	// Apply adds what the client keeps outside its entries: off switches, approvals and tool filters.
	// It returns the problems that concern whole files.
	Apply func(*Site, *Client, []*Entry) []Problem
	// Compile writes an administrator's lists. It is nil for a client that reads none from files.
	Compile func(*Client, *Roster) Lists
}

// HasProjectScope reports whether the client can have a server in one project alone.
func (c *Client) HasProjectScope() bool {
	return slices.ContainsFunc(c.Places, func(p Place) bool { return p.InProject() && p.Instead == "" && !p.Legacy })
}

// Rejects lists what the client's parser refuses in a file that we can read.
type Rejects struct {
	Comments, TrailingComma, BOM, Empty Evidence
	// Effect is what the client then does, such as "ignores the whole file".
	Effect string
	// Fatal is set where the client then does not start at all.
	Fatal bool
}

// Verb words a fact about the client: "Cursor reportedly ignores", "Codex CLI ignores".
func (c *Client) Verb(evidence Evidence, verb string) string {
	if evidence == Confirmed {
		return c.Name + " " + verb
	}
	return c.Name + " reportedly " + verb
}
