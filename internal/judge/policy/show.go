package policy

import (
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Describe gives the layer's row in a report.
func (p *Policy) Describe() report.PolicyLayer {
	layer := report.PolicyLayer{
		Layer: p.Origin.String(), File: p.File, Deny: p.deny.describe(), Severities: map[string]report.Severity{},
		Ignores: len(p.ignores), Budget: report.Known(p.budget), Lock: report.Optional(p.lock), ProjectExceptions: []string{},
	}
	if p.allow != nil {
		layer.Allow = new(p.allow.describe())
	}
	if p.Origin == Named {
		layer.ProjectExceptions = report.List(p.projectExceptions)
	}
	for id, rated := range p.severity {
		layer.Severities[id] = rated.Severity
	}
	return layer
}

func (l *lists) describe() report.PolicyLists {
	row := report.PolicyLists{Packages: []string{}, Hosts: []string{}, Commands: []string{}}
	for _, pattern := range l.packages {
		row.Packages = append(row.Packages, secret.Mask(pattern.text))
	}
	for _, pattern := range l.hosts {
		row.Hosts = append(row.Hosts, secret.Mask(pattern.text))
	}
	for _, pattern := range l.commands {
		row.Commands = append(row.Commands, secret.Mask(pattern.text))
	}
	return row
}

// Allowances lists the lines that allow a part of the server. Their messages are still to be masked.
func (l Layers) Allowances(s Subject) []report.PolicyDecision {
	var decisions []report.PolicyDecision
	for _, p := range l {
		for _, r := range p.rulings(s) {
			if !r.refuses {
				decisions = append(decisions, report.PolicyDecision{PolicyLine: *p.at(r.source), Effect: report.Allows, Message: r.message})
			}
		}
	}
	return decisions
}
