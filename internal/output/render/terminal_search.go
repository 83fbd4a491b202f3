package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func (v View) search(a *report.Advice) string {
	var out strings.Builder
	for _, s := range a.Sources {
		switch s.Status {
		case report.SourceDown:
			out.WriteString(v.Wrap(v.Yellow(s.Name+" is down")+": ", "  ", secret.Printable(string(s.Detail))))
		case report.SourceOff:
			out.WriteString(v.Dim(s.Name+" is off: "+string(s.Detail)) + "\n")
		default:
			fmt.Fprintf(&out, "%s: %d matching\n", s.Name, s.Matches)
		}
	}
	for i, s := range a.Picks() {
		out.WriteString("\n" + v.found(s, i >= len(a.Recommended)))
	}
	skipped := slices.DeleteFunc(slices.Clone(a.Skipped), func(s report.SkippedServer) bool { return s.Superseded && !v.Verbose })
	if len(skipped) > 0 {
		out.WriteString("\n" + v.Bold("Skipped") + "\n")
	}
	for _, s := range skipped {
		out.WriteString(v.detail(s.Name + ": " + s.Reason))
		if s.Discovery != nil {
			out.WriteString(v.checkSummary(s.Discovery))
		}
	}
	if a.Unchecked > 0 {
		fmt.Fprintf(&out, "\n%d more ranked lower, unchecked; another word narrows the search\n", a.Unchecked)
	}
	return out.String() + "\n" + v.afterSearch(a)
}

func (v View) found(s report.AdvisedServer, heavy bool) string {
	score := s.ScoreLabel() + " " + secret.Printable(s.Classification)
	facts := []string{v.Bold(secret.Printable(s.Name)), score, cmp.Or(v.standing(s), s.Trust)}
	switch {
	case s.Tools != nil && s.Approximate:
		facts = append(facts, "~"+tty.Count(*s.Tools, "tool"))
	case s.Tools != nil:
		facts = append(facts, tty.Count(*s.Tools, "tool"))
	}
	if s.Discovery == nil {
		facts = append(facts, "from the catalog")
	} else {
		facts = append(facts, v.Dim(secret.Printable(s.Discovery.ListedAs)))
	}
	out := v.Wrap("", "  ", strings.Join(facts, "  "))
	needs := ""
	if len(s.RequiredEnv) > 0 {
		needs = "needs " + strings.Join(s.RequiredEnv, ", ")
	}
	if text := lists.JoinFilled("; ", s.Description, string(s.Notes), needs); text != "" {
		out += v.Wrap("  ", "  ", secret.Printable(text))
	}
	out += commandLines(v, "  ", s.InstallCmd)
	if heavy {
		out += v.Next("  ", "heavy; "+filterAdvice(s))
	}
	if s.Discovery != nil {
		out += v.checkTable(s.Discovery)
	}
	return out
}

func (v View) checkTable(d *report.Discovery) string {
	return v.Table(make([]tty.Column, 4), each(d.Checks, func(check report.CandidateCheck) []string {
		return []string{"", check.Check, v.status(check.Status), secret.Printable(check.Detail)}
	}))
}

// checkSummary gives all five checks on one line, or with --verbose each with its detail.
func (v View) checkSummary(d *report.Discovery) string {
	if v.Verbose {
		return v.checkTable(d)
	}
	groups := each([]string{report.CheckFailed, report.CheckPassed, report.CheckNotRun}, func(status string) string {
		alike := slices.DeleteFunc(slices.Clone(d.Checks), func(c report.CandidateCheck) bool { return c.Status != status })
		if len(alike) == 0 {
			return ""
		}
		return v.status(status) + ": " + join(alike, ", ", func(c report.CandidateCheck) string { return c.Check })
	})
	return v.Wrap("    ", "    ", lists.JoinFilled(" · ", groups...))
}

func (v View) afterSearch(a *report.Advice) string {
	all := a.Picks()
	if len(all) == 0 {
		return "No viable server was found. If there is a CLI or an HTTP API, wrap it:\n" +
			v.Next("", "mcpvet wrap "+a.WrapName+" --tool 'name: command {value}'")
	}
	var saved []string
	for _, s := range all {
		if s.Discovery != nil && s.Discovery.Saved {
			saved = append(saved, s.Name)
		}
	}
	switch best := all[0]; {
	case saved != nil:
		return v.Wrap("", "", "Saved to your catalog: "+strings.Join(saved, ", ")) + v.Next("", "mcpvet install "+best.Name)
	case best.Discovery == nil || best.Discovery.InCatalog:
		return v.Next("", "mcpvet install "+best.Name)
	default:
		return v.Next("", launch.Join(append([]string{"mcpvet", "search", "--save"}, a.Words...))+", then mcpvet install "+best.Name)
	}
}
