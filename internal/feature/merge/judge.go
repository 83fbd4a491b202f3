package merge

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

type rejudge struct {
	judge.Judge
	verdict judge.Verdict
	// version is that of this mcpvet.
	version string
	// advised keeps each package's advisories, since most machines run the same few things,
	// and each look-up decodes its records and compares their versions.
	advised map[launch.Package][]rule.Finding
	// withdrawn has an advisory of each finding that was left out for that.
	withdrawn []string
}

// findings gives a machine's own findings, and those that it would get today.
func (j *rejudge) findings(s *machineScan) []report.Finding {
	m := host.Machine{Home: string(s.origin.Home), Project: string(s.origin.Project), User: s.origin.User}
	owners := s.Owners()
	had, off := make([][]int, len(s.Servers)), make([]bool, len(s.Findings))
	for i, f := range s.Findings {
		if f.Server != "" && len(owners[i]) > 0 {
			had[owners[i][0]], off[i] = append(had[owners[i][0]], i), !s.Servers[owners[i][0]].Enabled
		}
	}
	var fresh []rule.Finding
	var entries []int
	for i, row := range s.Servers {
		for _, f := range j.today(row) {
			f.Name, f.Client, f.File, f.Project = row.Name, row.Client, row.File, string(row.Project)
			f.Pos = document.Pos{Line: int(row.Line), Column: int(row.Column)}
			if !row.Enabled {
				f.Severity = f.Rule.SeverityIfOff(f.Severity)
			}
			fresh, entries = append(fresh, f), append(entries, i)
		}
	}
	// The same release has the same advisories built in, so one that such a report lacks is one that it hid.
	hid := s.origin.Version == j.version && s.origin.Hidden.Total > 0
	confirmed := map[int]bool{}
	for n, f := range judge.Rows(m, fresh) {
		f.Machine, f.User = s.origin.Machine, s.Servers[entries[n]].User
		f.Launch = judge.LaunchHash(m, string(s.Servers[entries[n]].Command), s.Servers[entries[n]].Args)
		at := slices.IndexFunc(had[entries[n]], func(i int) bool { return sameProblem(s.Findings[i], f, fresh[n]) })
		if at < 0 {
			f.New = !fresh[n].Rule.Is(rule.Team) && (!hid || fresh[n].Stored)
			s.disclose(f)
			confirmed[len(s.Findings)] = true
			s.Findings, off = append(s.Findings, f), append(off, !s.Servers[entries[n]].Enabled)
			continue
		}
		old := &s.Findings[had[entries[n]][at]]
		confirmed[had[entries[n]][at]] = true
		switch {
		case fresh[n].Rule.Is(rule.Team):
			old.Message, old.Remedy = f.Message, f.Remedy
			if j.Policy.Of(policy.Named) != nil {
				old.Severity = f.Severity
			}
		case slices.ContainsFunc(fresh[n].Advisories, func(id string) bool { return !strings.Contains(old.Message, id) }):
			// Another advisory on a package that was flagged already is news too.
			old.Severity, old.Message, old.Remedy, old.New = max(old.Severity, f.Severity), f.Message, f.Remedy, true
			s.disclose(*old)
		}
	}
	kept := s.Findings[:0]
	for i, f := range s.Findings {
		// A named policy takes the place of the one that the machine had.
		if j.Policy.Of(policy.Named) != nil && !confirmed[i] && rule.ByID(f.Rule).Is(rule.Team) && !judge.Stands(f) {
			continue
		}
		if !confirmed[i] && j.isWithdrawn(f) {
			j.withdrawn = append(j.withdrawn, rule.Cited(f)[0])
			continue
		}
		where := policy.Where{File: host.Portable(m.Project, m.Home, string(f.File)), Off: off[i]}
		// It names a file of that machine.
		f.Accept = ""
		if j.Keep(&j.verdict, &f, func(*policy.Policy) policy.Where { return where }) {
			kept = append(kept, f)
		}
	}
	return kept
}

// isWithdrawn reports whether a finding rests on advisories alone that have since been taken back.
func (j *rejudge) isWithdrawn(f report.Finding) bool {
	ids := rule.Cited(f)
	return len(ids) > 0 && !slices.ContainsFunc(ids, func(id string) bool { return !advisory.On(j.Machine).IsWithdrawn(id) })
}

// infected gives the files that hold malware, by the machine's own advisories or by today's.
func (j *rejudge) infected(s *machineScan) map[string]bool {
	files := map[string]bool{}
	for _, f := range s.Findings {
		if rule.ByID(f.Rule).Is(rule.Malware) && !j.isWithdrawn(f) {
			files[string(f.File)] = true
		}
	}
	for _, row := range s.Servers {
		if slices.ContainsFunc(j.advice(inventory.RowPackages(row)), func(f rule.Finding) bool { return f.Rule.Is(rule.Malware) }) {
			files[row.File] = true
		}
	}
	return files
}

// sameProblem falls back on the text, since a fingerprint is made of paths, which another system spells in its own way.
func sameProblem(old, fresh report.Finding, source rule.Finding) bool {
	_, name, _ := strings.Cut(source.Subject, ":")
	return old.Rule == fresh.Rule && (old.Fingerprint == fresh.Fingerprint || old.Message == fresh.Message ||
		!source.Rule.Is(rule.Team) && strings.Contains(old.Message, name))
}

func (j *rejudge) advice(packages []launch.Package) (found []rule.Finding) {
	for _, pkg := range packages {
		if _, known := j.advised[pkg]; !known {
			j.advised[pkg] = rule.Advised(advisory.On(j.Machine), pkg)
		}
		found = append(found, j.advised[pkg]...)
	}
	return found
}

// today is what the advisories and the policy say of an entry, wherever it stands.
func (j *rejudge) today(row report.Server) []rule.Finding {
	packages := inventory.RowPackages(row)
	found := j.advice(packages)
	subject := policy.Subject{URL: string(row.URL), Packages: packages}
	if row.IsLocal() {
		subject = policy.Subject{Command: string(row.Command), Args: row.Args, Packages: packages}
	}
	for _, f := range j.Policy.Judge(subject) {
		found = append(found, rule.PolicyViolation.Complete(f))
	}
	return found
}
