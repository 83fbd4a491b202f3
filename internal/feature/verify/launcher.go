package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// As returns the subject as an entry would start it: its launcher and settings choose the index and the version.
func (s Subject) As(entry *inventory.Server) Subject {
	s = s.By(entry.Launch, variablesOf(entry)...)
	s.launcher.InCheckout = entry.Checkout && s.launcher.Name == "npx"
	return s
}

// By is As for a command line. It keeps only what bears on the outcome, so that entries can share one.
func (s Subject) By(l launch.Launch, variables ...launch.Variable) Subject {
	name := "other"
	switch {
	case s.target.Kind == target.PyPI && strings.HasPrefix(l.Launcher, "pip"):
		name = "pipx"
	case s.target.Kind == target.PyPI:
		name = "uvx"
	case s.target.Kind != target.NPM || launch.IsExact(launch.NPM, s.target.Version):
		return s
	case l.Launcher == "npx" || strings.HasPrefix(l.Launcher, "npm "):
		name = "npx"
	}
	s.launcher = upstream.Launcher{Name: name, Given: slices.DeleteFunc(givenBy(l, variables), func(v launch.Variable) bool {
		return !upstream.ChoosesVersion(v.Name) || hasVariable(v.Value)
	})}
	return s
}

// Key is the same for subjects that have one verdict.
func (s Subject) Key() string {
	return fmt.Sprint(s.Label, s.origins, s.launcher.Name, s.launcher.Given)
}

// givenBy lists an entry's variables, and then its launcher's options.
func givenBy(l launch.Launch, variables []launch.Variable) []launch.Variable {
	given := slices.Concat(variables, l.Env)
	for _, option := range l.Options {
		name, value, _ := strings.Cut(option, "=")
		given = append(given, launch.Variable{Name: name, Value: value})
	}
	return given
}
