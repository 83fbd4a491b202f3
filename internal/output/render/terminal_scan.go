package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Scan shows what the user has, then what is wrong. It ends with the worst, a summary and one next step.
func (v View) Scan(r *report.Report) string {
	overview := v.Wrap("", "", Overview(r))
	shown, aside := v.setAside(r)
	summary := v.Bold(Summary(shown, r.Hidden) + aside)
	hidden := v.hiddenList(r.Policies, r.Hidden)
	if len(r.Machines) > 0 {
		return paragraphs(overview, v.machineTable(r), v.usageTable(r), v.sharedFindings(r), hidden, v.Wrap("", "", summary))
	}
	step := v.nextStep(shown)
	closing := v.Wrap("", "", summary) + step
	if v.Verbose {
		problems := join(worstLast(problemsOf(shown)), "\n", v.block)
		return paragraphs(overview, join(r.Files, "", v.fileLine), join(byName(r), "\n", v.entries), v.waiting(r), hidden, problems, closing)
	}
	hinted := closing
	if aside == "" {
		hinted = v.Wrap("", "", summary+v.Dim(" · --verbose shows all")) + step
	}
	const gaps = 2
	body, shortened := v.fit(r, shown, scanLines-height(overview)-height(hinted)-gaps)
	if shortened {
		closing = hinted
	}
	return paragraphs(overview, body, closing)
}

// setAside leaves out the lesser findings on entries that are switched off, and words that for the summary.
func (v View) setAside(r *report.Report) (shown []report.Finding, note string) {
	if v.Verbose || len(r.Machines) > 0 {
		return r.Findings, ""
	}
	if !slices.ContainsFunc(r.Servers, func(s report.Server) bool { return !s.Enabled }) {
		return r.Findings, ""
	}
	for i, owners := range r.Owners() {
		f := r.Findings[i]
		isOn := len(owners) == 0 || slices.ContainsFunc(owners, func(owner int) bool { return r.Servers[owner].Enabled })
		if isOn || f.Server == "" || f.Severity > report.Low {
			shown = append(shown, f)
		}
	}
	if aside := len(r.Findings) - len(shown); aside > 0 {
		note = fmt.Sprintf(" · %d on switched-off entries, shown with --verbose", aside)
	}
	return shown, note
}

// nextStep is the one thing to do about the sorted findings.
func (v View) nextStep(findings []report.Finding) string {
	mayFail := func(f report.Finding) bool { return rule.ByID(f.Rule).Is(rule.Breaks | rule.MayBreak) }
	switch fixable := countBy(findings, isFixable)[true]; {
	case fixable > 0:
		return v.Next("", fmt.Sprintf("mcpvet fix%s can fix %d of them", v.Tree, fixable))
	case slices.ContainsFunc(findings, mayFail):
		return v.Next("", toDoctor)
	case len(findings) > 0:
		return v.Next("", "mcpvet rules "+findings[0].Rule+" explains the worst of them")
	}
	return ""
}

func (v View) serverTable(r *report.Report) string {
	drifted := driftedEntries(r)
	var rows [][]string
	for _, copies := range byName(r) {
		var clients []string
		shown := usualCopy(copies, drifted)
		for _, s := range copies {
			label := s.Client
			if drifted[keyOf(s)] {
				label = v.Yellow(label + "≠")
			}
			if isGuarded(s) {
				label += v.Green("•")
			}
			if isJailed(s) {
				label += v.Green("#")
			}
			switch {
			case !s.Enabled:
				label = v.Dim("(") + label + v.Dim(")")
			case !s.Loads:
				label += v.Red("✗")
			case waits(s):
				label += v.Yellow("?")
			}
			if !slices.Contains(clients, label) {
				clients = append(clients, label)
			}
		}
		rows = append(rows, []string{secret.Printable(shown.Name), secret.Printable(shown.Runs()), strings.Join(clients, " ")})
	}
	const forClients, gutters = 17, 4
	forName := min(16, v.Columns()/4)
	forRuns := min(43, v.Columns()-forName-forClients-gutters)
	table := v.tableIfAny([]tty.Column{{Title: "SERVER", Min: forName}, {Title: "RUNS", Min: forRuns}, {Title: "CLIENTS", Min: forClients}}, rows)
	var legend []string
	if len(drifted) > 0 {
		legend = append(legend, "≠ has drifted")
	}
	if slices.ContainsFunc(r.Servers, func(s report.Server) bool { return !s.Enabled }) {
		legend = append(legend, "(client) is switched off")
	}
	if slices.ContainsFunc(r.Servers, func(s report.Server) bool { return s.Enabled && !s.Loads }) {
		legend = append(legend, "✗ does not load")
	}
	if slices.ContainsFunc(r.Servers, waits) {
		legend = append(legend, "? waits for you")
	}
	if slices.ContainsFunc(r.Servers, isGuarded) {
		legend = append(legend, "• is guarded")
	}
	if slices.ContainsFunc(r.Servers, isJailed) {
		legend = append(legend, "# is jailed")
	}
	if len(legend) > 0 {
		table += v.Wrap("", "", v.Dim(strings.Join(legend, " · ")))
	}
	return table
}

