package rule

import "github.com/mcpvet/mcpvet/internal/output/report"

// Manual describes the rule with that id, or all of them for "".
func Manual(header report.Header, id string) *report.Rules {
	rules := &report.Rules{Header: header}
	for _, group := range Groups() {
		for _, r := range group.Rules {
			if id == "" || id == r.ID {
				rules.Rules = append(rules.Rules, report.Rule{
					ID: r.ID, Group: group.Name, Severity: r.Severity,
					Summary: r.Summary, Fires: r.Fires, Quiet: r.Quiet, Why: r.Why, Advice: r.Advice,
				})
			}
		}
	}
	return rules
}
