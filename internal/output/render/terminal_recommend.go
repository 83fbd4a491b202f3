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
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

const screenLines = 25

// Advice shows the advice on one screen. To fit, it folds the skipped servers, and then leaves the commands to --verbose.
func (v View) Advice(a *report.Advice) string {
	if len(a.Sources) > 0 {
		return v.search(a)
	}
	head, remarks := v.stackLine(a)+"\n", v.remarks(a)
	var text string
	for _, commands := range []bool{true, false} {
		picks, closing := v.picks(a, commands)+remarks, v.adviceClosing(a)
		for shown := len(a.Skipped); shown >= 0; shown-- {
			text = head + picks + v.skipped(a, shown) + closing
			if v.Verbose || strings.Count(text, "\n") <= screenLines {
				return text
			}
		}
	}
	return text
}

func (v View) stackLine(a *report.Advice) string {
	part := func(title string, names ...string) string {
		return v.Dim(title+":") + " " + secret.Printable(cmp.Or(strings.Join(names, ", "), "none"))
	}
	s := a.Stack
	line := strings.Join([]string{
		part("Stack", slices.Concat(s.Languages, s.Frameworks)...), part("DB", s.Databases...),
		part("Infra", s.Infra...), part("Needs", s.Needs...),
	}, " | ")
	return v.Wrap("", "  ", line)
}

// remarks gives the total, what the marks mean, and what to weigh before installing.
func (v View) remarks(a *report.Advice) string {
	if a.Total == nil {
		return ""
	}
	var old, approximate, candidate string
	var clis, keys, waiting []string
	for _, s := range a.Picks() {
		if catalog.IsOld(string(s.ScoredOn), a.GeneratedAt) {
			old = oldMark()
		}
		if s.Approximate {
			approximate = approximateMark
		}
		if s.Installed {
			continue
		}
		if s.Trust == catalog.Candidate && s.Transport == "" {
			candidate = "candidate: no checked hash"
		}
		if s.CLI != "" {
			clis = append(clis, strings.TrimSuffix(string(s.CLI)+" for "+s.Name, " for "+string(s.CLI)))
		}
		keys = append(keys, each(s.OwnKeys, catalog.OwnKey)...)
		if len(s.NeedsArgs) > 0 {
			waiting = append(waiting, s.Name+" needs "+strings.Join(s.NeedsArgs, " ")+", so install it by itself")
		}
	}
	var out strings.Builder
	remark := func(title, text string) {
		if text != "" {
			out.WriteString(v.Wrap(title, "  ", secret.Printable(text)))
		}
	}
	remark(v.Bold("Total")+" ", totalInWords(a.Total))
	if marks := lists.JoinFilled(" · ", old, approximate, candidate); marks != "" {
		out.WriteString(v.Wrap("  ", "  ", v.Dim(marks)))
	}
	remark("A CLI that you use here may do instead: ", strings.Join(clis, ", "))
	remark("Not your app's keys: export test or restricted ones as ", strings.Join(keys, ", "))
	remark("", strings.Join(waiting, "; "))
	return out.String()
}

func totalInWords(t *report.AdviceTotal) string {
	sum := func(count, uncounted int, noun string) string {
		switch uncounted {
		case 0:
			return tty.Thousands(count) + " " + noun
		case t.Servers:
			return "? " + noun
		}
		return tty.Thousands(count) + "+ " + noun
	}
	text := "for " + t.ClientName
	if t.Present > 0 {
		text += ", with its " + tty.Count(t.Present, "server")
	}
	text += ": "
	if t.Approximate {
		text += "~"
	}
	text += sum(t.Tools, t.WithoutTools, "tools") + ", " + sum(t.Tokens, t.WithoutTokens, "tokens")
	if t.WithoutTokens > 0 {
		text += fmt.Sprintf(" (%d of %d unmeasured)", t.WithoutTokens, t.Servers)
	}
	if t.ToolLimit != nil && t.Tools > *t.ToolLimit {
		text += fmt.Sprintf("; it takes only %d tools", *t.ToolLimit)
	}
	return text
}

// skipped gives the first so many a line each, and names the rest on one.
func (v View) skipped(a *report.Advice, shown int) string {
	var rows [][]string
	var rest []string
	for _, s := range a.Skipped {
		switch {
		case s.Superseded && !v.Verbose:
		case len(rows) < shown:
			rows = append(rows, printable("", s.Name, s.Reason))
		default:
			rest = append(rest, secret.Printable(s.Name))
		}
	}
	out := v.tableIfAny(make([]tty.Column, 3), rows)
	if len(rest) > 0 {
		out += tty.Truncate(fmt.Sprintf("  %d more (--verbose says why): %s", len(rest), strings.Join(rest, ", ")), v.Columns()) + "\n"
	}
	return v.section("Skipped", out)
}

func (v View) adviceClosing(a *report.Advice) string {
	out := "\n"
	if len(a.Unmet) > 0 && a.Query == "" {
		out += v.Next("", "the catalog lacks "+strings.Join(a.Unmet, ", ")+": mcpvet search "+a.Unmet[0])
	}
	missing := slices.DeleteFunc(a.Picks(), func(s report.AdvisedServer) bool { return s.Installed })
	switch {
	case a.Install != "":
		return out + v.Cyan("→") + v.brokenLikeOnATerminal("  ", string(a.Install))[1:]
	case len(missing) > 0:
		return out + v.Next("", "mcpvet install "+launch.Join([]string{missing[0].Name})+" -- "+strings.Join(missing[0].NeedsArgs, " "))
	case len(a.Recommended)+len(a.Heavy) > 0:
		return out + "Every recommended server is installed.\n"
	case a.Query != "":
		return out + v.Next("", "mcpvet search "+string(a.Query)+" looks beyond the catalog")
	case len(a.Unmet) > 0:
		return out
	}
	return out + v.Next("", "mcpvet recommend --query WORD finds a server for one job")
}
