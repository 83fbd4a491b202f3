package render

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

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
			out.WriteString(v.Wrap("  ", "    ", lists.JoinFilled("  ", rows[i]...)))
		} else {
			out.WriteString(row + "\n")
		}
		if commands {
			out.WriteString(v.brokenLikeOnATerminal("    ", lists.JoinFilled(" ", launch.Join(s.ModeEnv), s.InstallCmd)))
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
	return lists.JoinFilled(" ", secret.Printable(string(s.Mode)), standing)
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
