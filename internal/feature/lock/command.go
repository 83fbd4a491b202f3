package lock

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
)

// Run probes the servers and approves their tools, or with check only compares them with the locks.
// It fails where a server could not be reached, and a check also on any difference that stays in sight.
func Run(ctx context.Context, request configured.Request, check bool) (document *report.Probe, failed bool, err error) {
	survey, err := request.Run(ctx)
	if err != nil {
		return nil, false, err
	}
	inv := request.Inventory
	unreadable := slices.ContainsFunc(rule.Unreadable(inv), func(f rule.Finding) bool { return f.Severity > rule.Info })
	sawAll := len(request.Names) == 0 && !inv.Filtered && !unreadable
	review, err := Compare(inv.Machine, survey.Outcomes, Reach{User: sawAll && inv.Live, Project: sawAll, TrustProject: request.TrustProject})
	if err != nil {
		return nil, false, err
	}
	if review.Unread != nil {
		survey.Notes = append(survey.Notes, "the project's lock was not read: "+review.Unread.Error())
	}
	unreached := 0
	for _, o := range survey.Outcomes {
		// A server that is left out for a fault, or as a checkout's, is missed only if it is named or locked.
		isAskedFor := len(request.Names) > 0 || check && review.Standings[o].Locked
		missed := !o.Listed() && !o.Idle
		if o.Broken || o.Skipped == configured.Untrusted {
			missed = isAskedFor
		}
		if missed {
			unreached++
		}
	}
	changes := review.noteChanges(survey)
	if !check {
		document = survey.Judged(request.Judge, inv.Files...)
		document.Summary, err = review.approve(ctx, unreached)
		return document, unreached > 0, err
	}
	survey.Findings = slices.Concat(survey.Findings, changes, review.membership(survey.Outcomes))
	document = survey.Judged(request.Judge, inv.Files...)
	differences := len(slices.DeleteFunc(slices.Clone(document.Findings), func(f report.Finding) bool { return !rule.ByID(f.Rule).Is(rule.Locked) }))
	document.Summary = checkSummary(differences, unreached, slices.ContainsFunc(survey.Outcomes, (*configured.Outcome).Listed))
	return document, unreached+differences > 0 || unreadable || review.Unread != nil, nil
}

// NoteChanges adds the differences from the locks to a survey that is about something else.
func NoteChanges(m host.Machine, survey *configured.Survey) {
	review, err := Compare(m, survey.Outcomes, Reach{})
	if err != nil {
		survey.Notes = append(survey.Notes, "tools were not compared with the lock: "+err.Error())
		return
	}
	survey.Findings = append(survey.Findings, review.noteChanges(survey)...)
}

// noteChanges puts the differences into the rows, and gives their findings.
func (r *Review) noteChanges(survey *configured.Survey) []rule.Finding {
	rules := map[string]*rule.Rule{added: &rule.ToolAdded, removed: &rule.ToolRemoved, changed: &rule.ToolChanged}
	var findings []rule.Finding
	for i, o := range survey.Outcomes {
		row := &survey.Report.Servers[i]
		for _, change := range r.Standings[o].Changes {
			row.Changes = append(row.Changes, change)
			message := strings.Join(change.Details, "; ")
			if change.Tool != "" {
				message = strings.TrimSuffix(fmt.Sprintf("%s was %s: %s", change.Tool, change.Kind, message), ": ")
			}
			findings = append(findings, o.Probed().Differs(rules[change.Kind], string(change.Tool), message))
		}
	}
	return findings
}

// membership reports whole servers that the lock lacks, or that only the lock has.
func (r *Review) membership(outcomes []*configured.Outcome) []rule.Finding {
	var findings []rule.Finding
	for _, o := range outcomes {
		if o.Listed() && r.Standings[o].Unlocked {
			findings = append(findings, o.Probed().Differs(&rule.ToolAdded, "", "it is not locked yet, and offers "+tty.Count(len(o.Tools), "tool")))
		}
	}
	for _, gone := range r.Gone {
		finding := rule.Probed{Name: gone.Name}.Differs(&rule.ToolRemoved, "", "it is locked, and no longer configured")
		finding.File = gone.Path
		findings = append(findings, finding)
	}
	return findings
}

func checkSummary(differences, unreached int, compared bool) string {
	var sentences []string
	if differences > 0 {
		sentences = append(sentences, tty.Count(differences, "difference")+" from the lock; to approve, run mcpvet lock.")
	}
	if unreached > 0 {
		sentences = append(sentences, tty.Count(unreached, "server")+" could not be checked.")
	}
	switch {
	case len(sentences) > 0:
		return strings.Join(sentences, " ")
	case compared:
		return "No difference from the lock."
	}
	return "No server was compared with the lock."
}

func (r *Review) approve(ctx context.Context, unreached int) (summary string, err error) {
	paths, err := r.write(ctx)
	if err != nil {
		return "", fmt.Errorf("cannot write the lock: %w", err)
	}
	summary = "Nothing was locked."
	if len(paths) > 0 {
		summary = "Locked in " + strings.Join(paths, " and ") + "."
	}
	if unreached > 0 {
		summary += " Left as before: " + tty.Count(unreached, "server") + " that gave no list."
	}
	return summary, nil
}
