package merge

import (
	"path"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// portable spells a path so that it stays the same where the home has moved.
func (s *machineScan) portable(file string) string {
	return host.Portable("", string(s.origin.Home), file)
}

// own finds this scan's row of a file, as portable spells it.
func (s *machineScan) own(spelled string) (row report.File, found bool) {
	for _, row := range s.Files {
		if s.portable(row.Path) == spelled {
			return row, true
		}
	}
	return row, false
}

// speaksFor reports whether this scan read an older one's file, or would have if it were still there.
func (s *machineScan) speaksFor(old *machineScan, file string) bool {
	spelled := old.portable(file)
	if row, found := s.own(spelled); found {
		return row.Status == "ok"
	}
	mine, theirs := s.origin.Extent, old.origin.Extent
	row, project := old.place(file)
	if mine.Kind == report.OfFiles || theirs.Kind == report.OfFiles || s.failedOn(spelled) ||
		len(mine.Clients) > 0 && !slices.Contains(mine.Clients, row.Client) {
		return false
	}
	here, there := s.portable(string(s.origin.Project)), old.portable(string(old.origin.Project))
	readsHome := mine.Kind == report.OfHome || mine.Kind == report.OfProjects
	_, inProject := host.WithinPortable(project, file)
	_, inTree := host.WithinPortable(strings.TrimSuffix(here, "/."), spelled)
	switch {
	case project == "":
		return readsHome || mine.Kind == theirs.Kind && here == there
	case mine.Kind == report.OfProjects && theirs.Kind == report.OfProjects && old.portable(project) != there:
		return s.readAllProjects()
	case mine.Kind == theirs.Kind && here == there:
		return true
	}
	return old.portable(project) == here && (inProject || readsHome) || mine.Kind == report.OfTree && theirs.Kind == report.OfTree && inTree
}

// readAllProjects is false where some were left out, or a file that may name them could not be read.
func (s *machineScan) readAllProjects() bool {
	isUnread := func(file report.File) bool { return file.Status != "ok" && file.Scope == string(client.User) }
	return s.origin.Extent.LeftOut == 0 && !slices.ContainsFunc(s.Files, isUnread)
}

// failedOn reports whether a file, or a folder that holds it, could not be read.
func (s *machineScan) failedOn(spelled string) bool {
	return slices.ContainsFunc(s.Files, func(file report.File) bool {
		if file.Status == "ok" {
			return false
		}
		_, inside := host.WithinPortable(strings.TrimSuffix(s.portable(file.Path), "/."), spelled)
		return inside
	})
}

// place gives a file's row, and its project: "" for a file of the user's or the system's.
func (s *machineScan) place(file string) (row report.File, project string) {
	if i := slices.IndexFunc(s.Files, func(row report.File) bool { return row.Path == file }); i >= 0 {
		row = s.Files[i]
	}
	if row.Scope == string(client.User) || row.Scope == string(client.Managed) {
		return row, ""
	}
	if i := slices.IndexFunc(s.Servers, func(entry report.Server) bool { return entry.File == file }); i >= 0 {
		return row, string(s.Servers[i].Project)
	}
	if row.Scope != string(client.Project) && row.Scope != string(client.Local) && path.Base(host.Slashed(file)) != ".mcpvet.toml" {
		return row, ""
	}
	// With no entry to say so, it is the folder above the client's own.
	project = path.Dir(host.Slashed(file))
	if strings.HasPrefix(path.Base(project), ".") {
		project = path.Dir(project)
	}
	return row, project
}

// guessExtent is for a report that does not say where it looked. It claims no more than its rows show.
func (s *machineScan) guessExtent() *report.Extent {
	kind := report.OfFiles
	for _, file := range s.Files {
		_, project := s.place(file.Path)
		rest, inside := host.WithinPortable(string(s.origin.Project), project)
		switch {
		case project == "":
			return &report.Extent{Kind: report.OfHome}
		case inside && rest != ".":
			kind = report.OfTree
		case inside && kind == report.OfFiles:
			kind = report.OfProject
		}
	}
	return &report.Extent{Kind: kind}
}
