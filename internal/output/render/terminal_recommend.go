package render

import (
	"cmp"
	"fmt"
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

// commandPlace is where a pick's command stands.
type commandPlace int

const (
	beside commandPlace = iota
	below
	nowhere
)

// onTerminal reports that lines have a real limit. In a pipe they stay whole, for the tools that read them.
func onTerminal(v View) bool { return v.Width > 0 }

// Advice shows the advice on one screen: it folds the skipped servers, and never drops a pick.
func (v View) Advice(a *report.Advice) string {
	if len(a.Sources) > 0 {
		return v.search(a)
	}
	head, all := v.stackLine(a)+"\n", len(a.Skipped)
	screen := func(place commandPlace, shown int) (text string, fits bool) {
		text = head + v.picks(a, place) + v.skipped(a, shown) + v.adviceClosing(a, place)
		return text, strings.Count(text, "\n") <= screenLines
	}
	folded := func(place commandPlace) (text string, fits bool) {
		for shown := all; shown >= 0 && !fits; shown-- {
			text, fits = screen(place, shown)
		}
		return text, fits
	}
	lines := strings.Split(v.picks(a, beside), "\n")
	tooWide := slices.ContainsFunc(lines, func(line string) bool { return tty.Width(line) > v.Columns() })
	text, fits := screen(below, all)
	switch {
	case v.Verbose || tooWide && fits:
	case !tooWide || !onTerminal(v):
		text, _ = folded(beside)
	default:
		text, fits = folded(below)
		if !fits {
			text, _ = folded(nowhere)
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

func (v View) picks(a *report.Advice, place commandPlace) string {
	all := a.Picks()
	switch {
	case len(all) == 0 && a.Query != "":
		return v.Wrap("", "", secret.Printable(fmt.Sprintf("The catalog has nothing to recommend for %q.", a.Query)))
	case len(all) == 0:
		return "Nothing in this project calls for a server of the catalog.\n"
	}
	var rows [][]string
	for _, s := range all {
		var tools string
		if s.Tools != nil {
			tools = tty.Count(*s.Tools, "tool")
		}
		rows = append(rows, []string{v.Dim(secret.Printable(s.Category)), v.Bold(secret.Printable(s.Name)),
			s.ScoreLabel(), secret.Printable(s.Classification), tools})
	}
	var out strings.Builder
	for i, row := range padded(rows) {
		s, heavy := all[i], i >= len(a.Recommended)
		if i == len(a.Recommended) {
			out.WriteString(v.Bold("Heavy") + "\n")
		} else if i == 0 {
			out.WriteString(v.Bold("Recommended") + "\n")
		}
		if place == beside {
			row += secret.Printable(s.InstallCmd) + "  "
		}
		out.WriteString(strings.TrimRight("  "+row+v.standing(s), " ") + "\n")
		if place == below {
			out.WriteString(commandLines(v, "    ", s.InstallCmd))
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

// padded joins each row's cells, every one filled to its column's width.
func padded(rows [][]string) []string {
	lines := make([]string, len(rows))
	for column := range rows[0] {
		width := widest(rows, func(row []string) string { return row[column] })
		for i, row := range rows {
			if width > 0 {
				lines[i] += tty.Pad(row[column], width+2)
			}
		}
	}
	return lines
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
		{"about", s.Description}, {"evidence", evidence}, {"score", score},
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

func (v View) adviceClosing(a *report.Advice, place commandPlace) string {
	missing := slices.DeleteFunc(a.Picks(), func(s report.AdvisedServer) bool { return s.Installed })
	// The line starts with the safest choice.
	slices.SortStableFunc(missing, func(x, y report.AdvisedServer) int {
		return cmp.Or(strings.Compare(y.Trust, x.Trust), cmp.Compare(y.Score, x.Score))
	})
	install := each(missing, func(s report.AdvisedServer) string { return s.Name })
	out := "\n"
	if slices.ContainsFunc(missing, func(s report.AdvisedServer) bool { return s.Trust == catalog.Candidate }) {
		out += v.Wrap(v.Yellow("candidate")+": ", "  ", "no checked hash on record; mcpvet smoke tries it and counts its tools")
	}
	if place == nowhere {
		out += v.Next("", "--verbose shows each command")
	}
	if len(a.Unmet) > 0 && a.Query == "" {
		out += v.Next("", "the catalog lacks "+strings.Join(a.Unmet, ", ")+": mcpvet search "+a.Unmet[0])
	}
	switch {
	case len(install) > 1:
		// install takes one server at a time.
		line := "mcpvet install " + launch.Join(install[:1]) + "  # then " + strings.Join(install[1:], ", ")
		return out + v.Wrap(v.Cyan("→")+" ", "  # ", secret.Printable(line))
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
