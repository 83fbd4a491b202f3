package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/catalog"
	"github.com/mcpvet/mcpvet/internal/launch"
	"github.com/mcpvet/mcpvet/internal/secret"
	"github.com/mcpvet/mcpvet/internal/tty"
)

const screenLines = 25

// Terminal shows the advice on one screen. A command is never cut or broken, so that it can be copied:
// it gets a line of its own where the screen has room, and otherwise runs past the width.
func (a *Advice) Terminal(v View) string {
	if len(a.Sources) > 0 {
		return a.searchTerminal(v)
	}
	lines := func(parts ...string) int { return strings.Count(strings.Join(parts, ""), "\n") }
	head, tail := a.stackLine(v)+"\n", a.closing(v)
	picks, skipped := a.picks(v, false), a.skipped(v, len(a.Skipped))
	tooWide := slices.ContainsFunc(strings.Split(picks, "\n"), func(line string) bool { return tty.Width(line) > v.Columns() })
	if tall := a.picks(v, true); v.Verbose || tooWide && lines(head, tall, skipped, tail) <= screenLines {
		picks = tall
	}
	for shown := len(a.Skipped) - 1; !v.Verbose && shown >= 0 && lines(head, picks, skipped, tail) > screenLines; shown-- {
		skipped = a.skipped(v, shown)
	}
	return head + picks + skipped + tail
}

func (a *Advice) stackLine(v View) string {
	part := func(title string, names ...string) string {
		return v.Dim(title+": ") + secret.Printable(cmp.Or(strings.Join(names, ", "), "none"))
	}
	s := a.Stack
	return strings.Join([]string{
		part("Stack", slices.Concat(s.Languages, s.Frameworks)...), part("DB", s.Databases...), part("Infra", s.Infra...), part("Needs", s.Needs...),
	}, " | ") + "\n"
}

func (a *Advice) picks(v View, tall bool) string {
	all := slices.Concat(a.Recommended, a.Heavy)
	switch {
	case len(all) == 0 && a.Query != "":
		return v.Wrap("", "", secret.Printable(fmt.Sprintf("The catalog has nothing to recommend for %q.", a.Query)))
	case len(all) == 0:
		return "Nothing in this project calls for a server of the catalog.\n"
	}
	var rows [][]string
	for _, s := range all {
		tools := v.Dim("? tools")
		if s.Tools != nil {
			tools = tty.Count(*s.Tools, "tool")
		}
		rows = append(rows, []string{v.Dim(secret.Printable(s.Category)), v.Bold(secret.Printable(s.Name)), s.scoreLabel, secret.Printable(s.Classification), tools})
	}
	var out strings.Builder
	for i, row := range padded(rows) {
		s, heavy := all[i], i >= len(a.Recommended)
		if i == len(a.Recommended) {
			out.WriteString(v.Bold("Heavy") + "\n")
		} else if i == 0 {
			out.WriteString(v.Bold("Recommended") + "\n")
		}
		command, remarks := secret.Printable(s.InstallCmd), s.remarks(v)
		if tall {
			out.WriteString(strings.TrimRight("  "+row+remarks, " ") + "\n    " + command + "\n")
		} else {
			out.WriteString(strings.TrimRight("  "+row+command+"  "+remarks, " ") + "\n")
		}
		if heavy || v.Verbose && s.Filter != "" {
			out.WriteString(v.Next("    ", s.filterAdvice()))
		}
		if v.Verbose {
			out.WriteString(s.details(v) + "\n")
		}
	}
	return out.String()
}

// padded joins each row's cells, every one filled to its column's width.
func padded(rows [][]string) []string {
	lines := make([]string, len(rows))
	for column := range rows[0] {
		width := 0
		for _, row := range rows {
			width = max(width, tty.Width(row[column]))
		}
		for i, row := range rows {
			lines[i] += tty.Pad(row[column], width+2)
		}
	}
	return lines
}

func (s AdvisedServer) remarks(v View) string {
	switch {
	case s.Installed:
		return v.Green("installed")
	case s.Trust == catalog.Candidate:
		return v.Yellow("candidate")
	}
	return ""
}

func (s AdvisedServer) filterAdvice() string {
	kind, name := catalog.Filter(s.Filter).Parse()
	if name == "" {
		return "project scope only: it has no filter"
	}
	return fmt.Sprintf("filter its tools with the %s %s", kind, strings.TrimPrefix(string(s.Filter), "?"))
}

