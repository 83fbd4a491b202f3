package render

import (
	"cmp"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// A problem is the findings that a person takes for one: a fault in every copy that has it. They share rule and severity.
type problem []report.Finding

// problemsOf groups sorted findings, and keeps the worst first.
func problemsOf(findings []report.Finding) []problem {
	var problems []problem
	for _, kind := range byRule(findings) {
		if r := rule.ByID(kind[0].Rule); r != nil && r.SharedRemedy != "" {
			for _, alike := range lists.GroupBy(kind, func(f report.Finding) bool { return f.OwnRemedy }) {
				problems = append(problems, alike)
			}
			continue
		}
		copies := lists.GroupBy(kind, func(f report.Finding) [2]string {
			if f.Secret.Noun != "" {
				return [2]string{f.Secret.Noun}
			}
			return [2]string{"", string(cmp.Or(f.Server, f.File))}
		})
		for _, alike := range lists.GroupBy(copies, wording) {
			problems = append(problems, slices.Concat(alike...))
		}
	}
	return problems
}

// byRule makes one problem of all that a rule has found at one severity.
func byRule(findings []report.Finding) []problem {
	kinds := runs(findings, func(a, b report.Finding) bool { return a.Rule == b.Rule && a.Severity == b.Severity })
	return each(kinds, func(kind []report.Finding) problem { return kind })
}

// wording is the same for servers that have the same fault.
func wording(findings []report.Finding) [3]string {
	f := findings[0]
	if len(f.Related) > 0 {
		return [3]string{f.Message, f.Remedy, string(f.Server)}
	}
	return [3]string{f.Message, f.Remedy}
}

func (p problem) severity() report.Severity { return p[0].Severity }

// remedyOf gives the rule's shared remedy, where it has one and several findings need it.
func (p problem) remedyOf(f report.Finding) string {
	if r := rule.ByID(f.Rule); r != nil && r.SharedRemedy != "" && len(p) > 1 && !f.OwnRemedy {
		return r.SharedRemedy
	}
	return f.Remedy
}

// servers names those that have the problem, safe to print.
func (p problem) servers() []string {
	names := lists.SortedSet(each(p, func(f report.Finding) string { return secret.Printable(string(f.Server)) }))
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// secrets counts the different ones, "1 GitHub token in 5 files", or gives "" for a problem of another kind.
func (p problem) secrets() string {
	noun := p[0].Secret.Noun
	if noun == "" {
		return ""
	}
	if slices.ContainsFunc(p, func(f report.Finding) bool { return f.Secret.Noun != noun }) {
		noun = "secret"
	}
	marks := countBy(p, func(f report.Finding) uint64 { return f.Secret.Mark })
	files := countBy(p, func(f report.Finding) report.Optional { return f.File })
	return tty.Count(len(marks), noun) + " in " + tty.Count(len(files), "file")
}

func isDrift(f report.Finding) bool { return len(f.Related) > 0 && f.Related[0].Runs != "" }

func isFixable(f report.Finding) bool { return f.Fixable }

// worstLast turns the order of severities round, and keeps the order within each.
func worstLast(problems []problem) []problem {
	slices.SortStableFunc(problems, func(a, b problem) int { return cmp.Compare(a.severity(), b.severity()) })
	return problems
}
