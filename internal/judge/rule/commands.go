package rule

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// This file words the commands that carry out a remedy which a plain fix leaves to the user.

const beforeCommand = "; run "

func (f *Finding) nameCommand() {
	if f.Offer != nil {
		f.Command = "mcpvet fix --rule " + f.Rule.ID
	}
	if f.Command != "" && !f.Fixable() {
		f.Remedy += beforeCommand + f.Command
	}
}

// ByHand is the remedy without its command.
func (f Finding) ByHand() string { return strings.TrimSuffix(f.Remedy, beforeCommand+f.Command) }

func offering(edits ...document.Edit) func(*document.Document) []document.Edit {
	return func(*document.Document) []document.Edit { return edits }
}

// isWithinReach reports whether a command that is run here can name the entry, and would edit it.
func isWithinReach(s *inventory.Server) bool {
	return isEditable(s) && !s.Elsewhere && !s.Source.Borrowed && s.Label() == s.Name && !strings.HasPrefix(s.Name, "-")
}

// onEntry is a command that is narrowed to this copy of a server, as far as its flags allow.
func onEntry(s *inventory.Server, verb string, flags ...string) string {
	if !isWithinReach(s) {
		return ""
	}
	words := slices.Concat([]string{"mcpvet", verb, s.Name}, flags, []string{"--client", s.Client.ID})
	switch {
	case s.Source.InProject():
		words = append(words, "--project-only")
	case verb == "remove" && s.Scope == client.User:
		words = append(words, "--global")
	}
	return launch.Join(words)
}

// relaunchCommand gives the entry a command line without its shell. A shell that stands elsewhere would stay.
func relaunchCommand(s *inventory.Server) string {
	command := onEntry(s, "set")
	if command == "" || s.Endpoint() != "" || s.Launch.Script == nil && !s.Launch.Has(launch.Batch) {
		return ""
	}
	return command + " -- COMMAND"
}

// reinstall puts another server in the entry's place. Install writes only user-wide and project files.
func reinstall(s *inventory.Server, target ...string) string {
	if !isWithinReach(s) || s.Scope != client.User && s.Scope != client.Project {
		return ""
	}
	words := []string{"mcpvet", "install", "--replace", "--as", s.Name, "--client", s.Client.ID}
	if s.Scope == client.User {
		words = append(words, "--global")
	}
	return launch.Join(append(words, target...))
}

// reinstallPackage is reinstall for a package of another name, which keeps the server's arguments.
func reinstallPackage(s *inventory.Server, pkg launch.Package, name string) string {
	kind := map[string]string{launch.NPM: "npm:", launch.Git: "npm:", launch.PyPI: "pypi:"}[pkg.Ecosystem]
	switch {
	case kind == "" || s.Launch.Package == nil || s.Launch.Package.Key() != pkg.Key():
		return ""
	case len(s.Launch.Args) > 0:
		return reinstall(s, kind+name, "--", "ARGS")
	}
	return reinstall(s, kind+name)
}

// repath starts a path with something else. That shows its start, which a variable's value must not.
func repath(s *inventory.Server, value client.Value, start, length int, instead string) string {
	if start > 0 || value.Role != client.Argument && value.Role != client.Folder || strings.Contains(value.Text, `\`) {
		return ""
	}
	return onEntry(s, "set", "--path", value.Text[:length]+"="+instead)
}

// dropDefault leaves the bare reference, where a variable's whole value is one with the secret as its default.
func dropDefault(s *inventory.Server, value client.Value, literal string) string {
	refs := s.References(value.Text)
	if value.Role != client.Env || len(refs) != 1 || refs[0].End-refs[0].Start != len(value.Text) || strings.Contains(refs[0].Name, literal) {
		return ""
	}
	if refs[0].Name == value.Name {
		return onEntry(s, "set", "--env", value.Name)
	}
	return onEntry(s, "set", "--env", value.Name+"=${"+refs[0].Name+"}")
}
