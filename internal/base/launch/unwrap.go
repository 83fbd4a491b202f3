package launch

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
)

// Wrapper is a program that stands between a client and its server.
type Wrapper struct {
	Name   string   // as ProgramName gives it
	Words  []string // its own, from its program or launcher on: op run --
	Arg    int      // index of the argument that holds the first of Words, -1 for the command
	Inner  []string // the command line that it starts; nil unless that would run the same without it
	Place  string   // the host, distribution or user that it moves the server to, if it names one
	Traits Trait
}

// Trait is a set of facts about a wrapper. One that is unknown has none.
type Trait uint

// The traits.
const (
	Transparent Trait = 1 << iota // the server is the same one without it: not so with ssh, wsl or sudo
	KeepsPath                     // it finds the next program on the PATH that it was given
	SuppliesEnv                   // it sets variables that the command line does not name
	Batch                         // it exists only on Windows, and expands %NAME%
	ShellWords                    // a POSIX shell reads its arguments
	Bridge                        // it leads to a URL
	Guard                         // it is mcpvet run, which takes a command line or a URL
)

// Has reports whether the wrapper has any of the traits.
func (w Wrapper) Has(traits Trait) bool { return w.Traits&traits != 0 }

// Resolves reports whether a variable's value is a reference that only this wrapper fills in.
func (w Wrapper) Resolves(value string) bool {
	return w.Name == "op" && strings.HasPrefix(value, "op://") || w.Has(Guard) && len(secret.StoredIn(value)) > 0
}

// Sets reports whether the wrapper gives a variable its value, as env NAME=value does.
func (w Wrapper) Sets(name string) bool {
	return slices.ContainsFunc(w.Words, func(text string) bool { return strings.HasPrefix(text, name+"=") })
}

// Has reports whether any wrapper has any of the traits.
func (l Launch) Has(traits Trait) bool {
	return slices.ContainsFunc(l.Wrappers, func(w Wrapper) bool { return w.Has(traits) })
}

// Resolves reports whether any wrapper fills in a variable's value.
func (l Launch) Resolves(value string) bool {
	return slices.ContainsFunc(l.Wrappers, func(w Wrapper) bool { return w.Resolves(value) })
}

// Sets reports whether a wrapper of Unwrap gives a variable its value.
func (l Launch) Sets(name string) bool {
	prefix, _ := l.Unwrap()
	return slices.ContainsFunc(prefix, func(w Wrapper) bool { return w.Sets(name) })
}

// Unwrap parts the transparent wrappers that open the command line from the server's own launch.
// Their Words, followed by the server's, start the same as l.
func (l Launch) Unwrap() (prefix []Wrapper, server Launch) {
	for len(l.Wrappers) > 0 && len(prefix) < maxDepth {
		w := l.Wrappers[0]
		if l.Unsplit || w.Arg >= 0 || w.Inner == nil {
			break
		}
		prefix = append(prefix, w)
		l = Parse(w.Inner[0], w.Inner[1:])
	}
	return prefix, l
}

// Programs lists those that must be on this machine's PATH for the launch to start, outermost first, as written.
func (l Launch) Programs() []string {
	if len(l.Words) == 0 {
		return nil
	}
	programs := []string{l.Words[0]}
	prefix, _ := l.Unwrap()
	for _, w := range prefix {
		if !w.Has(KeepsPath) {
			break
		}
		programs = append(programs, w.Inner[0])
	}
	return programs
}
