package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Probe shows what the servers cost, heaviest first, then what went wrong.
func (v View) Probe(p *report.Probe) string {
	listed := withStatus(p, report.ProbeOK)
	slices.SortStableFunc(listed, func(a, b report.ProbedServer) int { return cmp.Compare(*b.Tokens, *a.Tokens) })
	// A change is shown in full, in place of its finding.
	findings := slices.DeleteFunc(slices.Clone(p.Findings), func(f report.Finding) bool {
		hasChanges := func(s report.ProbedServer) bool { return s.Name == string(f.Server) && len(s.Changes) > 0 }
		return rule.ByID(f.Rule).Is(rule.Locked) && slices.ContainsFunc(listed, hasChanges)
	})
	return paragraphs(v.costTable(listed), v.notes(p, listed), v.unlisted(p), v.clientTable(p),
		v.changes(p, listed), v.Findings(findings), v.hiddenList(p.Policies, p.Hidden), v.probeClosing(p))
}

func withStatus(p *report.Probe, status string) []report.ProbedServer {
	return slices.DeleteFunc(slices.Clone(p.Servers), func(s report.ProbedServer) bool { return s.Status != status })
}

// probedLabel names the clients too, where one name stands for several servers.
func probedLabel(p *report.Probe, s report.ProbedServer) string {
	if slices.ContainsFunc(p.Servers, func(other report.ProbedServer) bool {
		return other.Name == s.Name && !slices.Equal(other.Clients, s.Clients)
	}) {
		return secret.Printable(s.Name) + " (" + strings.Join(s.Clients, ", ") + ")"
	}
	return secret.Printable(s.Name)
}

func (v View) costTable(listed []report.ProbedServer) string {
	total := 0
	for _, s := range listed {
		total += *s.Tokens
	}
	last := "CLIENTS"
	var rows [][]string
	for _, s := range listed {
		const barWidth = 10
		share := float64(*s.Tokens) / float64(max(total, 1))
		filled := int(share*barWidth + 0.5)
		if share >= 0.005 {
			filled = max(filled, 1)
		}
		bar := v.Cyan(strings.Repeat("█", filled)) + v.Dim(strings.Repeat("░", barWidth-filled)) + fmt.Sprintf(" %3.0f%%", 100*share)
		about := strings.Join(s.Clients, " ")
		if about == "" {
			last, about = "RAN IN", string(cmp.Or(s.Sandbox, "remote"))
		}
		rows = append(rows, []string{secret.Printable(s.Name), strconv.Itoa(*s.Tools), tty.Thousands(*s.Tokens), bar,
			fmt.Sprintf("%.1f s", float64(*s.LatencyMS)/1000), about})
	}
	return v.tableIfAny([]tty.Column{
		{Title: "SERVER", Min: 18}, {Title: "TOOLS", Right: true}, {Title: "TOKENS", Right: true}, {Title: "SHARE"},
		{Title: "TIME", Right: true}, {Title: last, Min: 14},
	}, rows)
}

// notes gives what there is to say about each server that listed its tools.
func (v View) notes(p *report.Probe, listed []report.ProbedServer) string {
	var out strings.Builder
	for _, s := range listed {
		lines := remarks(v, s)
		if s.Version != "" && s.InstalledBytes != nil {
			lines = v.Wrap("  ", "    ", fmt.Sprintf("version %s, %.1f MB installed",
				secret.Printable(string(s.Version)), float64(*s.InstalledBytes)/1e6)) + lines
		}
		for _, tool := range s.Heaviest {
			lines += v.Wrap(fmt.Sprintf("  %7s  ", tty.Thousands(tool.Tokens)), "           ", secret.Printable(tool.Name))
		}
		if v.Verbose && len(s.Heaviest) == 0 {
			lines += v.Wrap("  ", "  ", secret.Printable(strings.Join(s.ToolNames, ", ")))
		}
		if len(s.Advice) > 0 {
			lines += v.Next("  ", "offer fewer tools with "+strings.Join(s.Advice, ", or "))
		}
		if lines != "" {
			out.WriteString(v.Wrap("", "  ", v.Bold(probedLabel(p, s))) + lines)
		}
	}
	return out.String()
}

