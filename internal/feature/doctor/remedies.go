package doctor

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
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
		if d := s.Dialect(); d.Forward.Env == "" && d.Variables.Spell(name) == "" {
			return passOn(s, name)
		}
		return "export " + name + " where the client starts, and " + passOn(s, name)
	case class == probe.NeedsEnv:
		return "give the server the variable that it asks for"
	case class == probe.NeedsArgs:
		return commandOr(s, "add the arguments that it asks for", "set", "--add-arg", "ARG")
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
		return commandOr(s, "write "+s.Pair(d.Forward.Env, append(s.Node.Get(d.Forward.Env).Strings(), name)), "set", "--env", name)
	case reference != "":
		return commandOr(s, "add "+s.Pair(name, reference)+" to the entry's variables", "set", "--env", name)
	case secret.SensitiveName(name) && !s.Checkout:
		return "run " + launch.Join([]string{"mcpvet", "secret", "set", name}) + ", and give the reference that it prints to " + command(s, "set", "--env", name+"=REFERENCE")
	}
	return commandOr(s, "add "+name+" with its value to the entry's variables", "set", "--env", name+"=VALUE")
}

// switchOn names "mcpvet enable" where a switch that it clears holds the entry off.
func switchOn(m host.Machine, s *inventory.Server) string {
	isOff := func(toggle client.Toggle) bool {
		doc, err := document.Read(toggle.File, document.SyntaxOf(toggle.File), toggle.Route)
		return err == nil && len(toggle.TurnOn(doc.Root)) > 0
	}
	if s.Source.ParkedFrom != nil || !slices.ContainsFunc(client.NewSite(m, client.Everywhere).Toggles(s.Client, s.Entry), isOff) {
		return s.NextStep()
	}
	return commandOr(s, s.NextStep(), "enable")
}

// commandOr puts the command that makes an edit before the words for making it by hand, where mcpvet edits that entry.
func commandOr(s *inventory.Server, byHand, verb string, flags ...string) string {
	if !s.Source.Owned() || s.Elsewhere {
		return byHand
	}
	return strings.TrimSuffix("run "+command(s, verb, flags...)+", or "+byHand, ", or ")
}

func command(s *inventory.Server, verb string, flags ...string) string {
	return launch.Join(slices.Concat([]string{"mcpvet", verb, s.Label()}, flags, []string{"--client", s.Client.ID}))
}
