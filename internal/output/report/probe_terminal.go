package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
)

// Terminal shows what the servers cost, heaviest first, then what went wrong.
func (p *Probe) Terminal(v View) string {
	listed := p.withStatus(ProbeOK)
	slices.SortStableFunc(listed, func(a, b ProbedServer) int { return cmp.Compare(*b.Tokens, *a.Tokens) })
	// A change is shown in full, in place of its finding.
	findings := slices.DeleteFunc(slices.Clone(p.Findings), func(f Finding) bool {
		return slices.ContainsFunc(listed, func(s ProbedServer) bool {
			return s.Name == string(f.Server) && slices.ContainsFunc(s.Changes, func(c ToolChange) bool { return f.Rule == "tool-"+c.Kind })
		})
	})
	sections := []string{p.costTable(v, listed), p.notes(v, listed), p.unlisted(v), p.clientTable(v), p.changes(v, listed), v.Findings(findings), p.closing(v)}
	return strings.Join(slices.DeleteFunc(sections, func(section string) bool { return section == "" }), "\n")
}

func (p *Probe) withStatus(status string) []ProbedServer {
	return slices.DeleteFunc(slices.Clone(p.Servers), func(s ProbedServer) bool { return s.Status != status })
}

// label names the clients too, where one name stands for several servers.
func (p *Probe) label(s ProbedServer) string {
	if slices.ContainsFunc(p.Servers, func(other ProbedServer) bool { return other.Name == s.Name && !slices.Equal(other.Clients, s.Clients) }) {
		return secret.Printable(s.Name) + " (" + strings.Join(s.Clients, ", ") + ")"
	}
	return secret.Printable(s.Name)
}

func (p *Probe) costTable(v View, listed []ProbedServer) string {
	if len(listed) == 0 {
		return ""
	}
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
		rows = append(rows, []string{secret.Printable(s.Name), strconv.Itoa(*s.Tools), Thousands(*s.Tokens), bar, fmt.Sprintf("%.1f s", float64(*s.LatencyMS)/1000), about})
	}
	return v.Table([]tty.Column{
		{Title: "SERVER", Min: 18}, {Title: "TOOLS", Right: true}, {Title: "TOKENS", Right: true}, {Title: "SHARE"},
		{Title: "TIME", Right: true}, {Title: last, Min: 14},
	}, rows)
}

// notes gives what there is to say about each server that listed its tools.
func (p *Probe) notes(v View, listed []ProbedServer) string {
	var out strings.Builder
	for _, s := range listed {
		lines := remarks(v, s)
		if s.Version != "" && s.InstalledBytes != nil {
			lines = v.Wrap("  ", "    ", fmt.Sprintf("version %s, %.1f MB installed", secret.Printable(string(s.Version)), float64(*s.InstalledBytes)/1e6)) + lines
		}
		for _, tool := range s.Heaviest {
			lines += v.Wrap(fmt.Sprintf("  %7s  ", Thousands(tool.Tokens)), "           ", secret.Printable(tool.Name))
		}
		if v.Verbose && len(s.Heaviest) == 0 {
			lines += v.Wrap("  ", "  ", secret.Printable(strings.Join(s.ToolNames, ", ")))
		}
		if len(s.Advice) > 0 {
			lines += v.Next("  ", "offer fewer tools with "+strings.Join(s.Advice, ", or "))
		}
		if lines != "" {
			out.WriteString(v.Wrap("", "  ", v.Bold(p.label(s))) + lines)
		}
	}
	return out.String()
}

func remarks(v View, s ProbedServer) string {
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
func (p *Probe) unlisted(v View) string {
	var out strings.Builder
	for _, s := range p.withStatus(ProbeFailed) {
		out.WriteString(v.Wrap("", "  ", v.Red("failed")+"  "+v.Bold(p.label(s))+"  "+string(s.FailureClass)))
		out.WriteString(v.Wrap("  ", "    ", secret.Printable(string(s.Detail))) + remarks(v, s))
	}
	skipped := p.withStatus(ProbeSkipped)
	slices.SortStableFunc(skipped, func(a, b ProbedServer) int { return cmp.Compare(a.Detail, b.Detail) })
	for _, alike := range runs(skipped, func(a, b ProbedServer) bool { return a.Detail == b.Detail }) {
		var names []string
		for _, s := range alike {
			names = append(names, p.label(s))
		}
		out.WriteString(v.Wrap(v.Dim("skipped")+"  ", "  ", strings.Join(names, ", ")) + v.Wrap("  ", "    ", secret.Printable(string(alike[0].Detail))))
	}
	return out.String()
}

func (p *Probe) clientTable(v View) string {
	if len(p.Clients) == 0 {
		return ""
	}
	var rows [][]string
	for _, c := range p.Clients {
		about := "not known when they are sent"
		switch c.Loading {
		case "upfront":
			about = "upfront, in every message"
		case "deferred":
			about = "deferred until a tool is needed"
		}
		if c.Uncounted > 0 {
			about += "; " + v.Yellow(tty.Count(c.Uncounted, "server")+" not counted")
		}
		rows = append(rows, []string{c.Client, strconv.Itoa(c.Tools), Thousands(c.Tokens), about})
	}
	return v.Table([]tty.Column{{Title: "CLIENT"}, {Title: "TOOLS", Right: true}, {Title: "TOKENS", Right: true}, {Title: "SCHEMAS", Min: 24}}, rows)
}

func (p *Probe) changes(v View, listed []ProbedServer) string {
	var out strings.Builder
	for _, s := range listed {
		if len(s.Changes) > 0 {
			out.WriteString(v.Wrap("", "  ", v.Bold(p.label(s))+" against its lock:"))
		}
		for _, change := range s.Changes {
			paint := v.Red
			if change.Kind == "added" {
				paint = v.Yellow
			}
			out.WriteString(v.Wrap("  "+paint(tty.Pad("tool-"+change.Kind, 12))+"  ", "    ", secret.Printable(string(cmp.Or(change.Tool, "(instructions)")))))
			for _, detail := range change.Details {
				out.WriteString(v.Wrap("    ", "      ", secret.Printable(detail)))
			}
		}
	}
	return out.String()
}

func (p *Probe) closing(v View) string {
	listed := len(p.withStatus(ProbeOK))
	parts := []string{tty.Count(listed, "server") + " listed"}
	for _, status := range []string{ProbeFailed, ProbeSkipped} {
		if n := len(p.withStatus(status)); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, status))
		}
	}
	text := v.Wrap("", "", v.Bold(strings.Join(parts, ", ")+" · "+Tally(p.Findings)))
	if listed > 0 {
		text += v.Wrap("", "", v.Dim("Tokens are counted with "+p.Tokenizer+"; other models count differently."))
	}
	if p.Summary != "" {
		text += v.Wrap("", "", secret.Printable(p.Summary))
	}
	return text
}

// Thousands writes a count with commas.
func Thousands(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return Thousands(n/1000) + fmt.Sprintf(",%03d", n%1000)
}
