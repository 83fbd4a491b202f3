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
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Scan shows what the user has, then what is wrong. It ends with the worst, a summary and one next step.
func (v View) Scan(r *report.Report) string {
	if r.IsMerged() {
		return v.fleet(r)
	}
	overview := v.Wrap("", "", Overview(r))
	shown, aside := v.setAside(r)
	summary := v.Bold(Summary(shown, r.Hidden) + aside)
	hidden := v.hiddenList(r.Policies, r.Hidden)
	switch {
	case len(r.Users) > 0:
		v.Tree = ", run by each user,"
	case r.Extent != nil && r.Extent.Kind == report.OfProjects:
		v.Tree = ", run in each project,"
	}
	overview += v.LeftOut(r)
	step := v.nextStep(shown)
	closing := v.Wrap("", "", summary) + step
	if v.Verbose {
		problems := join(worstLast(problemsOf(shown)), "\n", v.block)
		return paragraphs(overview, join(r.Files, "", v.fileLine), join(byServer(r), "\n", v.entries), v.waiting(r), hidden, problems, closing)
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
	if v.Verbose {
		return r.Findings, ""
	}
	shown = r.Pressing()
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
		named := ""
		if i := slices.IndexFunc(findings, isOfNamedPolicy); i >= 0 {
			named = v.policyFlag(findings[i].Policy.File)
		}
		return v.Next("", fmt.Sprintf("mcpvet fix%s%s can fix %d of them", named, v.Tree, fixable))
	case len(findings) > 0 && strings.Contains(findings[0].Remedy, "mcpvet secret move") && v.Tree == "":
		return v.Next("", "mcpvet secret move takes the secrets out of your configs")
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
	for _, copies := range byServer(r) {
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
			clients = lists.AppendNew(clients, label)
		}
		rows = append(rows, append(printable(withUser(r, shown.User, shown.Name, shown.Runs())...), strings.Join(clients, " ")))
	}
	const forUser, forClients, gutters = 10, 17, 4
	forName := min(16, v.Columns()/4)
	forRuns := min(43, v.Columns()-forName-forClients-gutters)
	if len(r.Users) > 0 {
		forRuns -= forUser + gutters/2
	}
	columns := withUser(r, tty.Column{Title: "USER", Min: forUser}, tty.Column{Title: "SERVER", Min: forName}, tty.Column{Title: "RUNS", Min: forRuns})
	table := v.tableIfAny(append(columns, tty.Column{Title: "CLIENTS", Min: forClients}), rows)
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

// withUser puts the user before a row's other cells, in a report on all users.
func withUser[T any](r *report.Report, user T, others ...T) []T {
	if len(r.Users) == 0 {
		return others
	}
	return append([]T{user}, others...)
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
	about := lists.JoinFilled(", ", secret.Printable(file.User), file.Client, file.Scope)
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
		out.WriteString(v.Wrap("  ", "      ", lists.JoinFilled(", ", secret.Printable(s.User), s.Client, scope)+"  "+v.Where(s.File, s.Line)))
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
		subject := secret.Printable(lists.JoinFilled(" ", who(f.Machine, f.User), string(f.Server)))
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
