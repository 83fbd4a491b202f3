package serve

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// A summary stays small however large the machine: lists are sorted worst first, and cut with a count of the rest.
const (
	longestList = 30
	longestLine = 600
)

// lines is a summary. Outside text cannot start a line of its own in it.
type lines []string

func (l *lines) add(format string, args ...any) {
	*l = append(*l, tty.Truncate(secret.Printable(strings.TrimSpace(fmt.Sprintf(format, args...))), longestLine))
}

// end closes a summary with what the command would say on stderr.
func (l *lines) end(incomplete bool, notes ...string) {
	if incomplete {
		l.add("incomplete: something could not be looked up, so this is no all-clear")
	}
	for _, note := range notes {
		l.add("%s", secret.Mask(note))
	}
}

func addEach[T any](out *lines, items []T, noun string, add func(T)) {
	for _, item := range items[:min(len(items), longestList)] {
		add(item)
	}
	if rest := len(items) - longestList; rest > 0 {
		out.add("and %s; full=true lists them", tty.Count(rest, "more "+noun))
	}
}

func summariseScan(r *report.Report, out *lines) {
	out.add("%s · %s", render.Overview(r), render.Summary(r.Findings, r.Hidden))
	byName := lists.GroupBy(r.Servers, func(s report.Server) string { return s.Name })
	addEach(out, byName, "server", func(copies []report.Server) {
		var clients []string
		for _, s := range copies {
			if !s.Enabled {
				s.Client += " (off)"
			}
			clients = append(clients, s.Client)
		}
		out.add("%s: %s", copies[0].Name, strings.Join(slices.Compact(clients), ", "))
	})
	view := render.View{Path: host.Machine{Home: string(r.Home)}.Display}
	lastRemedy := ""
	addEach(out, r.Findings, "finding", func(f report.Finding) {
		out.add("%s %s %s %s: %s", f.Severity, f.Rule, f.Server, view.Where(string(f.File), f.Line), f.Message)
		var odd []string
		for _, related := range f.Related {
			if related.Note != "" {
				odd = append(odd, fmt.Sprintf("%s runs %s (%s)", related.Client, related.Runs, related.Note))
			}
		}
		if len(odd) > 0 {
			out.add("%s", strings.Join(odd, "; "))
		}
		if f.Remedy != lastRemedy {
			out.add("→ %s", f.Remedy)
		}
		lastRemedy = f.Remedy
	})
}

func summariseDoctor(d *report.Doctor, out *lines) {
	worstFirst := []report.Health{report.Fails, report.Off, report.Unknown}
	entries := slices.SortedStableFunc(slices.Values(d.Entries), func(a, b report.Diagnosis) int {
		return slices.Index(worstFirst, a.Status) - slices.Index(worstFirst, b.Status)
	})
	addEach(out, entries, "server", func(e report.Diagnosis) {
		out.add("%s %s in %s: %s", e.Status, e.Name, e.Client, e.Cause)
		if e.Log != nil {
			out.add("its client's log: %s", e.Log.Text)
		}
		if e.Remedy != "" && e.Status != report.Unknown {
			out.add("→ %s", e.Remedy)
		}
	})
	out.add("%s; no server was started, for which the user runs: mcpvet doctor", render.Summary(d.Findings, d.Hidden))
}

func summariseAdvice(a *report.Advice, out *lines) {
	if s := a.Stack; a.Query == "" {
		out.add("stack: %s", cmp.Or(strings.Join(slices.Concat(s.Languages, s.Frameworks, s.Databases, s.Infra, s.Needs), ", "), "none found"))
	}
	picks := a.Picks()
	if len(picks) == 0 {
		out.add("there is nothing to recommend")
	}
	install, discovered := []string{"mcpvet", "install"}, false
	addEach(out, picks, "server", func(pick report.AdvisedServer) {
		traits := []string{pick.Category, pick.Trust}
		switch {
		case pick.Tools != nil && pick.Approximate:
			traits = append(traits, "about "+tty.Count(*pick.Tools, "tool"))
		case pick.Tools != nil:
			traits = append(traits, tty.Count(*pick.Tools, "tool"))
		}
		if slices.ContainsFunc(a.Heavy, func(heavy report.AdvisedServer) bool { return heavy.Name == pick.Name }) {
			traits = append(traits, "heavy")
		}
		if len(pick.RequiredEnv) > 0 {
			traits = append(traits, "needs "+strings.Join(pick.RequiredEnv, " "))
		}
		switch {
		case pick.Installed:
			traits = append(traits, "installed")
		case pick.Discovery != nil && !pick.Discovery.InCatalog:
			traits, discovered = append(traits, "found by a search, not vetted"), true
		default:
			install = append(install, pick.Name)
		}
		out.add("%s (%s): %s", pick.Name, strings.Join(traits, ", "), pick.Description)
	})
	if len(a.Unmet) > 0 {
		out.add("not in the catalog: %s", strings.Join(a.Unmet, ", "))
	}
	for _, source := range a.Sources {
		if source.Status == report.SourceDown {
			out.add("%s could not be searched: %s", source.Name, source.Detail)
		}
	}
	switch {
	case a.Install != "" && len(a.Sources) == 0:
		out.add("for the user to run: %s", a.Install)
	case len(install) > 2:
		out.add("for the user to run: %s", launch.Join(install))
	case discovered:
		// Install knows a name only once it is in the catalog.
		out.add("for the user to run: %s, then mcpvet install NAME", launch.Join([]string{"mcpvet", "search", "--save", "--", string(a.Query)}))
	}
}

func summariseVerification(v *report.Verification, out *lines) {
	var sound []string
	var others []report.VerifyResult
	for _, r := range v.WorstFirst() {
		if r.Status == report.VerifyOK {
			sound = append(sound, cmp.Or(string(r.Resolved), r.Target))
		} else {
			others = append(others, r)
		}
	}
	out.add("%s, %d OK: %s", tty.Count(len(v.Results), "target"), len(sound), cmp.Or(strings.Join(sound, ", "), "none"))
	addEach(out, others, "target", func(r report.VerifyResult) {
		var details []string
		for _, check := range r.Checks {
			if check.Status != report.VerifyOK {
				details = append(details, check.Status+" "+check.Check+": "+check.Detail)
			}
		}
		out.add("%s %s: %s", r.Status, r.Target, strings.Join(details, "; "))
		if r.ClearedBy != "" {
			out.add("→ %s clears the advisories", r.ClearedBy)
		}
	})
}

func summariseAudit(a *report.Audit, out *lines) {
	if a.Registry == "" {
		out.add("nothing was audited")
		return
	}
	out.add("%s", render.AuditOverview(a))
	addEach(out, a.Alerts, "alert", func(alert report.Alert) {
		out.add("%s %s: %s", alert.Priority, alert.ID, alert.Message)
		out.add("→ %s", alert.Action)
	})
	out.add("no server was started, and a published package may still be broken; for handshakes the user runs: mcpvet audit")
}
