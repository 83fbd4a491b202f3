package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

const toDoctor = "mcpvet doctor says which servers work in their clients, and why not"

// Doctor ends with what fails, since the end is what a person sees. Entries with one cause form one block.
func (v View) Doctor(d *report.Doctor) string {
	// A finding that is some entry's cause is not shown twice.
	others := slices.DeleteFunc(slices.Clone(d.Findings), func(f report.Finding) bool {
		return slices.ContainsFunc(d.Entries, func(e report.Diagnosis) bool { return strings.Contains(string(e.Cause), f.Message) })
	})
	return paragraphs(
		v.diagnoses(d, report.Works, v.Green), v.diagnoses(d, report.Off, v.Dim), v.Findings(others), v.hiddenList(d.Policies, d.Hidden),
		v.diagnoses(d, report.Unknown, v.Yellow), v.diagnoses(d, report.Fails, v.Red), v.doctorClosing(d, others),
	)
}

func (v View) diagnoses(d *report.Doctor, status report.Health, paint func(string) string) string {
	entries := slices.DeleteFunc(slices.Clone(d.Entries), func(e report.Diagnosis) bool { return e.Status != status })
	order := func(a, b report.Diagnosis) int {
		return cmp.Or(cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Remedy, b.Remedy), cmp.Compare(a.Detail, b.Detail))
	}
	slices.SortStableFunc(entries, order)
	lead := paint(tty.Pad(string(status), len(report.Works))) + "  "
	var blocks []string
	for _, alike := range runs(entries, func(a, b report.Diagnosis) bool { return order(a, b) == 0 }) {
		if alike[0].Cause == "" {
			blocks = append(blocks, v.working(lead, alike))
		} else {
			blocks = append(blocks, v.diagnosis(lead, alike))
		}
	}
	return strings.Join(blocks, "\n")
}

// working gives each server one line, with the clients that offer the same number of its tools.
func (v View) working(lead string, entries []report.Diagnosis) string {
	var out strings.Builder
	for _, alike := range runs(entries, func(a, b report.Diagnosis) bool { return a.Name == b.Name && len(*a.Tools) == len(*b.Tools) }) {
		tools := *alike[0].Tools
		out.WriteString(v.Wrap(lead, "       ", v.whose(alike)+v.Dim("  "+tty.Count(len(tools), "tool"))))
		if v.Verbose {
			out.WriteString(v.Wrap("       ", "       ", v.Dim(secret.Printable(strings.Join(tools, ", ")))))
		}
	}
	return out.String()
}

// whose names entries: "notes in codex, cursor; search in codex".
func (v View) whose(entries []report.Diagnosis) string {
	var names []string
	for _, copies := range runs(entries, func(a, b report.Diagnosis) bool { return a.Name == b.Name }) {
		var clients []string
		for _, e := range copies {
			clients = append(clients, e.Client)
		}
		names = append(names, v.Bold(secret.Printable(copies[0].Name))+" in "+strings.Join(slices.Compact(clients), ", "))
	}
	return strings.Join(names, "; ")
}

func (v View) diagnosis(lead string, alike []report.Diagnosis) string {
	first := alike[0]
	title := v.whose(alike)
	if len(alike) == 1 {
		title += "  " + v.Dim(v.Where(first.File, first.Line))
	}
	var out strings.Builder
	out.WriteString(v.Wrap(lead, "       ", title) + v.detail(string(first.Cause)))
	if first.Detail != "" {
		out.WriteString(v.Wrap("  ", "    ", v.Dim(secret.Printable(string(first.Detail)))))
	}
	for i, e := range alike {
		isQuoted := func(other report.Diagnosis) bool { return other.Name == e.Name && other.Log != nil && other.Log.ByRun }
		if log := e.Log; log != nil && !slices.ContainsFunc(alike[:i], isQuoted) {
			source := e.Client + "'s log"
			if log.ByRun {
				source = "mcpvet run's log"
			}
			if first.Name != alike[len(alike)-1].Name {
				source = secret.Printable(e.Name) + " in " + source
			}
			if log.At != nil {
				source += " of " + log.At.Format(time.DateOnly)
			}
			out.WriteString(v.Wrap("  ", "    ", v.Dim(source+": "+secret.Printable(log.Text))))
		}
	}
	if first.Remedy != "" {
		out.WriteString(v.Next("  ", string(first.Remedy)))
	}
	return out.String()
}

func (v View) doctorClosing(d *report.Doctor, others []report.Finding) string {
	counts := countBy(d.Entries, func(e report.Diagnosis) report.Health { return e.Status })
	var parts []string
	for _, status := range []report.Health{report.Works, report.Fails, report.Off, report.Unknown} {
		word := string(status)
		if counts[status] > 1 {
			word = strings.TrimSuffix(word, "s")
		}
		if counts[status] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[status], word))
		}
	}
	closing := cmp.Or(strings.Join(parts, ", "), "No entries; mcpvet scan shows where it looks")
	if len(others)+d.Hidden.Total > 0 {
		closing += " · " + Summary(others, d.Hidden)
	}
	text := v.Wrap("", "", v.Bold(closing))
	if fixable := countBy(d.Entries, func(e report.Diagnosis) bool { return e.Fixable })[true]; fixable > 0 {
		text += v.Next("", fmt.Sprintf("mcpvet fix can fix %d of them", fixable))
	}
	return text
}
