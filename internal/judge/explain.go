package judge

import (
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Explain lists the layers, and says which of their lines decide on the named entries and targets, or on every entry.
func (j Judge) Explain(header report.Header, inv *inventory.Inventory, names []string) (*report.Policy, error) {
	document := &report.Policy{Header: header, Layers: []report.PolicyLayer{}, Entries: []report.PolicyEntry{}}
	for _, p := range j.Policy {
		document.Layers = append(document.Layers, p.Describe())
	}
	add := func(servers []*inventory.Server) {
		for _, s := range servers {
			document.Entries = append(document.Entries, j.explainEntry(s))
		}
	}
	if len(names) == 0 {
		add(inv.Servers)
	}
	for _, name := range names {
		if named := inv.Named(name); len(named) > 0 {
			add(named)
			continue
		}
		t, err := target.Parse(name)
		if err != nil || t.Kind == target.Catalog {
			return nil, host.Mistakef("no server is called %q; name an entry, npm:PKG, pypi:PKG, oci:IMAGE or a URL", secret.Mask(name))
		}
		entry, subject := report.PolicyEntry{Name: secret.Mask(t.String())}, policy.OfTarget(t, nil)
		j.explain(&entry, j.targetViolations(entry.Name, subject), j.Policy.Allowances(subject), secret.Mask)
		document.Entries = append(document.Entries, entry)
	}
	return document, nil
}

// explainEntry judges an entry as if it were switched on.
func (j Judge) explainEntry(s *inventory.Server) report.PolicyEntry {
	entry := report.PolicyEntry{Name: s.Label(), Client: report.Optional(s.Client.ID), File: report.Optional(s.File.File), Line: report.Place(s.Pos.Line)}
	violations := j.violations(s, true)
	for i := range violations {
		violations[i].Severity = rule.PolicyViolation.Severity
	}
	loaded := s.Merged()
	j.explain(&entry, violations, j.Policy.Allowances(j.subjectOf(loaded)), loaded.Mask, s.File)
	return entry
}

func (j Judge) explain(entry *report.PolicyEntry, violations []rule.Finding, allowances []report.PolicyDecision, mask func(string) string, files ...*inventory.File) {
	entry.Permitted, entry.Decisions = true, []report.PolicyDecision{}
	places := j.placesOf(files)
	for i, row := range Rows(j.Machine, violations) {
		entry.Decisions = append(entry.Decisions, report.PolicyDecision{PolicyLine: *row.Policy, Effect: report.Refuses, Message: policy.Unsigned(row.Message)})
		ruled := j.Policy.Decide(row, func(p *policy.Policy) policy.Where { return places.locate(p, violations[i]) }, j.Machine.Now())
		message := "an ignore makes an exception to that"
		switch {
		case ruled.HiddenFor != "":
		case ruled.Severity < rule.High:
			message = "that is rated " + ruled.Severity.String() + ", and so refuses nothing"
		default:
			entry.Permitted = false
			continue
		}
		entry.Decisions = append(entry.Decisions, report.PolicyDecision{PolicyLine: *ruled.SoftenedAt, Effect: report.Excepts, Message: message})
	}
	for _, allowance := range allowances {
		allowance.Message = mask(allowance.Message)
		entry.Decisions = append(entry.Decisions, allowance)
	}
}
