package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// scanLines is what a scan should fit.
const scanLines = 50

// A form is how much room the problems of one severity get.
type form int

const (
	// asBlock has every place and remedy, and asBrief those of the first copy.
	asBlock form = iota
	asBrief
	// asLine drops the message, and asRule also joins the problems of a rule.
	asLine
	asRule
	asCount
)

func (f form) fewestLines() int {
	if f < asLine {
		return 4 // a blank one, the title, a place and a remedy
	}
	return 1
}

// A layout has a form for each severity. Info goes with low.
type layout struct{ critical, high, medium, low form }

func (l layout) formOf(severity report.Severity) form {
	return []form{l.low, l.medium, l.high, l.critical}[max(severity, report.Low)-report.Low]
}

// The layouts run from roomy to tight. The table stays whole beside the first, and a log gets none of the last.
var (
	roomyLayouts = []layout{
		{asBlock, asBlock, asBlock, asBlock}, {asBlock, asBlock, asBlock, asLine}, {asBlock, asBlock, asBrief, asLine},
		{asBlock, asBlock, asLine, asLine}, {asBrief, asBrief, asLine, asLine},
	}
	tightLayouts = []layout{
		{asBrief, asBrief, asLine, asCount}, {asBrief, asBrief, asRule, asCount}, {asBrief, asLine, asRule, asCount},
		{asLine, asLine, asRule, asCount}, {asLine, asRule, asRule, asCount}, {asRule, asRule, asRule, asCount},
	}
	terminalLayouts = []layout{
		{asBrief, asBrief, asCount, asCount}, {asBrief, asLine, asCount, asCount}, {asLine, asLine, asCount, asCount},
		{asLine, asRule, asCount, asCount}, {asRule, asRule, asCount, asCount},
	}
)

func height(text string) int { return strings.Count(text, "\n") }

// fit shows the servers and the sorted findings in so many lines, and reports whether it had to leave anything out.
// A log that cannot be made to fit gets all of it.
func (v View) fit(r *report.Report, findings []report.Finding, room int) (text string, shortened bool) {
	table := paragraphs(v.serverTable(r), v.waiting(r))
	layouts := slices.Concat(roomyLayouts, tightLayouts)
	if v.Terminal {
		layouts = append(layouts, terminalLayouts...)
	}
	problems, rules := worstLast(problemsOf(findings)), worstLast(byRule(findings))
	drawn := drawings{}
	for i, l := range roomyLayouts {
		list, fits := v.arrange(drawn, problems, rules, l, room-height(table)-1)
		if fits {
			return paragraphs(table, list), i > 0
		}
	}
	names := v.serverNames(byServer(r), "servers  ")
	for _, l := range layouts {
		list, fits := v.arrange(drawn, problems, rules, l, room-height(names)-1)
		if fits {
			return paragraphs(v.foldedTable(r, room-height(list)-1), list), true
		}
	}
	if !v.Terminal {
		return paragraphs(table, join(problems, "\n", v.block)), false
	}
	return paragraphs(names, v.worstThatFit(rules, room-height(names)-1)), true
}

// arrange shows problems, which are also given by rule, in one layout.
// Lines to spare give the worst problems their messages back.
func (v View) arrange(drawn drawings, problems, rules []problem, l layout, room int) (text string, fits bool) {
	shown := worstLast(slices.Concat(
		slices.DeleteFunc(slices.Clone(problems), func(p problem) bool { return l.formOf(p.severity()) >= asRule }),
		slices.DeleteFunc(slices.Clone(rules), func(p problem) bool { return l.formOf(p.severity()) != asRule }),
	))
	fewest := 0
	for _, p := range shown {
		fewest += l.formOf(p.severity()).fewestLines()
	}
	// The first blank line may yet go.
	if fewest > room+1 {
		return "", false
	}
	head := v.counted(slices.DeleteFunc(slices.Clone(rules), func(p problem) bool { return l.formOf(p.severity()) != asCount }))
	parts := each(shown, func(p problem) string { return drawn.of(v, p, l.formOf(p.severity())) })
	whole := func() string { return strings.TrimPrefix(head+strings.Join(parts, ""), "\n") }
	text = whole()
	for i, p := range slices.Backward(shown) {
		if l.formOf(p.severity()) != asLine || p.severity() < report.High {
			continue
		}
		parts[i] = drawn.of(v, p, asBrief)
		if height(whole()) > room {
			break
		}
		text = whole()
	}
	return text, height(text) <= room
}

// drawings keeps each problem's text in each form, since most recur in the next layout.
type drawings map[drawing]string

type drawing struct {
	first    *report.Finding
	findings int
	form     form
}

func (d drawings) of(v View, p problem, f form) string {
	key := drawing{&p[0], len(p), f}
	if d[key] == "" {
		d[key] = v.inForm(p, f)
	}
	return d[key]
}

