package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// View is how a report is shown to a person.
type View struct {
	tty.Style
	Verbose bool
	// Terminal is set where what has scrolled away goes unread, so that a scan may merely count its milder problems.
	Terminal bool
	// Path shortens a file's path.
	Path func(string) string
	// Root is the folder that SARIF's paths start from, where that is not the project.
	Root string
	// Costs are the stored results of the last cost, for the HTML.
	Costs report.Costs
	// Use is set beside them where the history was read.
	Use *report.Usage
	// Tree is set for a scan of all the projects in a folder, to the arguments with which fix reaches them.
	Tree string
}

// Where is a file and line, safe to print.
func (v View) Where(file string, line report.Place) string {
	return atLine(secret.Printable(v.Path(file)), line)
}

func atLine(file string, line report.Place) string {
	if line > 0 {
		return file + ":" + strconv.Itoa(int(line))
	}
	return file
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

// status paints the status of a server or of a check, or an alert's priority.
func (v View) status(word string) string {
	switch word {
	case string(report.Healthy), report.CheckPassed, report.VerifyOK:
		return v.Green(word)
	case string(report.Degraded), string(report.Unreachable), string(report.P1), report.CheckFailed, "FAIL", "CVE":
		return v.Red(word)
	case string(report.SchemaError), string(report.Unchecked), string(report.P2), "UNVERIFIED", "WARN", "HOOK":
		return v.Yellow(word)
	}
	return v.Dim(word)
}

// tableIfAny lays rows out, and gives nothing where there are none.
func (v View) tableIfAny(columns []tty.Column, rows [][]string) string {
	if len(rows) == 0 {
		return ""
	}
	return v.Table(columns, rows)
}

// section puts a heading over a text, and gives nothing where there is none.
func (v View) section(title, text string) string {
	if text == "" {
		return ""
	}
	return v.Bold(title) + "\n" + text
}

// detail is an indented line of outside text, under a title.
func (v View) detail(text string) string { return v.Wrap("  ", "    ", secret.Printable(text)) }

// Next words a step for the reader to take.
func (v View) Next(indent, step string) string {
	return v.Wrap(indent+v.Cyan("→")+" ", indent+"  ", secret.Printable(step))
}

// tally words the counts that are not 0, in the given order: "1 critical, 2 medium".
func tally(counts map[string]int, order ...string) string {
	return lists.JoinFilled(", ", each(order, func(kind string) string { return counted(counts[kind], kind) })...)
}

// counted puts a count before its words, and gives nothing for 0.
func counted(n int, words string) string {
	if n <= 0 {
		return ""
	}
	return strconv.Itoa(n) + " " + words
}

// Summary counts the findings by severity, and those that were hidden.
func Summary(findings []report.Finding, hidden report.Hidden) string {
	shown := cmp.Or(tally(countBy(findings, severityOf), report.SeverityNames()...), "no findings")
	return lists.JoinFilled(" · ", shown, counted(hidden.Policy, "hidden by the policy"), counted(hidden.Baseline, "hidden by the baseline"))
}

// Overview counts what a report covers.
func Overview(r *report.Report) string {
	clients := countBy(r.Files, func(file report.File) string { return file.Client })
	names := countBy(r.Servers, func(s report.Server) string { return s.Name })
	unreadable := countBy(r.Files, func(file report.File) bool { return file.Status != "ok" })[true]
	files := tty.Count(len(r.Files), "file")
	servers := tty.Count(len(names), "server") + " in " + tty.Count(len(r.Servers), "entry")
	if unreadable > 0 {
		files += fmt.Sprintf(" (%d unreadable)", unreadable)
		if len(names) == 0 {
			servers = "servers unknown"
		}
	}
	if r.IsMerged() {
		files = tty.Count(len(originsOf(r)), "machine") + " · " + files
	}
	if len(r.Users) > 0 || r.Home == "" && r.Extent != nil {
		files = tty.Count(len(r.Users), "user") + " · " + files
	}
	return lists.JoinFilled(" · ", files, tty.Count(len(clients), "client"), servers, advisoryAge(r.Advisories))
}

// byServer cuts the sorted entries into those of one name that run the same, so that none is taken for its namesake.
func byServer(r *report.Report) (servers [][]report.Server) {
	origins := originsOf(r)
	for _, named := range runs(r.Servers, func(a, b report.Server) bool { return a.Name == b.Name }) {
		usual := origins.runs(usualCopy(named, nil))
		servers = append(servers, lists.GroupBy(named, func(s report.Server) [2]string {
			key := [2]string{origins.runs(s), s.User}
			if s.Transport == "" {
				// It only switches or completes another entry.
				key[0] = usual
			}
			if r.IsMerged() {
				key[1] = ""
			}
			return key
		})...)
	}
	return servers
}

// LeftOut says which projects a scan knew of and did not read.
func (v View) LeftOut(r *report.Report) string {
	if text := v.leftOut(r); text != "" {
		return v.Wrap("", "  ", secret.Printable(text))
	}
	return ""
}

func (v View) leftOut(r *report.Report) string {
	switch extent := r.Extent; {
	case r.IsMerged():
		return leftOutOfFleet(r)
	case extent == nil || extent.LeftOut == 0:
		return ""
	case len(extent.Below) > 0:
		return "not read: " + tty.Count(extent.LeftOut, "project") + " below this one (" + some(each(extent.Below, v.Path), v.Verbose) + "); --recursive reads them"
	case extent.Kind == report.OfProjects:
		return "not read: " + tty.Count(extent.LeftOut, "project") + " that the clients name"
	}
	return "not read: " + tty.Count(r.Extent.LeftOut, "other project") + " that the clients name; see --all-projects"
}

// usualCopy is the first copy of a server that runs something and has not drifted, or else the first.
func usualCopy(copies []report.Server, drifted map[entryKey]bool) report.Server {
	usual := slices.IndexFunc(copies, func(s report.Server) bool { return !drifted[keyOf(s)] && s.Transport != "" })
	return copies[max(usual, 0)]
}

type entryKey struct {
	machine, user, file, name string
	line                      report.Place
}

func keyOf(s report.Server) entryKey { return entryKey{s.Machine, s.User, s.File, s.Name, s.Line} }

// driftedEntries finds the entries that a drift finding marks as the odd ones.
func driftedEntries(r *report.Report) map[entryKey]bool {
	marked := map[entryKey]bool{}
	for _, finding := range r.Findings {
		for _, related := range finding.Related {
			if related.Note != "" {
				marked[entryKey{finding.Machine, finding.User, related.File, related.Server, related.Line}] = true
			}
		}
	}
	return marked
}

// provenance says when and by what the report was made.
func provenance(r *report.Report) string {
	verb := "Scanned"
	if r.IsMerged() {
		verb = "Merged"
	} else if r.Machine != "" {
		verb += " " + string(r.Machine)
	}
	return verb + " on " + r.GeneratedAt.Format(time.DateOnly) + " by mcpvet " + r.Version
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

// paragraphs puts a blank line between the sections that have text.
func paragraphs(sections ...string) string { return lists.JoinFilled("\n", sections...) }

// printable makes a row of outside text.
func printable(cells ...string) []string { return each(cells, secret.Printable) }

func severityOf(f report.Finding) string { return f.Severity.String() }
