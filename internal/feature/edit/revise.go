package edit

import (
	"maps"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// reread is an entry as the plan so far leaves it, without what its client's other files say of it.
func (e *Editor) reread(s *inventory.Server) *inventory.Server {
	for _, entry := range client.ReadOnly(s.Source, e.planned[s.Source.File], s.Key).Entries {
		if slices.Equal(entry.Route, s.Route) {
			return withEntry(*s, entry)
		}
	}
	return s
}

// asPlanned is reread with what the client's other files say of the entry's variables.
func (e *Editor) asPlanned(s *inventory.Server) *inventory.Server {
	now := e.reread(s)
	now.Provided, now.ApprovedVariables = s.Provided, s.ApprovedVariables
	return now
}

// plannedEntry is the entry of that name in a file that has been opened, or nil.
func (e *Editor) plannedEntry(source *client.Source, name string) *inventory.Server {
	entry := findEntry(source, e.planned[source.File], name)
	if entry == nil {
		return nil
	}
	return withEntry(inventory.Server{Client: source.Client}, entry)
}

func withEntry(s inventory.Server, entry *client.Entry) *inventory.Server {
	s.Entry, s.Launch = entry, launch.Launch{}
	if entry.Transport == client.Stdio {
		s.Launch = launch.Parse(entry.Command, entry.Args)
	}
	return &s
}

// changesInWords says how an entry changes, with the harm first, and never shows an env or header value.
func changesInWords(lead string, old, fresh *inventory.Server) string {
	var parts []string
	list := func(verb string, names []string) {
		if len(names) > 0 {
			parts = append(parts, verb+" "+strings.Join(names, ", "))
		}
	}
	if what := changeOfServer(old, fresh); what != "" {
		parts = append(parts, what)
	}
	oldArgs, freshArgs := shownOptions(old, fresh), shownOptions(fresh, old)
	oldValues, freshValues := namedValues(old), namedValues(fresh)
	oldNames, freshNames := slices.Sorted(maps.Keys(oldValues)), slices.Sorted(maps.Keys(freshValues))
	list("loses", append(lists.Without(oldArgs, freshArgs), lists.Without(oldNames, freshNames)...))
	list("changes", slices.DeleteFunc(slices.Clone(oldNames), func(name string) bool {
		return freshValues[name] == nil || document.Equal(oldValues[name], freshValues[name])
	}))
	list("gains", append(lists.Without(freshArgs, oldArgs), lists.Without(freshNames, oldNames)...))
	if len(parts) == 0 {
		return lead
	}
	return lead + ": " + old.Mask(fresh.Mask(strings.Join(parts, "; ")))
}

func changeOfServer(old, fresh *inventory.Server) string {
	have, want := old.Launch.Package, fresh.Launch.Package
	switch {
	case old.Endpoint()+fresh.Endpoint() == "" && have != nil && want != nil && have.Key() == want.Key():
		return changeOfVersion(*have, *want)
	case runsInWords(old) != runsInWords(fresh):
		return runsInWords(old) + " → " + runsInWords(fresh)
	}
	return ""
}

func changeOfVersion(have, want launch.Package) string {
	if have.Version == want.Version {
		return ""
	}
	words := versionInWords(have) + " → " + versionInWords(want)
	switch {
	case isDowngrade(have, want):
		return words + " (a downgrade)"
	case !have.Pinned && want.Pinned:
		return words + " (" + mayBeOlder + ")"
	case have.Pinned && !want.Pinned && want.Version != "":
		return words + " (unpinned)"
	}
	return words
}

func versionInWords(pkg launch.Package) string {
	if pkg.Version == "" {
		return "unpinned"
	}
	return pkg.Version
}

func isDowngrade(have, want launch.Package) bool {
	order, comparable := advisory.Compare(have.Ecosystem, want.Version, have.Version)
	return have.Pinned && want.Pinned && comparable && order < 0
}

func runsInWords(s *inventory.Server) string {
	switch pkg := s.Launch.Package; {
	case s.Endpoint() != "":
		return s.Mask(s.Endpoint())
	case pkg != nil:
		return strings.TrimSpace(pkg.Name + " " + pkg.Version)
	}
	return s.Mask(s.Launch.Program)
}

// shownOptions lists a local server's options and arguments, masked, each flag together with its value.
// A flag that stands alone in the other entry has none.
func shownOptions(s, other *inventory.Server) []string {
	if s.Endpoint() != "" {
		return nil
	}
	isVariable := func(option string) bool { return strings.HasPrefix(option, "--env=") }
	shown := slices.DeleteFunc(secret.MaskArgs(slices.Clone(s.Launch.Options)), isVariable)
	others := optionGroups(shownArgs(other))
	for _, group := range optionGroups(shownArgs(s)) {
		if slices.ContainsFunc(others, func(alone []string) bool { return slices.Equal(alone, group[:1]) }) {
			shown = append(shown, group...)
		} else {
			shown = append(shown, strings.Join(group, " "))
		}
	}
	return shown
}

// shownArgs is Launch.Args, masked.
func shownArgs(s *inventory.Server) []string {
	if at := len(s.Args) - len(s.Launch.Args); at >= 0 && slices.Equal(s.Args[at:], s.Launch.Args) {
		_, shown := s.Shown()
		return shown[at:]
	}
	return secret.MaskArgs(s.Launch.Args)
}

// optionGroups puts each flag together with the word after it, which may be its value.
func optionGroups(args []string) [][]string {
	var groups [][]string
	awaitsValue := false
	for _, arg := range args {
		isFlag := strings.HasPrefix(arg, "-")
		if awaitsValue && !isFlag {
			groups[len(groups)-1] = append(groups[len(groups)-1], arg)
		} else {
			groups = append(groups, []string{arg})
		}
		awaitsValue = isFlag && !strings.Contains(arg, "=")
	}
	return groups
}

// namedValues holds an entry's variables and headers, and its client's settings.
func namedValues(s *inventory.Server) map[string]*document.Node {
	values := map[string]*document.Node{}
	for _, v := range s.Launch.Env {
		if !v.Forwarded {
			values[v.Name] = document.NewString(v.Value)
		}
	}
	for _, value := range s.Values {
		if value.Role == client.Env || value.Role == client.Header {
			values[value.Name] = document.NewString(value.Text + value.From)
		}
	}
	for _, field := range s.Settings() {
		values["its setting "+field.Key] = field.Value
	}
	return values
}
