// Package merge makes one report of many machines' reports, and judges their entries again by today's advisories
// and by a policy. It reads only the files that it is given, and takes their text for a stranger's.
package merge

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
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

// Questions are what is asked beside the merged report.
type Questions struct {
	// Packages narrows the report to the entries that download one of them.
	Packages []string
	// Since lists earlier reports, to compare with.
	Since []string
	// Expect is a file of machines. One is silent too if its last scan is older than MaxAge, where that is set.
	Expect string
	MaxAge time.Duration
}

// Files merges the JSON reports at these paths, under one header. An error is a mistake in the questions.
func Files(paths []string, asked Questions, header report.Header, by judge.Judge) (Result, error) {
	wanted, err := newSearch(asked.Packages)
	var expected []string
	if err == nil && asked.Expect != "" {
		expected, err = readExpected(asked.Expect)
	}
	if err != nil {
		return Result{}, err
	}
	var earlier []*machineScan
	var old Result
	var reading sync.WaitGroup
	// What a baseline hides can be mended too.
	inFull := by
	inFull.Baseline = nil
	reading.Go(func() { earlier, old = read(asked.Since, header.Version, inFull) })
	scans, result := read(paths, header.Version, by)
	reading.Wait()
	// That no machine has reported is an answer to who is silent.
	if len(scans) == 0 && (expected == nil || len(paths) > 0) {
		return result, nil
	}
	merged := &report.Report{Header: header, Policies: report.List(by.Policy.Files())}
	merged.Advisories = advisory.On(by.Machine).Age()
	for _, spec := range asked.Packages {
		merged.Packages = append(merged.Packages, secret.Mask(spec))
	}
	if asked.Since != nil {
		result.Unread = append(result.Unread, old.Unread...)
		if len(earlier) == 0 {
			return result, host.Mistakef("--since names no report that can be read")
		}
		merged.Since = since(earlier, scans, wanted)
	}
	if expected != nil {
		var oldest time.Time
		if asked.MaxAge > 0 {
			oldest = header.GeneratedAt.Add(-asked.MaxAge)
		}
		merged.Expected = expect(expected, scans, oldest)
	}
	for _, s := range scans {
		wanted.narrow(s)
		merged.Hidden.Join(s.origin.Hidden)
		merged.Machines = append(merged.Machines, s.origin)
	}
	merged.Files = gather(scans, func(s *machineScan) []report.File { return s.Files })
	merged.Servers = gather(scans, func(s *machineScan) []report.Server { return s.Servers })
	merged.Findings = gather(scans, func(s *machineScan) []report.Finding { return s.Findings })
	slices.SortStableFunc(merged.Servers, func(a, b report.Server) int { return strings.Compare(a.Name, b.Name) })
	report.SortFindings(merged.Findings)
	result.Report = merged
	return result, nil
}

// read gives the scans that count, judged again, and what there is to say about their files.
func read(paths []string, version string, by judge.Judge) ([]*machineScan, Result) {
	j := rejudge{Judge: by, version: version, advised: map[launch.Package][]rule.Finding{}}
	scans, unread := readAll(paths)
	turn := succession{infected: j.infected}
	scans = turn.newest(scans)
	for _, s := range scans {
		j.verdict.Hidden = report.Hidden{}
		s.Findings = j.findings(s)
		// What this merge hides counts for the machine too, so that a later merge still knows of it.
		s.origin.Hidden.Join(j.verdict.Hidden)
	}
	notes := j.verdict.Notes
	if i := slices.IndexFunc(scans, func(s *machineScan) bool { return s.stray }); i >= 0 {
		notes = append(notes, scans[i].path+": some rows name another machine than the report does, and count under "+scans[i].origin.Machine)
	}
	if len(j.withdrawn) > 0 {
		notes = append(notes, tty.Count(len(j.withdrawn), "finding")+" left out for a withdrawn advisory, such as "+secret.Printable(j.withdrawn[0]))
	}
	return scans, Result{Unread: unread, Notes: append(notes, turn.notes()...)}
}

func gather[T any](scans []*machineScan, rows func(*machineScan) []T) []T {
	lists := make([][]T, len(scans))
	for i, s := range scans {
		lists[i] = rows(s)
	}
	return report.List(slices.Concat(lists...))
}
