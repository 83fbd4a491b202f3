package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Probe shows what the servers cost, heaviest first, then each client's total, and last what is wrong.
func (v View) Probe(p *report.Probe) string {
	listed := distinctServers(p, report.ProbeOK)
	slices.SortStableFunc(listed, func(a, b report.ProbedServer) int { return cmp.Compare(*b.Tokens, *a.Tokens) })
	counting := ""
	if len(listed) > 0 {
		counting = v.Wrap("", "", v.Dim("Tokens are counted with "+p.Tokenizer+"; other models count differently."))
	}
	return paragraphs(v.costTable(listed), v.notes(listed), v.clientTable(p)+counting, v.troubles(p), v.ProbeClosing(p))
}

// costTable has a row for each server, and under it one for each copy that offers other tools.
func (v View) costTable(listed []report.ProbedServer) string {
	last := "CLIENTS"
	var rows [][]string
	for _, copies := range lists.GroupBy(listed, probedName) {
		name := secret.Printable(copies[0].Name)
		for _, s := range copies {
			about := strings.Join(s.Clients, " ")
			if about == "" {
				last, about = "RAN IN", string(cmp.Or(s.Sandbox, "remote"))
			}
			rows = append(rows, []string{name, strconv.Itoa(*s.Tools), tty.Thousands(*s.Tokens), fmt.Sprintf("%.1f s", float64(*s.LatencyMS)/1000), about})
			name = v.Yellow("  ≠") + " other tools"
		}
	}
	return v.tableIfAny([]tty.Column{
		{Title: "SERVER", Min: 18}, {Title: "TOOLS", Right: true}, {Title: "TOKENS", Right: true},
		{Title: "TIME", Right: true}, {Title: last, Min: 24},
	}, rows)
}

func (v View) clientTable(p *report.Probe) string {
	loading := map[string]string{"upfront": "upfront, in every message", "deferred": "deferred until a tool is needed", "mixed": "some upfront, the rest deferred"}
	var rows [][]string
	for _, c := range p.Clients {
		about := cmp.Or(loading[c.Loading], "not known when they are sent")
		if c.Uncounted > 0 {
			about += "; " + v.Yellow(tty.Count(c.Uncounted, "server")+" not counted")
		}
		if c.Waiting > 0 {
			about += "; " + v.Yellow("without "+tty.Count(c.Waiting, "server")+" awaiting your trust")
		}
		rows = append(rows, []string{c.Client, strconv.Itoa(c.Tools), tty.Thousands(c.Tokens), about})
	}
	return v.tableIfAny([]tty.Column{{Title: "CLIENT"}, {Title: "TOOLS", Right: true}, {Title: "TOKENS", Right: true}, {Title: "SCHEMAS", Min: 24}}, rows)
}
