package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Policy shows the layers, then each server with the lines that decide on it, the refused ones last.
func (v View) Policy(p *report.Policy) string {
	if len(p.Layers) == 0 {
		return "No policy is in force, so every server is permitted.\n" + v.Next("", "mcpvet policy show --policy FILE tries one")
	}
	alike := lists.GroupBy(p.Entries, func(e report.PolicyEntry) string { return fmt.Sprintf("%q %v", e.Name, e.Decisions) })
	slices.SortStableFunc(alike, func(a, b []report.PolicyEntry) int {
		return cmp.Or(strings.Compare(permission(a[0]), permission(b[0])), strings.Compare(a[0].Name, b[0].Name))
	})
	counts := tally(countBy(p.Entries, permission), "permitted", "refused")
	return paragraphs(join(p.Layers, "", v.policyLayer), join(alike, "", v.policyEntry), v.Bold(lists.JoinFilled(" · ", tty.Count(len(p.Layers), "layer"), counts))+"\n"+v.policyStep(p))
}

func (v View) policyStep(p *report.Policy) string {
	named := ""
	if i := slices.IndexFunc(p.Layers, func(l report.PolicyLayer) bool { return l.Layer == report.NamedLayer }); i >= 0 {
		named = v.policyFlag(p.Layers[i].File)
	}
	switch {
	case len(p.Entries) == 0:
		return v.Next("", "there is no entry to judge here; mcpvet merge REPORT…"+named+" judges other machines'")
	case slices.ContainsFunc(p.Entries, func(e report.PolicyEntry) bool { return !e.Permitted && e.Client != "" }):
		return v.Next("", "mcpvet scan"+named+" has the remedy for each that is refused and switched on")
	}
	return ""
}

// policyFlag is what another command needs to go by the same named policy.
func (v View) policyFlag(file string) string {
	// A shell expands no ~ between quotes.
	shown := v.Path(file)
	if rest := strings.TrimPrefix(shown, "~/"); launch.Join([]string{rest}) != rest {
		shown = launch.Join([]string{file})
	}
	return " --policy " + secret.Printable(shown)
}

func isOfNamedPolicy(f report.Finding) bool {
	return f.Policy != nil && f.Policy.Layer == report.NamedLayer
}

func permission(e report.PolicyEntry) string {
	if e.Permitted {
		return "permitted"
	}
	return "refused"
}

func (v View) policyLayer(l report.PolicyLayer) string {
	patterns := func(lists report.PolicyLists) []string {
		return slices.Concat(lists.Packages, lists.Hosts, lists.Commands)
	}
	listed := func(verb string, lists report.PolicyLists) string {
		if v.Verbose && len(patterns(lists)) > 0 {
			return verb + " " + strings.Join(patterns(lists), ", ")
		}
		return verb + " " + tty.Count(len(patterns(lists)), "pattern")
	}
	var parts []string
	if l.Allow != nil {
		parts = append(parts, listed("allows only", *l.Allow))
	}
	if len(patterns(l.Deny)) > 0 {
		parts = append(parts, listed("denies", l.Deny))
	}
	if len(l.Severities) > 0 {
		parts = append(parts, "rates "+tty.Count(len(l.Severities), "rule"))
	}
	if l.Ignores > 0 {
		parts = append(parts, "has "+tty.Count(l.Ignores, "ignore"))
	}
	if l.Budget != nil {
		parts = append(parts, "sets a budget of "+tty.Thousands(*l.Budget)+" tokens")
	}
	if l.Lock != "" {
		parts = append(parts, "holds tools to "+v.Path(string(l.Lock)))
	}
	if len(l.ProjectExceptions) > 0 {
		parts = append(parts, "lets projects make exceptions to "+strings.Join(l.ProjectExceptions, ", "))
	}
	return v.Wrap(v.Bold(tty.Pad(l.Layer, len("machine")))+"  ", "  ", v.Where(l.File, 0)) + v.detail(cmp.Or(strings.Join(parts, "; "), "is empty"))
}

func (v View) policyEntry(copies []report.PolicyEntry) string {
	e, paint := copies[0], v.Red
	if e.Permitted {
		paint = v.Green
	}
	clients := strings.Join(lists.SortedSet(each(copies, func(e report.PolicyEntry) string { return string(e.Client) })), " ")
	text := v.Wrap(paint(permission(e))+"  ", "  ", lists.JoinFilled("  ", v.Bold(secret.Printable(e.Name)), clients))
	if len(e.Decisions) == 0 {
		return text + v.detail("no line bears on it")
	}
	for _, d := range e.Decisions {
		line := lists.JoinFilled(": ", v.Where(d.File, d.Line), d.Message, d.Reason)
		if d.Contact != "" && d.Effect == report.Refuses {
			line += "; ask " + d.Contact
		}
		text += v.detail(line)
	}
	return text
}