func isGuarded(s report.Server) bool { return s.Guard != nil && s.Guard.Locked }

func isJailed(s report.Server) bool { return s.Guard != nil && s.Guard.Jail != nil }

func waits(s report.Server) bool { return s.Loads && s.Note != "" }

// waiting says once for each cause what a client wants from the user before it starts its servers.
func (v View) waiting(r *report.Report) string {
	var servers []report.Server
	for _, s := range r.Servers {
		if waits(s) {
			servers = append(servers, s)
		}
	}
	slices.SortStableFunc(servers, func(a, b report.Server) int { return cmp.Compare(a.Note, b.Note) })
	return join(runs(servers, func(a, b report.Server) bool { return a.Note == b.Note }), "", func(alike []report.Server) string {
		text := v.Wrap(v.Yellow("?")+" ", "  ", secret.Printable(string(alike[0].Note)))
		if alike[0].Step != "" {
			text += v.Next("  ", alike[0].Step)
		}
		return text
	})
}

func (v View) fileLine(file report.File) string {
	about := file.Client + ", " + file.Scope
	if len(file.Readers) > 0 {
		about += "; also read by " + strings.Join(file.Readers, ", ")
	}
	if file.Status != "ok" {
		about += "; " + v.Red(file.Status)
	}
	return v.Wrap("", "  ", v.Where(file.Path, 0)+"  "+about)
}

// entries shows each entry of one name in full.
func (v View) entries(copies []report.Server) string {
	var out strings.Builder
	out.WriteString(v.Wrap("", "  ", v.Bold(secret.Printable(copies[0].Name))))
	for _, s := range copies {
		scope := s.Scope
		if s.Scope == string(client.Local) {
			scope += " to " + v.Where(string(s.Project), 0)
		}
		out.WriteString(v.Wrap("  ", "      ", s.Client+", "+scope+"  "+v.Where(s.File, s.Line)))
		line := strings.TrimSpace(string(s.Transport) + " " + string(s.URL))
		if s.Command != "" {
			line = launch.Join(append([]string{string(s.Command)}, s.Args...))
		}
		for _, detail := range []string{line, listVariables("env", s.Env), listVariables("headers", s.Headers), string(s.Note)} {
			if detail != "" {
				out.WriteString(v.Wrap("    ", "      ", secret.Printable(detail)))
			}
		}
	}
	return out.String()
}

func (v View) hiddenList(policies []string, hidden report.Hidden) string {
	if !v.Verbose {
		return ""
	}
	var out strings.Builder
	for _, file := range policies {
		out.WriteString(v.Wrap("", "  ", v.Dim("policy")+"  "+v.Where(file, 0)))
	}
	for _, f := range hidden.Findings {
		subject := secret.Printable(strings.TrimSpace(f.Machine + " " + string(f.Server)))
		out.WriteString(v.Wrap("", "  ", v.Dim("hidden")+"  "+f.Rule+"  "+subject))
		reason := secret.Printable(cmp.Or(f.Reason, "it is in the baseline"))
		out.WriteString(v.Wrap("  ", "    ", v.Where(string(f.File), f.Line)+"  "+reason))
	}
	return out.String()
}

func listVariables(title string, variables []report.Variable) string {
	if len(variables) == 0 {
		return ""
	}
	return title + ": " + join(variables, ", ", func(v report.Variable) string { return v.Name + " (" + v.State + ")" })
}

// NothingFound says where a scan that found no config file looked.
func NothingFound(v View, inv *inventory.Inventory) string {
	var out strings.Builder
	out.WriteString("No MCP config files found.\n\n")
	const named = 9
	var rows [][]string
	var others []string
	for _, c := range known.Clients {
		var paths []string
		taken := map[client.Scope]bool{}
		for _, source := range inv.Looked {
			scope, path := source.DefaultScope(), v.Where(source.File, 0)
			usual := !taken[scope] && !source.Legacy && source.Instead == "" && scope != client.Plugin
			if source.Client == c && !slices.Contains(paths, path) && (usual || v.Verbose) {
				taken[scope], paths = true, append(paths, path)
			}
		}
		switch {
		case len(paths) == 0:
		case len(rows) < named || v.Verbose:
			rows = append(rows, []string{c.ID, strings.Join(paths, "  ")})
		default:
			others = append(others, c.ID)
		}
	}
	out.WriteString(v.Table([]tty.Column{{Title: "CLIENT"}, {Title: "LOOKED IN", Min: 40}}, rows))
	if len(others) > 0 {
		out.WriteString(v.Wrap("", "", "and in the files of "+tty.Count(len(others), "more client")+"; --verbose lists every path."))
	}
	out.WriteString("\n" + v.Wrap("", "  ", "home: "+secret.Printable(inv.Machine.Home)))
	out.WriteString(v.Wrap("", "  ", "project: "+secret.Printable(cmp.Or(inv.Machine.Project, "none"))))
	return out.String() + v.Next("", "name another project with --project DIR, or a file with mcpvet scan FILE")
}