func (s AdvisedServer) details(v View) string {
	var signs []string
	for _, sign := range s.Evidence {
		if sign.Kind == "file" {
			signs = append(signs, sign.File)
		} else {
			signs = append(signs, fmt.Sprintf("%s %s (%s)", sign.Kind, sign.Name, sign.File))
		}
	}
	b := s.Breakdown
	score := fmt.Sprintf("popularity %g, recency %g, registry %g, install_cmd %g, low_issues %g, license %g",
		b.Popularity, b.Recency, b.Registry, b.InstallCmd, b.LowIssues, b.License)
	if s.Provisional {
		score += "; provisional, as some figures are unknown"
	}
	var out strings.Builder
	for _, detail := range [][2]string{
		{"about", s.Description}, {"evidence", strings.Join(signs, ", ")}, {"score", score},
		{"installed in", strings.Join(s.InstalledIn, ", ")}, {"alternatives", strings.Join(s.Alternatives, ", ")},
		{"notes", string(s.Notes)},
	} {
		if detail[1] != "" {
			out.WriteString(v.Wrap("    "+v.Dim(tty.Pad(detail[0], 14)), strings.Repeat(" ", 18), secret.Printable(detail[1])))
		}
	}
	return out.String() + "    " + v.Dim(tty.Pad("config", 14)) + secret.Printable(s.snippet()) + "\n"
}

// snippet is the server as a member of "mcpServers".
func (s AdvisedServer) snippet() string {
	var config struct {
		Type    string            `json:"type,omitempty"`
		URL     string            `json:"url,omitempty"`
		Command string            `json:"command,omitempty"`
		Args    []string          `json:"args,omitempty"`
		Env     map[string]string `json:"env,omitempty"`
	}
	if words, _ := launch.Split(s.InstallCmd); s.hosted {
		config.Type, config.URL = "http", s.InstallCmd
	} else if len(words) > 0 {
		config.Command, config.Args, config.Env = words[0], words[1:], map[string]string{}
		for _, name := range s.RequiredEnv {
			config.Env[name] = "${" + name + "}"
		}
	}
	var out strings.Builder
	_ = writeJSON(&out, map[string]any{s.Name: config}, "") // strings always encode
	return strings.TrimSpace(out.String())
}

// skipped gives the first so many a line each, and names the rest on one.
func (a *Advice) skipped(v View, shown int) string {
	var rows [][]string
	var rest []string
	for _, s := range a.Skipped {
		switch {
		case s.superseded && !v.Verbose:
		case len(rows) < shown:
			rows = append(rows, []string{"", secret.Printable(s.Name), secret.Printable(s.Reason)})
		default:
			rest = append(rest, secret.Printable(s.Name))
		}
	}
	if len(rows)+len(rest) == 0 {
		return ""
	}
	out := v.Bold("Skipped") + "\n" + v.Table(make([]tty.Column, 3), rows)
	if len(rest) > 0 {
		out += tty.Truncate(fmt.Sprintf("  %d more (--verbose says why): %s", len(rest), strings.Join(rest, ", ")), v.Columns()) + "\n"
	}
	return out
}

func (a *Advice) closing(v View) string {
	var install []string
	out := "\n"
	for _, s := range slices.Concat(a.Recommended, a.Heavy) {
		if !s.Installed {
			install = append(install, s.Name)
		}
		if !s.Installed && s.Trust == catalog.Candidate {
			out = "\n" + v.Yellow("candidate") + ": no checked hash is on record; try it with mcpvet smoke first\n"
		}
	}
	if len(a.Unmet) > 0 && a.Query == "" {
		out += v.Next("", "the catalog lacks "+strings.Join(a.Unmet, ", ")+": mcpvet search "+a.Unmet[0])
	}
	switch {
	case len(install) > 1:
		// install takes one server at a time.
		return out + v.Next("", "mcpvet install "+launch.Join(install[:1])+"  # then "+strings.Join(install[1:], ", "))
	case len(install) == 1:
		return out + v.Next("", "mcpvet install "+launch.Join(install))
	case len(a.Recommended)+len(a.Heavy) > 0:
		return out + "Every recommended server is installed.\n"
	case a.Query != "":
		return out + v.Next("", "mcpvet search "+string(a.Query)+" looks beyond the catalog")
	case len(a.Unmet) > 0:
		return out
	}
	return out + v.Next("", "mcpvet recommend --query WORD finds a server for one job")
}
