package render

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

const screenLines = 25

// onTerminal reports that lines have a real limit. In a pipe they stay whole, for the tools that read them.
func onTerminal(v View) bool { return v.Width > 0 }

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
	if onTerminal(v) {
		return v.Wrap("", "  ", line)
	}
	return line + "\n"
}

// commandLines breaks a command between its words, with the backslash that keeps it one command when it is copied.
// The shells of Windows do not know that one.
func commandLines(v View, indent, command string) string {
	words, err := launch.Split(command)
	whole := indent + secret.Printable(command)
	breakable := err == nil && onTerminal(v) && runtime.GOOS != "windows"
	if !breakable || tty.Width(whole) <= v.Columns() {
		return whole + "\n"
	}
	out, line := "", indent
	for i, word := range words {
		word = secret.Printable(launch.Join([]string{word}))
		if i > 0 && tty.Width(line+word+" \\") > v.Columns() {
			out, line = out+line+"\\\n", indent+"  "
		}
		line += word + " "
	}
	return out + strings.TrimSuffix(line, " ") + "\n"
}

// brokenLikeOnATerminal keeps a command within the columns in a pipe too, but for --verbose.
func (v View) brokenLikeOnATerminal(indent, command string) string {
	if !v.Verbose {
		v.Width = v.Columns()
	}
	return commandLines(v, indent, command)
}

func (v View) picks(a *report.Advice, commands bool) string {
	all := a.Picks()
	switch {
	case len(all) == 0 && a.Query != "":
		return v.Wrap("", "", secret.Printable(fmt.Sprintf("The catalog has nothing to recommend for %q.", a.Query)))
	case len(all) == 0:
		return "Nothing in this project calls for a server of the catalog.\n"
	}
	rows := each(all, func(s report.AdvisedServer) []string {
		score, tools, tokens := s.ScoreLabel(), figure(s.Tools, s.Approximate)+" tools", "? tokens"
		if catalog.IsOld(string(s.ScoredOn), a.GeneratedAt) {
			score += "*"
		}
		if s.Tools != nil && *s.Tools == 1 {
			tools = strings.TrimSuffix(tools, "s")
		}
		if s.Tokens != nil {
			tokens = tty.Thousands(*s.Tokens) + " tokens"
		}
		return []string{"", v.Bold(secret.Printable(s.Name)), score + " " + secret.Printable(s.Classification), tools, tokens, v.traits(s)}
	})
	columns := []tty.Column{{}, {}, {}, {Right: true}, {Right: true}, {}}
	// The table is laid out whole, so that no row is folded and the rows can be taken apart.
	wide := v
	wide.Width = math.MaxInt32
	var out strings.Builder
	for i, row := range slices.Collect(strings.Lines(wide.Table(columns, rows))) {
		s, heavy := all[i], i >= len(a.Recommended)
		if i == len(a.Recommended) {
			out.WriteString(v.Bold("Heavy") + "\n")
		} else if i == 0 {
			out.WriteString(v.Bold("Recommended") + "\n")
		}
		row = strings.TrimRight(row, " \n")
		if tty.Width(row) > v.Columns() {
			out.WriteString(v.Wrap("  ", "    ", joinFilled("  ", rows[i]...)))
		} else {
			out.WriteString(row + "\n")
		}
		if commands {
			out.WriteString(v.brokenLikeOnATerminal("    ", joinFilled(" ", launch.Join(s.ModeEnv), s.InstallCmd)))
		}
		if heavy || v.Verbose && s.Filter != "" {
			out.WriteString(v.Next("    ", filterAdvice(s)))
		}
		if v.Verbose {
			out.WriteString(v.pickDetails(s) + "\n")
		}
	}
	return out.String()
}

// traits leaves out that a hosted server is a candidate, as it has no package to check.
func (v View) traits(s report.AdvisedServer) string {
	standing := v.standing(s)
	if s.Transport != "" && !s.Installed {
		standing = v.Dim("hosted")
	}
	return joinFilled(" ", secret.Printable(string(s.Mode)), standing)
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
	if marks := joinFilled(" · ", old, approximate, candidate); marks != "" {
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

func (v View) standing(s report.AdvisedServer) string {
	switch {
	case s.Installed:
		return v.Green("installed")
	case s.Trust == catalog.Candidate:
		return v.Yellow("candidate")
	}
	return ""
}

func filterAdvice(s report.AdvisedServer) string {
	kind, name := catalog.Filter(s.Filter).Parse()
	if name == "" {
		return "project scope only: it has no filter"
	}
	return fmt.Sprintf("filter its tools with the %s %s", kind, strings.TrimPrefix(string(s.Filter), "?"))
}

func (v View) pickDetails(s report.AdvisedServer) string {
	evidence := join(s.Evidence, ", ", func(sign report.ProjectSign) string {
		if sign.Kind == "file" {
			return sign.File
		}
		return fmt.Sprintf("%s %s (%s)", sign.Kind, sign.Name, sign.File)
	})
	b := s.Breakdown
	score := fmt.Sprintf("popularity %g, recency %g, registry %g, install_cmd %g, low_issues %g, license %g",
		b.Popularity, b.Recency, b.Registry, b.InstallCmd, b.LowIssues, b.License)
	if s.Provisional {
		score += "; provisional, as some figures are unknown"
	}
	var out strings.Builder
	for _, detail := range [][2]string{
		{"category", s.Category}, {"about", s.Description}, {"evidence", evidence}, {"score", score},
		{"installed in", strings.Join(s.InstalledIn, ", ")}, {"alternatives", strings.Join(s.Alternatives, ", ")},
		{"notes", string(s.Notes)},
	} {
		if detail[1] != "" {
			out.WriteString(v.Wrap("    "+v.Dim(tty.Pad(detail[0], 14)), strings.Repeat(" ", 18), secret.Printable(detail[1])))
		}
	}
	return out.String() + "    " + v.Dim(tty.Pad("config", 14)) + secret.Printable(snippet(s)) + "\n"
}

// snippet is the server as a member of "mcpServers".
func snippet(s report.AdvisedServer) string {
	var config struct {
		Type    string            `json:"type,omitempty"`
		URL     string            `json:"url,omitempty"`
		Command string            `json:"command,omitempty"`
		Args    []string          `json:"args,omitempty"`
		Env     map[string]string `json:"env,omitempty"`
	}
	if words, _ := launch.Split(s.InstallCmd); s.Transport != "" {
		config.Type, config.URL = s.Transport, s.InstallCmd
	} else if len(words) > 0 {
		config.Command, config.Args, config.Env = words[0], words[1:], map[string]string{}
		for _, name := range s.RequiredEnv {
			config.Env[name] = "${" + name + "}"
		}
		for _, name := range s.OwnKeys {
			config.Env[name] = "${" + catalog.OwnKey(name) + "}"
		}
		for _, pair := range s.ModeEnv {
			name, value, _ := strings.Cut(pair, "=")
			config.Env[name] = value
		}
	}
	text, _ := secret.PrintableJSON(map[string]any{s.Name: config}, "") // strings always encode
	return strings.TrimSpace(string(text))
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
