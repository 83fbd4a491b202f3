package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/feature/verify"
)

// Verification is what verify found.
type Verification struct {
	Header
	// Offline says that only stored data was used, and Audited that OSV was among the sources.
	Offline bool           `json:"offline"`
	Audited bool           `json:"audited"`
	Results []VerifyResult `json:"results"`
}

// VerifyResult is one target, with the status of its worst check.
type VerifyResult struct {
	Target string `json:"target"`
	Status string `json:"status"`
	// Resolved is the target at the exact version or digest that was checked.
	Resolved  Optional `json:"resolved"`
	Integrity Optional `json:"integrity"`
	// ClearedBy is the lowest version that clears the advisories found.
	ClearedBy Optional      `json:"cleared_by"`
	UsedBy    []string      `json:"used_by"`
	Checks    []VerifyCheck `json:"checks"`
}

// VerifyCheck is one thing that was looked at. Severity and URL belong to an advisory.
type VerifyCheck struct {
	Check    string   `json:"check"`
	Status   string   `json:"status"`
	Detail   string   `json:"detail"`
	Severity Optional `json:"severity"`
	URL      Optional `json:"url"`
}

// BuildVerification describes a verifier's results, sorted by target.
func BuildVerification(header Header, v verify.Verifier, results []verify.Result) *Verification {
	document := &Verification{Header: header, Offline: v.Offline, Audited: !v.Offline && !v.NoAudit, Results: []VerifyResult{}}
	for _, r := range results {
		row := VerifyResult{
			Target: r.Label, Status: r.Status().String(), UsedBy: List(r.UsedBy), Checks: []VerifyCheck{},
			Resolved: Optional(r.Resolved.String()), Integrity: Optional(r.Integrity), ClearedBy: Optional(r.Clears),
		}
		for _, c := range r.Checks {
			row.Checks = append(row.Checks, VerifyCheck{c.Name, c.Status.String(), c.Detail, Optional(c.Severity), Optional(c.URL)})
		}
		document.Results = append(document.Results, row)
	}
	slices.SortStableFunc(document.Results, func(a, b VerifyResult) int { return strings.Compare(a.Target, b.Target) })
	return document
}

// Terminal shows the targets worst first, each with the checks that did not pass.
func (d *Verification) Terminal(v View) string {
	if len(d.Results) == 0 {
		return "Your clients launch no servers here.\n" + v.Next("", "name one, as in mcpvet verify npm:PKG, or pass --all for the catalog")
	}
	width := 0
	for _, r := range d.Results {
		width = max(width, len(r.Status))
	}
	var out strings.Builder
	var tally []string
	for status := verify.Fail; status >= verify.OK; status-- {
		count := 0
		for _, r := range d.Results {
			if r.Status == status.String() {
				count++
				out.WriteString(r.terminal(v, width))
			}
		}
		if count > 0 {
			tally = append(tally, fmt.Sprintf("%d %s", count, status))
		}
	}
	out.WriteString("\n" + v.Wrap("", "", v.Bold(tty.Count(len(d.Results), "target")+": "+strings.Join(tally, ", "))))
	switch {
	case d.Offline:
		out.WriteString("offline: stored hashes and embedded advisories only; nothing was downloaded\n")
	case !d.Audited:
		out.WriteString("OSV was not asked: only the embedded advisories count\n")
	}
	return out.String()
}

func (r VerifyResult) terminal(v View, width int) string {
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
	out.WriteString(v.Wrap(tty.Pad(v.verifyStatus(r.Status), width)+"  ", hanging(indent, title), title))
	if len(r.UsedBy) > 0 {
		out.WriteString(v.Wrap(indent, indent, v.Dim("used by "+secret.Printable(strings.Join(r.UsedBy, ", ")))))
	}
	for _, c := range r.Checks {
		switch {
		case c.Check == "remedy":
			out.WriteString(v.Next(indent, c.Detail))
		case c.Status != verify.OK.String() || v.Verbose:
			text := strings.TrimSpace(c.Check + ": " + c.Detail + " " + string(c.URL))
			if c.Status != r.Status {
				text = v.verifyStatus(c.Status) + " " + text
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

func (v View) verifyStatus(status string) string {
	switch status {
	case verify.Fail.String(), verify.CVE.String():
		return v.Red(status)
	case verify.Unverified.String(), verify.Warn.String(), verify.Hook.String():
		return v.Yellow(status)
	case verify.OK.String():
		return v.Green(status)
	}
	return v.Dim(status)
}