// inForm shows one problem. A block has a blank line before it.
func (v View) inForm(p problem, f form) string {
	switch f {
	case asBlock:
		return "\n" + v.block(p)
	case asBrief:
		return "\n" + v.briefBlock(p)
	}
	return v.line(p)
}

// worstThatFit is the last resort: it counts the problems, mildest first, until the rest fit.
func (v View) worstThatFit(rules []problem, room int) (text string) {
	lines := each(rules, v.line)
	for n := range len(rules) + 1 {
		text = v.counted(rules[:n]) + strings.Join(lines[n:], "")
		if height(text) <= room {
			break
		}
	}
	return text
}

// counted owns up to the problems that are not shown, which come by rule and worst last. It names each grave rule.
func (v View) counted(rules []problem) string {
	if len(rules) == 0 {
		return ""
	}
	text := tally(countBy(slices.Concat(rules...), severityOf), report.SeverityNames()...)
	var grave []string
	for _, p := range rules {
		if p.severity() >= report.High {
			grave = append(grave, p[0].Rule)
		}
	}
	return v.Wrap(v.Dim("not shown")+"  ", "  ", lists.JoinFilled(", among them ", text, strings.Join(lists.SortedSet(grave), ", ")))
}

// briefBlock shows a problem by its first copy, and the places of as many others as there is room for.
func (v View) briefBlock(p problem) string {
	first := p[0]
	title := v.title(p, v.subject(p, v.Columns()-tty.Width(v.title(p, ""))-2))
	where := v.some(v.places(p), v.Columns()-2, p.severity() >= report.High)
	if p.secrets() == "" {
		where = lists.JoinFilled("  ", where, secret.Printable(first.Message))
	}
	return v.Wrap("", "  ", title) + v.Wrap("  ", "    ", where) + v.Next("  ", p.firstRemedy())
}

// line says what, where and what to do in one line, or gives the remedy a second. A remedy is never cut.
func (v View) line(p problem) string {
	remedy := p.firstRemedy()
	if p.severity() < report.High && !slices.ContainsFunc(p, func(f report.Finding) bool { return !f.Fixable }) {
		remedy = "mcpvet fix"
	}
	step := v.Cyan("→") + " " + secret.Printable(remedy)
	where := v.some(v.places(p), 0, p.severity() >= report.High)
	room := v.Columns() - tty.Width(v.title(p, where)) - 2
	text := v.title(p, lists.JoinFilled("  ", v.subject(p, room), where))
	apart, joined := v.Wrap("", "  ", text), v.Wrap("", "  ", text+"  "+step)
	if height(joined) == height(apart) {
		return joined
	}
	return apart + v.Next("  ", remedy)
}

// firstRemedy is that of the first copy. It says so where other copies need another.
func (p problem) firstRemedy() string {
	remedy := p.remedyOf(p[0])
	if slices.ContainsFunc(p, func(f report.Finding) bool { return p.remedyOf(f) != remedy }) {
		return "for the first, " + remedy
	}
	return remedy
}

// subject says what has the problem, in about that width.
func (v View) subject(p problem, width int) string {
	return cmp.Or(p.secrets(), v.some(p.servers(), width, p.severity() >= report.Medium))
}

// some lists the first item and as many more as fit the width, and counts the rest. A log gets all that matter.
func (v View) some(items []string, width int, matter bool) string {
	if len(items) == 0 || matter && !v.Terminal {
		return strings.Join(items, ", ")
	}
	listed := func(n int) string {
		if n == len(items) {
			return strings.Join(items, ", ")
		}
		return fmt.Sprintf("%s +%d", strings.Join(items[:n], ", "), len(items)-n)
	}
	n := 1
	for n < len(items) && tty.Width(listed(n+1)) <= width {
		n++
	}
	return listed(n)
}

// foldedTable shows as many rows as there is room for, where that is a fair number, and names the other servers.
func (v View) foldedTable(r *report.Report, room int) string {
	const fewestRows = 6
	servers := byServer(r)
	for n := min(len(servers), room); n >= min(fewestRows, len(servers)) && n > 0; n-- {
		head := *r
		head.Servers = slices.Concat(servers[:n]...)
		text := v.serverTable(&head) + v.serverNames(servers[n:], "and ")
		if height(text) <= room {
			return text
		}
	}
	return v.serverNames(servers, "servers  ")
}

// serverNames stands in for rows of the table, in about three lines on a terminal.
func (v View) serverNames(servers [][]report.Server, lead string) string {
	if len(servers) == 0 {
		return ""
	}
	names := each(servers, func(copies []report.Server) string { return v.serverName(copies[0].Name) })
	return v.Wrap(v.Dim(lead), "  ", v.some(slices.Compact(names), v.Columns()*5/2, true))
}

// serverName keeps one long name from filling a terminal.
func (v View) serverName(name string) string {
	if v.Terminal {
		return tty.Truncate(secret.Printable(name), v.Columns()/2)
	}
	return secret.Printable(name)
}
