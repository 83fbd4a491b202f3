package client

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/lists"
)

// AppendSources adds the files that the client may have on this site, whether they exist or not.
func (s *Site) AppendSources(sources []Source, c *Client) []Source {
	for i := range c.Places {
		place := &c.Places[i]
		if place.InProject() {
			for depth, dir := range s.projectFolders(place.Upwards) {
				for _, file := range s.Glob(dir, place.Path[len("./"):]) {
					sources = append(sources, Source{Place: place, Client: c, File: file, Project: dir, Depth: depth})
				}
			}
			continue
		}
		if place.Variant != nil {
			place = new(*place)
			place.Dialect = place.Variant(s, c)
		}
		for _, file := range s.userFiles(c, place) {
			sources = append(sources, Source{Place: place, Client: c, File: file})
		}
	}
	if c.Discover == nil || s.Extent == NamedFiles {
		return sources
	}
	for _, source := range c.Discover(s, c) {
		source.Client = c
		if s.Extent == Everywhere || source.InProject() {
			sources = append(sources, source)
		}
	}
	return sources
}

// Paths resolves a path written as in a Place. The machine's own layout comes first.
func (s *Site) Paths(c *Client, template string) []string {
	if rest, ok := strings.CutPrefix(template, "./"); ok {
		return s.Glob(s.Machine.Project, rest)
	}
	return s.userFiles(c, &Place{Path: template})
}

func (s *Site) userFiles(c *Client, place *Place) []string {
	if s.Extent != Everywhere {
		return nil
	}
	var files []string
	tried := ""
	for _, m := range s.layouts {
		dir, pattern := resolve(m, c, place.Path)
		if place.On != "" && place.On != m.OS || place.NotOn == m.OS || dir == tried {
			continue
		}
		tried = dir
		files = lists.AppendNew(files, s.Glob(dir, pattern)...)
	}
	return files
}

// layouts gives the machine itself and, since a stand-in home may be a copy from anywhere, the other systems too.
func layouts(m host.Machine) []host.Machine {
	machines := []host.Machine{m}
	for _, system := range []string{host.Linux, host.MacOS, host.Windows} {
		if other := m; m.StandIn && system != m.OS {
			other.OS = system
			machines = append(machines, other)
		}
	}
	return machines
}

// resolve splits a template into a real folder, "" if there is none, and a pattern below it.
func resolve(m host.Machine, c *Client, template string) (dir, pattern string) {
	for _, move := range c.Moves {
		if rest, ok := strings.CutPrefix(template, move.From); ok && (rest == "" || rest[0] == '/') {
			if moved := m.PathVariable(move.Variable); moved != "" {
				return moved, move.Append + rest
			}
		}
	}
	base, pattern, _ := strings.Cut(template, "/")
	switch base {
	case "~":
		return m.Home, pattern
	case "<app>":
		return m.AppDir(), pattern
	case "<local>":
		return m.Folder("LOCALAPPDATA", "AppData/Local"), pattern
	case "<system>":
		return systemFolder(m, c.System), pattern
	}
	return m.PathVariable(strings.TrimPrefix(base, "$")), pattern
}

func systemFolder(m host.Machine, folders SystemFolders) string {
	if m.StandIn {
		return ""
	}
	switch m.OS {
	case host.MacOS:
		return filepath.Join(m.SystemRoot, folders.MacOS)
	case host.Windows:
		variable, rest, _ := strings.Cut(strings.TrimPrefix(folders.Windows, "%"), "%")
		fallback := "C:/ProgramData"
		if variable == "ProgramFiles" {
			fallback = "C:/Program Files"
		}
		return filepath.Join(m.SystemRoot, cmp.Or(m.Getenv(variable), fallback), rest)
	}
	return filepath.Join(m.SystemRoot, folders.Linux)
}

// Glob expands each * in a slash-separated pattern below dir. Unlike filepath.Glob it takes dir literally,
// and it returns a path without wildcards whether or not that exists.
func (s *Site) Glob(dir, pattern string) []string {
	if dir == "" {
		return nil
	}
	star := strings.IndexByte(pattern, '*')
	if star < 0 {
		return []string{filepath.Join(dir, pattern)}
	}
	fixed := strings.LastIndexByte(pattern[:star], '/') + 1
	dir = filepath.Join(dir, pattern[:fixed])
	step, rest, _ := strings.Cut(pattern[fixed:], "/")
	var files []string
	if step == "**" {
		for _, folder := range s.Below(dir) {
			files = append(files, s.Glob(folder, rest)...)
		}
		return files
	}
	for _, name := range s.list(dir) {
		if matched, _ := path.Match(step, name); matched {
			files = append(files, s.Glob(filepath.Join(dir, name), rest)...)
		}
	}
	return files
}

// Below lists what lies in a folder at any depth, the shallowest first. A limit ends it where links form a loop.
func (s *Site) Below(dir string) []string {
	const mostNames = 4096
	found := s.Glob(dir, "*")
	for i := 0; i < len(found) && len(found) < mostNames; i++ {
		found = append(found, s.Glob(found[i], "*")...)
	}
	return found
}

// IsInUse reports whether the folder of the client's first file is there.
func (s *Site) IsInUse(c *Client) bool {
	return slices.ContainsFunc(s.Paths(c, c.Places[0].Path), func(file string) bool {
		_, err := os.Stat(filepath.Dir(file))
		return err == nil
	})
}
