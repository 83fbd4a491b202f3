package render

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// View is how a report is shown to a person.
type View struct {
	tty.Style
	Verbose bool
	// Path shortens a file's path.
	Path func(string) string
	// Root is the folder that SARIF's paths start from, where that is not the project.
	Root string
	// Costs are the stored results of the last cost, for the HTML.
	Costs report.Costs
}

// Where is a file and line, safe to print.
func (v View) Where(file string, line report.Place) string {
	where := secret.Printable(v.Path(file))
	if line > 0 {
		where += ":" + strconv.Itoa(int(line))
	}
	return where
}

// Severity paints a severity's name.
func (v View) Severity(severity report.Severity) string {
	switch name := severity.String(); severity {
	case report.Critical:
		return v.Bold(v.Red(name))
	case report.High:
		return v.Red(name)
	case report.Medium:
		return v.Yellow(name)
	default:
		return v.Dim(name)
	}
}

// Next words a step for the reader to take.
func (v View) Next(indent, step string) string {
	return v.Wrap(indent+v.Cyan("→")+" ", indent+"  ", secret.Printable(step))
}

// Tally counts findings by severity: "1 critical, 2 medium".
func Tally(findings []report.Finding) string {
	counts := map[report.Severity]int{}
	for _, finding := range findings {
		counts[finding.Severity]++
	}
	var parts []string
	for severity := report.Critical; severity >= report.Info; severity-- {
		if counts[severity] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[severity], severity))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "no findings")
}

// Summary is the Tally, and what was hidden.
func Summary(r *report.Report) string {
	var parts []string
	if r.Hidden.Policy > 0 {
		parts = append(parts, fmt.Sprintf("%d hidden by the policy", r.Hidden.Policy))
	}
	if r.Hidden.Baseline > 0 {
		parts = append(parts, fmt.Sprintf("%d hidden by the baseline", r.Hidden.Baseline))
	}
	return strings.Join(append([]string{Tally(r.Findings)}, parts...), " · ")
}

// Overview counts what a report covers.
func Overview(r *report.Report) string {
	clients, names, unreadable := map[string]bool{}, map[string]bool{}, 0
	for _, file := range r.Files {
		clients[file.Client] = true
		if file.Status != "ok" {
			unreadable++
		}
	}
	for _, s := range r.Servers {
		names[s.Name] = true
	}
	files := tty.Count(len(r.Files), "file")
	servers := tty.Count(len(names), "server") + " in " + tty.Count(len(r.Servers), "entry")
	if unreadable > 0 {
		files += fmt.Sprintf(" (%d unreadable)", unreadable)
		if len(names) == 0 {
			servers = "servers unknown"
		}
	}
	if len(r.Machines) > 0 {
		files = tty.Count(len(originsOf(r)), "machine") + " · " + files
	}
	return files + " · " + tty.Count(len(clients), "client") + " · " + servers
}

// byName cuts the sorted servers into runs of one name.
func byName(r *report.Report) [][]report.Server {
	return runs(r.Servers, func(a, b report.Server) bool { return a.Name == b.Name })
}

// runs cuts a list wherever an item does not belong with the first of its run.
func runs[T any](items []T, together func(first, next T) bool) [][]T {
	var groups [][]T
	for start, end := 0, 1; start < len(items); end++ {
		if end == len(items) || !together(items[start], items[end]) {
			groups, start = append(groups, items[start:end]), end
		}
	}
	return groups
}

type entryKey struct {
	machine, file, name string
	line                report.Place
}

func keyOf(s report.Server) entryKey { return entryKey{s.Machine, s.File, s.Name, s.Line} }

// driftedEntries finds the entries that a drift finding marks as the odd ones.
func driftedEntries(r *report.Report) map[entryKey]bool {
	marked := map[entryKey]bool{}
	for _, finding := range r.Findings {
		for _, related := range finding.Related {
			if related.Note != "" {
				marked[entryKey{finding.Machine, related.File, related.Server, related.Line}] = true
			}
		}
	}
	return marked
}

// provenance says when and by what the report was made.
func provenance(r *report.Report) string {
	verb := "Scanned"
	if len(r.Machines) > 0 {
		verb = "Merged"
	} else if r.Machine != "" {
		verb += " " + string(r.Machine)
	}
	return verb + " on " + r.GeneratedAt.Format(time.DateOnly) + " by mcpvet " + r.Version
}

// versionOf is that of the entry's package, marked where it may move.
func versionOf(s report.Server) string {
	switch {
	case s.Package == nil:
		return ""
	case s.Package.Pinned:
		return string(s.Package.Version)
	}
	return strings.TrimSpace(string(s.Package.Version) + " (unpinned)")
}

// explained is the message, and what each copy of a drifted server runs.
func explained(f report.Finding) string {
	message := f.Message
	for _, related := range f.Related {
		if related.Runs != "" {
			message += strings.TrimSuffix(fmt.Sprintf("; %s: %s (%s)", related.Client, related.Runs, related.Note), " ()")
		}
	}
	return message
}
