package client

import (
	"slices"
	"strings"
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