func remarks(v View, s report.ProbedServer) string {
	var out strings.Builder
	if s.StoredAt != nil {
		out.WriteString("  " + v.Dim("as stored on "+s.StoredAt.Format(time.DateOnly)) + "\n")
	}
	for _, warning := range s.Warnings {
		out.WriteString(v.Wrap("  "+v.Yellow("!")+" ", "    ", secret.Printable(warning)))
	}
	return out.String()
}

// unlisted shows each failure, then the skipped servers by reason.
func (v View) unlisted(p *report.Probe) string {
	var out strings.Builder
	for _, s := range withStatus(p, report.ProbeFailed) {
		out.WriteString(v.Wrap("", "  ", v.Red("failed")+"  "+v.Bold(probedLabel(p, s))+"  "+string(s.FailureClass)))
		out.WriteString(v.detail(string(s.Detail)) + remarks(v, s))
	}
	skipped := withStatus(p, report.ProbeSkipped)
	slices.SortStableFunc(skipped, func(a, b report.ProbedServer) int { return cmp.Compare(a.Detail, b.Detail) })
	for _, alike := range runs(skipped, func(a, b report.ProbedServer) bool { return a.Detail == b.Detail }) {
		names := join(alike, ", ", func(s report.ProbedServer) string { return probedLabel(p, s) })
		out.WriteString(v.Wrap(v.Dim("skipped")+"  ", "  ", names))
		out.WriteString(v.detail(string(alike[0].Detail)))
	}
	return out.String()
}

func (v View) clientTable(p *report.Probe) string {
	loading := map[string]string{"upfront": "upfront, in every message", "deferred": "deferred until a tool is needed", "mixed": "some upfront, the rest deferred"}
	var rows [][]string
	for _, c := range p.Clients {
		about := cmp.Or(loading[c.Loading], "not known when they are sent")
		if c.Uncounted > 0 {
			about += "; " + v.Yellow(tty.Count(c.Uncounted, "server")+" not counted")
		}
		rows = append(rows, []string{c.Client, strconv.Itoa(c.Tools), tty.Thousands(c.Tokens), about})
	}
	return v.tableIfAny([]tty.Column{{Title: "CLIENT"}, {Title: "TOOLS", Right: true}, {Title: "TOKENS", Right: true}, {Title: "SCHEMAS", Min: 24}}, rows)
}

func (v View) changes(p *report.Probe, listed []report.ProbedServer) string {
	var out strings.Builder
	for _, s := range listed {
		if len(s.Changes) > 0 {
			out.WriteString(v.Wrap("", "  ", v.Bold(probedLabel(p, s))+" against its lock:"))
		}
		for _, change := range s.Changes {
			paint := v.Red
			if change.Kind == "added" {
				paint = v.Yellow
			}
			lead := "  " + paint(tty.Pad("tool-"+change.Kind, 12)) + "  "
			out.WriteString(v.Wrap(lead, "    ", secret.Printable(string(cmp.Or(change.Tool, "(instructions)")))))
			for _, detail := range change.Details {
				out.WriteString(v.Wrap("    ", "      ", secret.Printable(detail)))
			}
		}
	}
	return out.String()
}

func (v View) probeClosing(p *report.Probe) string {
	counts := countBy(p.Servers, func(s report.ProbedServer) string { return s.Status })
	listed := counts[report.ProbeOK]
	servers := joinFilled(", ", tty.Count(listed, "server")+" listed", tally(counts, report.ProbeFailed, report.ProbeSkipped))
	text := v.Wrap("", "", v.Bold(servers+" · "+Summary(p.Findings, p.Hidden)))
	if listed > 0 {
		text += v.Wrap("", "", v.Dim("Tokens are counted with "+p.Tokenizer+"; other models count differently."))
	}
	if counts[report.ProbeFailed] > 0 && len(p.Clients) > 0 {
		text += v.Next("", toDoctor)
	}
	if p.Summary != "" {
		text += v.Wrap("", "", secret.Printable(p.Summary))
	}
	return text
}
