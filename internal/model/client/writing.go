package client

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpvet/mcpvet/internal/base/document"
)

// Reminders say what the user must still do for a new entry, in a project's file and in their own.
type Reminders struct {
	Project, User string
}

// OutsideFilter is a tool filter that a client keeps apart from the entry.
type OutsideFilter struct {
	// User, Project and Local name its file as in a Place, by the entry's scope. Where they are empty, it is the entry's own file.
	User, Project, Local string
	// NeedsNames reports whether, beside those other servers, the filter must list each tool to hide.
	NeedsNames func(server string, others []string) bool
	// Edits gets a hide that is not nil exactly where names are needed.
	Edits func(root *document.Node, server string, keep, hide []string) []document.Edit
	// Spare, where set, keeps the filters of other servers from hiding the tools of a new one that has none.
	Spare func(root *document.Node, server string, others []string) []document.Edit
}

// Owned reports whether the file is the user's to edit: a plugin's is replaced by its next update, a managed one
// is an administrator's, and the rest are no config files at all.
func (s *Source) Owned() bool {
	if s.Place == nil {
		// It is known only from another machine's report.
		return false
	}
	scope := s.DefaultScope()
	return (scope != Plugin || s.Named || s.InProject()) && (scope != Managed || s.Named) && s.Single == "" && s.Content == "" && filepath.Ext(s.File) != ".md"
}

// Removal is the edit that takes the entry out of its file.
func (e *Entry) Removal() document.Edit { return document.Delete(e.Route) }

// Destination is the file that a new entry goes to: an existing one of the project or of the user, or else the
// client's first. It is false where the client has no such file.
func (s *Site) Destination(c *Client, inProject bool, name string) (Source, bool) {
	var existing, fresh []Source
	for _, source := range s.AppendSources(nil, c) {
		scope := source.DefaultScope()
		suits := inProject && source.InProject() && scope == Project && source.Depth == 0 || !inProject && scope == User
		// A file of general settings that is no longer current is read only. One found by a pattern is someone's own piece.
		if !suits || source.Optional || source.Instead != "" || source.Script || !source.Owned() || source.Legacy && source.Settings ||
			source.InProject() && strings.Contains(source.Path, "*") || strings.Contains(path.Base(source.Path), "*") {
			continue
		}
		if _, err := os.Lstat(source.File); err == nil {
			existing = append(existing, source)
		} else if !source.Legacy {
			fresh = append(fresh, source)
		}
	}
	if all := slices.Concat(existing, fresh); len(all) > 0 {
		return all[0], true
	}
	for i := range c.Places {
		// The client takes a folder of files, so the server gets one of its own.
		if place := &c.Places[i]; inProject && place.InProject() && !place.Settings && strings.Contains(place.Path, "*") {
			file := filepath.Join(s.Machine.Project, strings.Replace(place.Path, "*", fileName(name), 1))
			return Source{Place: place, Client: c, File: file, Project: s.Machine.Project}, true
		}
	}
	return Source{}, false
}

func fileName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' {
			return r
		}
		return '-'
	}, name)
}

// ForProject is the part of a user's file that holds their entries for one project, where it has such parts.
func (s *Source) ForProject(project string) *Source {
	for _, route := range s.Keys {
		if star := slices.Index(route, "*"); star >= 0 {
			source, place := *s, *s.Place
			source.Place, place.Keys = &place, []document.Route{route[:star].To(project).To(route[star+1:]...)}
			return &source
		}
	}
	return s
}
