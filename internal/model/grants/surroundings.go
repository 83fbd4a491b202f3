package grants

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Surroundings are what a launch may take from outside its entry. "mcpvet run" cannot tell a variable that the user
// has exported from one that a checkout has laid over the entry, so a grant records the former.
type Surroundings struct {
	// Basics always have these values. Path holds the folders in which programs are looked for.
	Basics map[string]string `json:"basics"`
	Path   []string          `json:"path"`
	// Inherited holds the sums of the values with which other variables pass. Open ones pass with any value.
	Inherited map[string][]string `json:"inherited"`
	Open      []string            `json:"open"`
	// Trusted lists the folders whose own files may steer the launch.
	Trusted []string `json:"trusted,omitempty"`
}

// Home is the user's home folder, whatever a launch is told.
func (s Surroundings) Home() string { return cmp.Or(s.Basics["HOME"], s.Basics["USERPROFILE"]) }

// isBasic picks the variables that lead to code or settings, and that a program cannot do without.
func isBasic(name string) bool {
	return slices.Contains([]string{
		"HOME", "SHELL", "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "APPDATA", "LOCALAPPDATA", "PROGRAMFILES", "PROGRAMDATA",
		"SYSTEMROOT", "SYSTEMDRIVE", "COMSPEC", "PATHEXT", "TEMP", "TMP",
	}, name)
}

// canonical spells a variable's name as the system compares it.
func canonical(m host.Machine, name string) string {
	if m.OS == host.Windows {
		return strings.ToUpper(name)
	}
	return name
}

func isPath(m host.Machine, name string) bool { return canonical(m, name) == "PATH" }

func (a asked) surroundings(m host.Machine) Surroundings {
	shell := Surroundings{Basics: map[string]string{}, Inherited: map[string][]string{}}
	for _, pair := range m.ChildEnviron() {
		name, value, _ := strings.Cut(pair, "=")
		switch name = canonical(m, name); {
		case isBasic(name):
			shell.Basics[name] = value
		case name != "PATH" && !isOfShell(name):
			shell.admit(name, value)
		}
	}
	if m.OS != host.Windows {
		shell.Basics["HOME"] = m.Home
	}
	// npm run and direnv put a project's own folders on PATH.
	shell.Path = slices.DeleteFunc(filepath.SplitList(m.Getenv("PATH")), func(dir string) bool {
		rest, inProject := host.Within(m.Project, dir)
		holdsHome := host.Holds(m.Project, m.Home)
		isCheckouts := inProject && rest != "." && !holdsHome && a.Project != m.Project
		return !filepath.IsAbs(dir) || isCheckouts
	})
	return shell.with(a.ownSurroundings(m))
}

// ownSurroundings are those that the entry and its client name.
func (a asked) ownSurroundings(m host.Machine) Surroundings {
	own := Surroundings{Inherited: map[string][]string{}}
	supplied := map[string]string{}
	maps.Copy(supplied, a.Provided)
	if a.EnvFile != "" {
		path := expand(m, a.Entry, client.Folder, a.EnvFile)
		if !filepath.IsAbs(path) {
			path = filepath.Join(cmp.Or(a.Project, m.Project), path)
		}
		// A file that cannot be read supplies nothing, and the scan says so.
		variables, _ := document.ReadDotEnv(path)
		maps.Copy(supplied, variables)
	}
	for name, text := range a.own {
		if isPath(m, name) {
			supplied["PATH"] = expand(m, a.Entry, client.Env, text)
		}
	}
	own.Path = slices.DeleteFunc(filepath.SplitList(supplied["PATH"]), func(dir string) bool { return !filepath.IsAbs(dir) })
	delete(supplied, "PATH")
	for name, value := range supplied {
		own.admit(canonical(m, name), value)
	}
	for v := range a.With(client.Env) {
		value, set := m.LookupEnv(v.From)
		switch {
		case a.isFilledOutside(v.Text), v.From != "" && !set && secret.SensitiveName(v.Name):
			own.Open = append(own.Open, canonical(m, v.Name))
		case v.From != "" && set:
			own.admit(canonical(m, v.Name), v.Text+value)
		}
	}
	if a.Client.ProjectVariable != "" {
		own.Open = append(own.Open, a.Client.ProjectVariable)
	}
	if a.Project != "" {
		own.Trusted = []string{a.Project}
	}
	return own
}

// admit leaves a credential open, since it is rotated, and since not even its sum should be kept.
func (s *Surroundings) admit(name, value string) {
	if isCredential(name, value) {
		s.Open = append(s.Open, name)
	} else {
		s.Inherited[name] = []string{sum(value)}
	}
}

// with adds what an entry names, whose folders come first.
func (s Surroundings) with(own Surroundings) Surroundings {
	union := func(a, b []string) []string { return lists.SortedSet(slices.Concat(a, b)) }
	for name, sums := range s.Inherited {
		own.Inherited[name] = union(sums, own.Inherited[name])
	}
	rest := lists.Without(s.Path, own.Path)
	return Surroundings{
		Basics: s.Basics, Path: slices.Concat(own.Path, rest), Inherited: own.Inherited,
		Open: union(s.Open, own.Open), Trusted: union(s.Trusted, own.Trusted),
	}
}

// Widened also lets these variables pass with any value, and these folders steer the launch.
func (g Grant) Widened(m host.Machine, variables, folders []string) Grant {
	more := Surroundings{Inherited: map[string][]string{}, Trusted: folders}
	for _, name := range variables {
		more.Open = append(more.Open, canonical(m, name))
	}
	g.Surroundings = g.with(more)
	return g
}
