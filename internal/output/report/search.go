package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/feature/recommend"
	"github.com/mcpvet/mcpvet/internal/feature/search"
	"github.com/mcpvet/mcpvet/internal/feature/wrap"
)

// SearchedSource is one directory's answer.
type SearchedSource struct {
	Name    string   `json:"name"`
	Tier    int      `json:"tier"`
	Status  string   `json:"status"`
	Matches int      `json:"matches"`
	Detail  Optional `json:"detail"`
}

// Discovery is what a search adds to a server, whether viable or rejected.
type Discovery struct {
	Source    string           `json:"source"`
	ListedAs  string           `json:"listed_as"`
	InCatalog bool             `json:"in_catalog"`
	Saved     bool             `json:"saved"`
	Checks    []CandidateCheck `json:"checks"`
}

// CandidateCheck is one of the five.
type CandidateCheck struct {
	Check  string `json:"check"`
	Status string `json:"status"`
	Detail string `json:"detail"`
}

// AddSearch puts what a search found beside what the catalog had.
func (a *Advice) AddSearch(result *search.Result) {
	a.unchecked = result.Unchecked
	for _, s := range result.Sources {
		a.Sources = append(a.Sources, SearchedSource{s.Name, s.Tier, s.Status, s.Matches, Optional(secret.Mask(s.Detail))})
	}
	for _, c := range result.Viable {
		pick := recommend.Pick{Entry: c.Entry}
		server := advised(pick)
		server.Description, server.Discovery = brief(c.Description), discovery(c)
		// The catalog's answer may hold the same server. It stays beside this one only if it pins something else.
		same := func(s AdvisedServer) bool {
			return s.Name == server.Name && (c.Saved || s.InstallCmd == server.InstallCmd)
		}
		if at := slices.IndexFunc(slices.Concat(a.Recommended, a.Heavy), same); at >= 0 {
			known := slices.Concat(a.Recommended, a.Heavy)[at]
			server.Installed, server.InstalledIn = known.Installed, known.InstalledIn
		}
		a.Recommended, a.Heavy = slices.DeleteFunc(a.Recommended, same), slices.DeleteFunc(a.Heavy, same)
		a.add(server, pick.Heavy())
	}
	for _, c := range result.Rejected {
		a.Skipped = append(a.Skipped, SkippedServer{Name: brief(c.Name), Rule: "rejected", Reason: brief(c.Rejection()), Discovery: discovery(c)})
	}
}

func discovery(c *search.Candidate) *Discovery {
	d := &Discovery{Source: c.Source, ListedAs: brief(c.Listed), InCatalog: c.InCatalog, Saved: c.Saved}
	for _, check := range c.Checks {
		d.Checks = append(d.Checks, CandidateCheck{check.Name, check.Status, brief(check.Detail)})
	}
	return d
}

// brief masks a stranger's text, and keeps it from filling the screen.
func brief(text string) string { return tty.Truncate(secret.Mask(text), 300) }

func (a *Advice) searchTerminal(v View) string {
	var out strings.Builder
	for _, s := range a.Sources {
		switch s.Status {
		case search.Down:
			out.WriteString(v.Wrap(v.Yellow(s.Name+" is down")+": ", "  ", secret.Printable(string(s.Detail))))
		case search.Off:
			out.WriteString(v.Dim(s.Name+" is off: "+string(s.Detail)) + "\n")
		default:
			fmt.Fprintf(&out, "%s: %d matching\n", s.Name, s.Matches)
		}
	}
	for _, s := range slices.Concat(a.Recommended, a.Heavy) {
		out.WriteString("\n" + s.found(v, slices.ContainsFunc(a.Heavy, func(h AdvisedServer) bool { return h.Name == s.Name })))
	}
	skipped := slices.DeleteFunc(slices.Clone(a.Skipped), func(s SkippedServer) bool { return s.superseded && !v.Verbose })
	if len(skipped) > 0 {
		out.WriteString("\n" + v.Bold("Skipped") + "\n")
	}
	for _, s := range skipped {
		out.WriteString(v.Wrap("  ", "    ", secret.Printable(s.Name+": "+s.Reason)))
		if s.Discovery != nil {
			out.WriteString(s.Discovery.summary(v, "    "))
		}
	}
	if a.unchecked > 0 {
		fmt.Fprintf(&out, "\n%d more ranked lower, unchecked; another word narrows the search\n", a.unchecked)
	}
	return out.String() + "\n" + a.afterSearch(v)
}

func (s AdvisedServer) found(v View, heavy bool) string {
	facts := []string{v.Bold(secret.Printable(s.Name)), s.scoreLabel + " " + secret.Printable(s.Classification), cmp.Or(s.remarks(v), s.Trust)}
	if s.Tools != nil {
		facts = append(facts, tty.Count(*s.Tools, "tool"))
	}
	if s.Discovery == nil {
		facts = append(facts, "from the catalog")
	} else {
		facts = append(facts, v.Dim(secret.Printable(s.Discovery.ListedAs)))
	}
	out := v.Wrap("", "  ", strings.Join(facts, "  "))
	about := []string{s.Description, string(s.Notes)}
	if len(s.RequiredEnv) > 0 {
		about = append(about, "needs "+strings.Join(s.RequiredEnv, ", "))
	}
	if text := strings.Join(slices.DeleteFunc(about, func(text string) bool { return text == "" }), "; "); text != "" {
		out += v.Wrap("  ", "  ", secret.Printable(text))
	}
	out += commandLines(v, "  ", s.InstallCmd)
	if heavy {
		out += v.Next("  ", "heavy; "+s.filterAdvice())
	}
	if s.Discovery != nil {
		out += v.Table(make([]tty.Column, 4), s.Discovery.rows(v))
	}
	return out
}

func (d *Discovery) rows(v View) [][]string {
	var rows [][]string
	for _, check := range d.Checks {
		rows = append(rows, []string{"", check.Check, paintCheck(v, check.Status), secret.Printable(check.Detail)})
	}
	return rows
}

// summary gives all five checks on one line, or with --verbose each with its detail.
func (d *Discovery) summary(v View, indent string) string {
	if v.Verbose {
		return v.Table(make([]tty.Column, 4), d.rows(v))
	}
	var groups []string
	for _, status := range []string{search.Failed, search.Passed, search.NotRun} {
		var names []string
		for _, check := range d.Checks {
			if check.Status == status {
				names = append(names, check.Check)
			}
		}
		if names != nil {
			groups = append(groups, paintCheck(v, status)+": "+strings.Join(names, ", "))
		}
	}
	return v.Wrap(indent, indent, strings.Join(groups, " · "))
}

func paintCheck(v View, status string) string {
	switch status {
	case search.Passed:
		return v.Green(status)
	case search.Failed:
		return v.Red(status)
	}
	return v.Dim(status)
}

func (a *Advice) afterSearch(v View) string {
	all := slices.Concat(a.Recommended, a.Heavy)
	words := recommend.Words(string(a.Query))
	if len(all) == 0 {
		name := strings.Join(words, "-")
		if wrap.CheckName(name) != nil || slices.ContainsFunc(a.Skipped, func(s SkippedServer) bool { return s.Name == name }) {
			name = "NAME"
		}
		return "No viable server was found. If there is a CLI or an HTTP API, wrap it:\n" +
			v.Next("", "mcpvet wrap "+name+" --tool 'name: command {value}'")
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
		return v.Next("", launch.Join(append([]string{"mcpvet", "search", "--save"}, words...))+", then mcpvet install "+best.Name)
	}
}
