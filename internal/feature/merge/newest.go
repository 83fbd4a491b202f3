package merge

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// newest keeps, of each file of each machine's home, what the last scan that looked there found.
// So no report replaces rows that it knows nothing of.
func newest(scans []*machineScan) (kept []*machineScan, replaced []string) {
	slices.SortStableFunc(scans, func(a, b *machineScan) int {
		return cmp.Or(strings.Compare(a.origin.Machine, b.origin.Machine), b.origin.GeneratedAt.Compare(a.origin.GeneratedAt))
	})
	byHome := map[[2]string][]*machineScan{}
	for _, s := range scans {
		home := [2]string{s.origin.Machine, string(s.origin.Home)}
		// The scans of one merged report have been through this.
		newer := slices.DeleteFunc(slices.Clone(byHome[home]), func(other *machineScan) bool { return other.path == s.path })
		byHome[home] = append(byHome[home], s)
		if len(newer) > 0 && !s.yieldTo(newer) {
			replaced = append(replaced, s.path)
			continue
		}
		kept = append(kept, s)
	}
	return kept, replaced
}

// yieldTo drops the rows that newer scans speak for, and reports whether any are left.
func (s *machineScan) yieldTo(newer []*machineScan) bool {
	stale := map[string]bool{}
	note := func(file string) {
		if _, asked := stale[file]; !asked {
			stale[file] = slices.ContainsFunc(newer, func(n *machineScan) bool { return n.lookedAt(s, file) })
		}
	}
	for _, file := range s.Files {
		note(file.Path)
	}
	for _, row := range s.Servers {
		note(row.File)
	}
	for _, f := range s.Findings {
		note(string(f.File))
	}
	s.Files = slices.DeleteFunc(s.Files, func(file report.File) bool { return stale[file.Path] })
	s.Servers = slices.DeleteFunc(s.Servers, func(row report.Server) bool { return stale[row.File] })
	s.Findings = slices.DeleteFunc(s.Findings, func(f report.Finding) bool {
		// Drift between a shared file and this project's is in no other scan.
		own := slices.ContainsFunc(f.Related, func(related report.Related) bool { return !stale[related.File] })
		return stale[string(f.File)] && !own
	})
	return len(s.Files)+len(s.Servers)+len(s.Findings) > 0
}

// portable spells a path so that it stays the same where the home has moved.
func (s *machineScan) portable(file string) string {
	return host.Portable("", string(s.origin.Home), file)
}

// lookedAt reports whether this scan read an older one's file, or would have if it were still there.
func (s *machineScan) lookedAt(old *machineScan, file string) bool {
	spelled := old.portable(file)
	if slices.ContainsFunc(s.Files, func(own report.File) bool { return s.portable(own.Path) == spelled }) {
		return true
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
	case mine.Kind == theirs.Kind && here == there:
		return true
	case project == "":
		return readsHome
	case mine.Kind == report.OfProjects && theirs.Kind == report.OfProjects && old.portable(project) != there:
		return true
	}
	return old.portable(project) == here && (inProject || readsHome) || mine.Kind == report.OfTree && theirs.Kind == report.OfTree && inTree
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
