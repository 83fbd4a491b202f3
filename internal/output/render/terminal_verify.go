package render

import (
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Verification shows the targets worst first, each with the checks that did not pass.
func (v View) Verification(d *report.Verification) string {
	if len(d.Results) == 0 {
		return "Your clients launch no servers here.\n" +
			v.Next("", "name one, as in mcpvet verify npm:PKG, or pass --all for the catalog")
	}
	statusOf := func(r report.VerifyResult) string { return r.Status }
	width := widest(d.Results, statusOf)
	counts := tally(countBy(d.Results, statusOf), report.VerifyStatuses()...)
	out := join(d.WorstFirst(), "", func(r report.VerifyResult) string { return v.verified(r, width) })
	out += "\n" + v.Wrap("", "", v.Bold(tty.Count(len(d.Results), "target")+": "+counts))
	switch {
	case d.Offline:
		out += "offline: stored hashes and advisories only; nothing was downloaded\n"
	case !d.Audited:
		out += "OSV was not asked: only the built-in and stored advisories count\n"
	}
	return out
}

func (v View) verified(r report.VerifyResult, width int) string {
	indent := strings.Repeat(" ", width+2)
	title := v.Bold(r.Target)
	// A digest is long, and the checks show it.
	if resolved, _, _ := strings.Cut(string(r.Resolved), "@sha256:"); !strings.HasPrefix(r.Target, resolved) {
		if version, extends := strings.CutPrefix(resolved, r.Target+"@"); extends {
			resolved = version
		}
		title += "  " + resolved
	}
	var out strings.Builder
	title = strings.Replace(title, "@sha256:", " @sha256:", 1)
	out.WriteString(v.Wrap(tty.Pad(v.status(r.Status), width)+"  ", hanging(indent, title), title))
	if len(r.UsedBy) > 0 {
		out.WriteString(v.Wrap(indent, indent, v.Dim("used by "+secret.Printable(strings.Join(r.UsedBy, ", ")))))
	}
	for _, c := range r.Checks {
		switch {
		case c.Check == "remedy":
			out.WriteString(v.Next(indent, c.Detail))
		case c.Status != report.VerifyOK || v.Verbose:
			text := strings.TrimSpace(c.Check + ": " + c.Detail + " " + string(c.URL))
			if c.Status != r.Status {
				text = v.status(c.Status) + " " + text
			}
			out.WriteString(v.Wrap(indent, hanging(indent+"  ", text), text))
		}
	}
	return out.String()
}

// hanging leaves room in 80 columns for a whole digest, which people copy.
func hanging(indent, text string) string {
	if strings.Contains(text, "sha256:") {
		return indent[:min(len(indent), 8)]
	}
	return indent
}
