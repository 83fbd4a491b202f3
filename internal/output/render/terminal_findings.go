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

// blockLines is how many items of a long list are shown without --verbose.
const blockLines = 5

// Findings shows sorted findings in full, one block a problem.
func (v View) Findings(findings []report.Finding) string {
	return join(problemsOf(findings), "\n", v.block)
}

func (v View) title(p problem, subject string) string {
	return lists.JoinFilled("  ", v.Severity(p.severity()), v.Bold(p[0].Rule), subject)
}

// block shows all of a problem: each place, and each client's own remedy.
func (v View) block(p problem) string {
	servers := p.servers()
	subject := strings.Join(servers, "")
	if len(servers) > 1 {
		subject = tty.Count(len(servers), "server")
	}
	var out strings.Builder
	out.WriteString(v.Wrap("", "  ", v.title(p, cmp.Or(p.secrets(), subject))))
	shown := p
	// What could fail a scan is never cut short.
	if !v.Verbose && len(p) > blockLines+1 && p.severity() < report.Medium {
		shown = p[:blockLines]
	}
	named := len(servers) > 1 || p.secrets() != ""
	cures := lists.GroupBy(shown, p.remedyOf)
	for i, cured := range cures {
		for _, alike := range lists.GroupBy(cured, func(f report.Finding) [2]string { return [2]string{string(f.Server), f.Message} }) {
			out.WriteString(v.occurrence(alike, named))
		}
		if more := len(p) - len(shown); more > 0 && i == len(cures)-1 {
			out.WriteString(v.Dim(fmt.Sprintf("  and %d more; --verbose lists them", more)) + "\n")
		}
		out.WriteString(v.Next("  ", p.remedyOf(cured[0])) + v.acceptance(cured[0]))
	}
	return out.String()
}

// occurrence shows the findings of one server that say the same.
func (v View) occurrence(alike problem, named bool) string {
	f := alike[0]
	if isDrift(f) {
		return v.detail(f.Message) + join(alike, "", v.copies)
	}
	text := secret.Printable(f.Message)
	if named && f.Server != "" {
		text = secret.Printable(string(f.Server)) + ": " + text
	}
	return v.Wrap("  ", "    ", lists.JoinFilled("  ", strings.Join(v.places(alike), ", "), text))
}

// places lists where a problem is, each place once.
func (v View) places(p problem) []string {
	placed := slices.DeleteFunc(slices.Clone(p), func(f report.Finding) bool { return f.File == "" })
	places := each(placed, func(f report.Finding) string { return v.Where(string(f.File), f.Line) })
	return each(lists.GroupBy(places, func(place string) string { return place }), func(same []string) string { return same[0] })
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
