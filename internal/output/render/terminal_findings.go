package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// blockLines is how many findings of one block are shown without --verbose.
const blockLines = 5

// Findings shows sorted findings. Those of one kind with one remedy form one block.
func (v View) Findings(findings []report.Finding) string {
	var blocks []string
	for _, kind := range runs(findings, func(a, b report.Finding) bool { return a.Rule == b.Rule && a.Severity == b.Severity }) {
		if r := rule.ByID(kind[0].Rule); r != nil && r.SharedRemedy != "" && len(kind) > 1 {
			blocks = append(blocks, v.block(kind, r.SharedRemedy))
			continue
		}
		sameRemedy := func(a, b report.Finding) bool { return a.Remedy == b.Remedy && len(a.Related)+len(b.Related) == 0 }
		for _, same := range runs(kind, sameRemedy) {
			blocks = append(blocks, v.block(same, same[0].Remedy))
		}
	}
	return strings.Join(blocks, "\n")
}

func (v View) block(findings []report.Finding, remedy string) string {
	first := findings[0]
	single := !slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Server != first.Server })
	subject := secret.Printable(string(first.Server))
	if !single {
		subject = tty.Count(len(findings), "finding")
	}
	var out strings.Builder
	out.WriteString(v.Wrap("", "  ", v.Severity(first.Severity)+"  "+v.Bold(first.Rule)+"  "+subject))
	shown := findings
	// What would fail the scan is never cut short.
	if !v.Verbose && len(findings) > blockLines+1 && first.Severity < report.High {
		shown = findings[:blockLines]
	}
	for _, f := range shown {
		if len(f.Related) > 0 && f.Related[0].Runs != "" {
			out.WriteString(v.detail(f.Message) + v.copies(f))
			continue
		}
		text := secret.Printable(f.Message)
		if !single && f.Server != "" {
			text = secret.Printable(string(f.Server)) + ": " + text
		}
		if f.File != "" {
			text = v.Where(string(f.File), f.Line) + "  " + text
		}
		out.WriteString(v.Wrap("  ", "    ", text))
	}
	if more := len(findings) - len(shown); more > 0 {
		out.WriteString(v.Dim(fmt.Sprintf("  and %d more; --verbose lists them", more)) + "\n")
	}
	return out.String() + v.Next("  ", remedy) + v.acceptance(first)
}

// acceptance is to be pasted into a policy, so its lines are not wrapped.
func (v View) acceptance(f report.Finding) string {
	return join(slices.Collect(strings.Lines(f.Accept)), "", func(line string) string {
		return "    " + v.Dim(secret.Printable(strings.TrimSpace(line))) + "\n"
	})
}

// variants groups the copies of a drifted server that run the same.
func variants(f report.Finding) [][]report.Related {
	return runs(f.Related, func(a, b report.Related) bool { return a.Runs == b.Runs && a.Note == b.Note })
}

// copies shows each variant of a drifted server with the clients that have it, and where the odd ones are.
func (v View) copies(f report.Finding) string {
	const shortLabel = 24
	width := widest(f.Related, func(r report.Related) string { return secret.Printable(string(r.Runs)) })
	renamed := slices.ContainsFunc(f.Related, func(r report.Related) bool { return r.Server != string(f.Server) })
	var out strings.Builder
	for _, variant := range variants(f) {
		var holders []string
		for i, related := range variant {
			if i > blockLines*2 && !v.Verbose {
				holders = append(holders, fmt.Sprintf("and %d more", len(variant)-i))
				break
			}
			holder := related.Client
			if renamed {
				holder += " (" + secret.Printable(related.Server) + ")"
			}
			if related.Note != "" {
				holder += "  " + v.Where(related.File, related.Line)
			}
			holders = append(holders, holder)
		}
		label, text := secret.Printable(string(variant[0].Runs)), strings.Join(holders, ", ")
		if note := variant[0].Note; note != "" {
			text += "  " + v.Yellow("("+string(note)+")")
		}
		if width <= shortLabel {
			out.WriteString(v.Wrap("  "+tty.Pad(label, width)+"  ", strings.Repeat(" ", width+4), text))
		} else {
			out.WriteString(v.Wrap("  ", "      ", label) + v.Wrap("    ", "    ", text))
		}
	}
	return out.String()
}
