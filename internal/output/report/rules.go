package report

import (
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
)

// Rules is the manual of the rules, as JSON.
type Rules struct {
	Header
	Rules []Rule `json:"rules"`
}

// Rule is one rule's page.
type Rule struct {
	ID       string        `json:"id"`
	Group    string        `json:"group"`
	Severity rule.Severity `json:"severity"`
	Summary  string        `json:"summary"`
	Fires    string        `json:"fires_on"`
	Quiet    string        `json:"quiet_on"`
	Why      string        `json:"why"`
	Advice   string        `json:"remedy"`
}

// BuildRules describes the rule with that id, or all of them for "".
func BuildRules(header Header, id string) *Rules {
	rules := &Rules{Header: header}
	for _, group := range rule.Groups() {
		for _, r := range group.Rules {
			if id == "" || id == r.ID {
				rules.Rules = append(rules.Rules, Rule{r.ID, group.Name, r.Severity, r.Summary, r.Fires, r.Quiet, r.Why, r.Advice})
			}
		}
	}
	return rules
}

// Terminal lists the rules by group, or explains the only one.
func (r *Rules) Terminal(v View) string {
	if len(r.Rules) == 1 {
		return r.Rules[0].explain(v)
	}
	width := 0
	for _, listed := range r.Rules {
		width = max(width, len(listed.ID))
	}
	var out strings.Builder
	for _, group := range runs(r.Rules, func(a, b Rule) bool { return a.Group == b.Group }) {
		out.WriteString(v.Bold(group[0].Group) + "\n")
		for _, listed := range group {
			lead := "  " + tty.Pad(listed.ID, width) + " " + tty.Pad(v.Severity(listed.Severity), len("critical")) + " "
			out.WriteString(v.Wrap(lead, strings.Repeat(" ", tty.Width(lead)), listed.Summary))
		}
		out.WriteString("\n")
	}
	return out.String() + v.Next("", "mcpvet rules ID explains one")
}

func (r Rule) explain(v View) string {
	plain := func(text string) string { return strings.ReplaceAll(text, "`", "") }
	return v.Wrap("", "  ", v.Severity(r.Severity)+"  "+v.Bold(r.ID)+"  "+r.Summary) + "\n" +
		v.Table([]tty.Column{{}, {Min: 20}}, [][]string{
			{v.Dim("Fires on"), plain(r.Fires)}, {v.Dim("Quiet on"), plain(r.Quiet)}, {v.Dim("Why"), plain(r.Why)}, {v.Dim("Remedy"), plain(r.Advice)},
		})
}
