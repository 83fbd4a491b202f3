package doctor

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

// isOfTheEntrysMaking reports whether a wrong value in the entry could lead to such a failure.
func isOfTheEntrysMaking(class probe.Class) bool {
	return class != probe.Timeout && class != probe.NoTools
}

// remedyFor says what to do about a failure that no finding explains.
func remedyFor(s *inventory.Server, f *probe.Failure) string {
	isLocal := s.Plain().Transport == client.Stdio
	switch class := f.Class; {
	case isLocal && strings.Contains(f.Detail, "~/") && slices.ContainsFunc(s.Values, hasTilde):
		return "write the home folder's full path in place of ~, which neither the client nor the server has expanded"
	case class == probe.NeedsEnv && len(variablesIn(f.Detail)) > 0:
		name := variablesIn(f.Detail)[0]
		return "export " + name + " where the client starts, and " + passOn(s, name)
	case class == probe.NeedsEnv:
		return "give the server the variable that it asks for"
	case class == probe.NeedsArgs:
		return "add the arguments that it asks for"
	case class == probe.NeedsAuth:
		return "give it a key that is still valid, as its documentation says"
	case class == probe.NeedsNet:
		return "check the address, your network and proxy, and that the service is running"
	case class == probe.NotFound && isLocal:
		return "install what is missing, or write its full path"
	case class == probe.NoTools:
		return "check the server's own settings, which may switch its tools off"
	case isLocal:
		return "run it in a terminal to see all that it says: " + s.Identity().Line
	}
	return "check the address against the server's documentation; it often ends in /mcp"
}

func hasTilde(v client.Value) bool {
	return strings.HasPrefix(v.Text, "~/") || strings.Contains(v.Text, "=~/")
}

// withheldVariable finds one that a failure names, that the user has, and that the client keeps from its servers.
func withheldVariable(m host.Machine, s *inventory.Server, f *probe.Failure) string {
	if s.Transport != client.Stdio {
		return ""
	}
	for _, name := range variablesIn(f.Detail) {
		isSet := slices.ContainsFunc(s.Values, func(v client.Value) bool { return v.Role == client.Env && v.Name == name })
		if m.Getenv(name) != "" && !s.Passes(name, m.Getenv(name), m.OS) && !isSet {
			return name
		}
	}
	return ""
}

// variablesIn picks the words that look like NOTES_TOKEN.
func variablesIn(text string) []string {
	words := strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return slices.DeleteFunc(words, func(word string) bool {
		return word != strings.ToUpper(word) || !strings.Contains(strings.Trim(word, "_"), "_")
	})
}

// passOn says how this client hands one of the user's variables to a server.
func passOn(s *inventory.Server, name string) string {
	d := s.Dialect()
	visible := d.Variables.Visible(name)
	switch reference := d.Variables.Spell(visible); {
	case visible != name:
		return "export the value as " + visible + ", and add " + s.Pair(name, reference) + " to the entry's variables"
	case d.Forward.Env != "":
		return "write " + s.Pair(d.Forward.Env, append(s.Node.Get(d.Forward.Env).Strings(), name))
	case reference != "":
		return "add " + s.Pair(name, reference) + " to the entry's variables"
	}
	return "add " + name + " with its value to the entry's variables"
}
