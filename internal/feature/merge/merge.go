// Package merge makes one report of many machines' reports, and judges their entries again by today's advisories
// and by a policy. It reads only the files that it is given, and takes their text for a stranger's.
package merge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Result is a finished merge.
type Result struct {
	// Report is nil where no file could be read.
	Report *report.Report
	// Unread has an error for each file that is missing from the report.
	Unread []error
	// Notes are for stderr.
	Notes []string
}

// Files merges the JSON reports at these paths, under one header.
func Files(paths []string, header report.Header, by judge.Judge) Result {
	scans, unread := readAll(paths)
	if len(scans) == 0 {
		return Result{Unread: unread}
	}
	merged := &report.Report{Header: header, Policies: report.List(by.Policy.Files())}
	merged.Advisories = advisory.On(by.Machine).Age()
	scans, replaced := newest(scans)
	j := rejudge{Judge: by, version: merged.Version, advised: map[launch.Package][]rule.Finding{}}
	for _, s := range scans {
		j.verdict.Hidden = report.Hidden{}
		merged.Files, merged.Servers = append(merged.Files, s.Files...), append(merged.Servers, s.Servers...)
		merged.Findings = append(merged.Findings, j.findings(s)...)
		// What this merge hides counts for the machine too, so that a later merge still knows of it.
		s.origin.Hidden.Join(j.verdict.Hidden)
		merged.Hidden.Join(s.origin.Hidden)
		merged.Machines = append(merged.Machines, s.origin)
	}
	merged.Files, merged.Servers, merged.Findings = report.List(merged.Files), report.List(merged.Servers), report.List(merged.Findings)
	slices.SortStableFunc(merged.Servers, func(a, b report.Server) int { return strings.Compare(a.Name, b.Name) })
	report.SortFindings(merged.Findings)
	notes := j.verdict.Notes
	if i := slices.IndexFunc(scans, func(s *machineScan) bool { return s.stray }); i >= 0 {
		notes = append(notes, scans[i].path+": some rows name another machine than the report does, and count under "+scans[i].origin.Machine)
	}
	if len(replaced) > 0 {
		notes = append(notes, tty.Count(len(replaced), "report")+" left out for a newer one of the same machine and project, such as "+replaced[0])
	}
	return Result{Report: merged, Unread: unread, Notes: notes}
}

// newest keeps the last scan of each machine and project. Where one machine scanned several projects,
// the files that they share, such as the user's own, come from the newest.
func newest(scans []*machineScan) (kept []*machineScan, replaced []string) {
	slices.SortStableFunc(scans, func(a, b *machineScan) int {
		return cmp.Or(strings.Compare(a.origin.Machine, b.origin.Machine), b.origin.GeneratedAt.Compare(a.origin.GeneratedAt))
	})
	type key struct{ machine, path string }
	projects, files := map[key]bool{}, map[key]bool{}
	for _, s := range scans {
		machine := s.origin.Machine
		project := key{machine, string(s.origin.Project)}
		if projects[project] {
			replaced = append(replaced, s.path)
			continue
		}
		s.Files = slices.DeleteFunc(s.Files, func(file report.File) bool { return files[key{machine, file.Path}] })
		s.Servers = slices.DeleteFunc(s.Servers, func(row report.Server) bool { return files[key{machine, row.File}] })
		s.Findings = slices.DeleteFunc(s.Findings, func(f report.Finding) bool {
			// Drift between a shared file and this project's is in no other scan.
			own := slices.ContainsFunc(f.Related, func(related report.Related) bool { return !files[key{machine, related.File}] })
			return files[key{machine, string(f.File)}] && !own
		})
		for _, file := range s.Files {
			files[key{machine, file.Path}] = true
		}
		projects[project], kept = true, append(kept, s)
	}
	return kept, replaced
}
