package smoke

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
)

func (o Outcome) listed() bool { return o.Skipped == "" && o.Failure == nil }

// descriptions is what the server tells a model, masked and in full: a cut would hide the end from whoever approves it.
func (o Outcome) descriptions() []report.ToolDescription {
	var all []report.ToolDescription
	for _, listing := range []tooldef.Listing{o.Listing, lock.OnlyCapable(o.Result)} {
		listing = listing.Masked(o.Mask)
		if listing.Instructions != "" {
			all = append(all, report.ToolDescription{Description: listing.Instructions})
		}
		for _, tool := range listing.Tools {
			tree := tool.Tree()
			described := report.ToolDescription{Tool: report.Optional(o.Mask(tool.Name)), Description: textAt(tree, "description")}
			schema, _ := tree["inputSchema"].(map[string]any)
			properties, _ := schema["properties"].(map[string]any)
			for name, property := range properties {
				fields, _ := property.(map[string]any)
				described.Parameters = append(described.Parameters, report.ParameterDescription{Name: name, Description: textAt(fields, "description")})
			}
			slices.SortFunc(described.Parameters, func(a, b report.ParameterDescription) int { return cmp.Compare(a.Name, b.Name) })
			all = append(all, described)
		}
	}
	return all
}

func textAt(fields map[string]any, key string) string {
	text, _ := fields[key].(string)
	return text
}

// launchLine is the masked command line or address, with the version that was tried.
func (o Outcome) launchLine() string {
	t := o.Subject.Target
	if t.IsPackage() {
		t.Version = cmp.Or(o.Version, t.Version)
	}
	words := t.Command(nil, o.Subject.Args)
	if words == nil {
		words = o.Subject.words
	}
	if words == nil {
		return o.Mask(t.Name)
	}
	return o.Mask(launch.Join(secret.MaskArgs(words)))
}

// approve writes the lock, without the servers that have a critical or high finding. A baseline clears none of those.
func (r Request) approve(survey *configured.Survey, outcomes []Outcome) error {
	j, document := r.Judge, survey.Report
	j.Baseline = nil
	findings := j.Decide(slices.Clone(survey.Findings)).Findings
	var trials []lock.Record
	var held []string
	for i, o := range outcomes {
		switch {
		case !o.listed():
		case slices.ContainsFunc(findings, func(f rule.Finding) bool { return f.Name == o.Subject.Name && f.Severity >= rule.High }):
			document.Servers[i].Unapproved, held = true, append(held, o.Subject.Name)
		default:
			trials = append(trials, lock.Trial(o.Subject.Name, o.launchLine(), o.Result))
		}
	}
	document.Summary = "Nothing was locked."
	if len(trials) > 0 {
		path := j.Machine.Abs(r.Lock)
		if err := lock.Publish(path, trials); err != nil {
			return fmt.Errorf("cannot write the lock: %w", err)
		}
		document.Summary = "Locked " + tty.Count(len(trials), "server") + " in " + j.Machine.Display(path) + "."
		document.Step = "to hold everyone to it, name it in a policy: [lock] file = \"…\""
	}
	if len(held) > 0 {
		document.Summary += " Not approved: " + strings.Join(held, ", ") + "."
		document.Step = "read the findings above; to approve a server all the same, ignore them in the policy that --policy names"
	}
	return nil
}
