package client

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
)

// Start is what a client does in its own way when it starts a program.
type Start struct {
	// FromDesktop is set for an app that reads no shell's start-up files, and starts its servers in no project.
	FromDesktop bool
	// FallsBackToShell is set where a script without a #! line is given to sh.
	FallsBackToShell bool
	// FailsOnEmptyFolder is set where an empty working folder is tried as a path.
	FailsOnEmptyFolder bool
	// DefaultPath is searched in place of an empty PATH.
	DefaultPath string
	// TildeInPath is set where the search for the program expands ~ in PATH.
	TildeInPath bool
	// Withholds picks variables that Inherits would let through, and that stay with the client all the same.
	Withholds func(name, value string) bool
	// Drops lists, in capitals, the variables that an entry may not set.
	Drops []string
	// Helper is nil for a client that runs none.
	Helper *HelperWays
}

// HelperWays is how a client runs the shell line that prints a hosted entry's headers.
type HelperWays struct {
	// Key holds the line, and PassesKey a list of further variables for it. With that list, the line is a program's path.
	Key, PassesKey string
	// NameVariable and URLVariable tell the helper which server it is run for.
	NameVariable, URLVariable string
	// Folder gives where it runs, or "" for where servers start.
	Folder func(host.Machine, *Entry) string
	// KeepsSecretsFromProject is set where a project's helper gets no variable that is named like a secret.
	KeepsSecretsFromProject bool
	// Required is set where the client does not connect without the helper's headers.
	Required bool
	// JoinsOtherCase is set where its header replaces the entry's only if both are spelled alike.
	JoinsOtherCase bool
}

// Passes reports whether one of the user's variables reaches a server whose entry does not name it.
func (e *Entry) Passes(name, value, os string) bool {
	c := e.Source.Client
	if slices.Contains(c.Dialect.Variables.Private, name) {
		return false
	}
	return (c.Inherits == nil || e.Dialect().InheritsAll || c.Inherits(name, os)) && (c.Start.Withholds == nil || !c.Start.Withholds(name, value))
}

// Drops reports whether the client leaves out a variable that an entry sets.
func (c *Client) Drops(name string) bool {
	return slices.Contains(c.Start.Drops, strings.ToUpper(name))
}
