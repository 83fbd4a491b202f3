package policy

import (
	"time"

	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Outcome is what all the layers make of a finding.
type Outcome struct {
	Severity rule.Severity
	// HiddenFor is the reason of the ignore that hides the finding.
	HiddenFor string
	// SoftenedAt is the line of that ignore, or else of the severity that lowers it, or nil.
	SoftenedAt *report.PolicyLine
	// Held is set where a machine's policy has raised the finding or rates its rule. Only that policy can soften it.
	Held bool
	// Notes say why parts of the policies that fit the finding had no effect.
	Notes []string
}

// Decide applies each layer's severities and ignores. locate says where the finding lies, as that layer sees it.
func (l Layers) Decide(f report.Finding, locate func(*Policy) Where, now time.Time) Outcome {
	// In a merged report, the policy that raised it may be another machine's.
	o := Outcome{Severity: f.Severity, Held: f.Policy != nil && f.Policy.Layer == report.MachineLayer}
	var strictest *Policy
	var held Decision
	for _, p := range l {
		if !p.holds(f) {
			continue
		}
		d := p.Decide(f, locate(p), now)
		o.Notes = append(o.Notes, d.Note)
		if strictest == nil || d.weight() > held.weight() {
			strictest, held = p, d
		}
	}
	if strictest != nil {
		o.Held = true
		o.take(strictest, held)
	}
	for _, p := range l {
		if p.holds(f) {
			continue
		}
		where := locate(p)
		where.held, f.Severity = o.Held, o.Severity
		d := p.Decide(f, where, now)
		o.Notes = append(o.Notes, d.Note)
		o.take(p, d)
	}
	return o
}

func (p *Policy) holds(f report.Finding) bool {
	return p.Origin == Machine && (p.raised(f) || f.Policy == nil && p.severity[f.Rule].Severity != 0)
}

func (d Decision) weight() rule.Severity {
	if d.HiddenFor != "" {
		return 0
	}
	return d.Severity
}

func (o *Outcome) take(p *Policy, d Decision) {
	switch {
	case d.HiddenFor != "":
		o.HiddenFor, o.SoftenedAt = d.HiddenFor, p.at(source{line: d.line, reason: d.HiddenFor})
	case d.Severity < o.Severity && o.HiddenFor == "":
		o.SoftenedAt = p.at(source{line: d.line})
	}
	o.Severity = d.Severity
}
