package lock

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
)

// Inspection is a run's servers beside the locks, ready to be checked or approved.
type Inspection struct {
	request configured.Request
	survey  *configured.Survey
	review  *Review
	// changes are the findings on the differences, which only a check reports.
	changes []rule.Finding
	// byTeam holds the servers that a policy's lock records.
	byTeam map[*configured.Outcome]bool
	// unreadable is set where a config may hold servers that the run does not know.
	unreadable bool
	// suspicions say why Propose leaves a server Unapproved.
	suspicions map[*configured.Outcome][]string
}

// Inspect probes the servers and compares them with the locks. It writes no lock.
func Inspect(ctx context.Context, request configured.Request) (*Inspection, error) {
	request.Capable = true
	survey, err := request.Run(ctx)
	if err != nil {
		return nil, err
	}
	inv := request.Inventory
	unreadable := !rule.AllReadable(inv)
	sawAll := len(request.Names) == 0 && !inv.Filtered && !unreadable
	review, err := Compare(inv.Machine, survey.Outcomes, Reach{User: sawAll && inv.Live, Project: sawAll, TrustProject: request.TrustProject})
	if err != nil {
		return nil, err
	}
	if review.Unread != nil {
		survey.Notes = append(survey.Notes, "the project's lock was not read: "+review.Unread.Error())
	}
	for i, o := range survey.Outcomes {
		survey.Report.Servers[i].Unchecked = o.ClientOnly()
	}
	against, byTeam, err := holdToTeams(request.Judge, survey.Outcomes)
	if err != nil {
		return nil, err
	}
	survey.Findings = append(survey.Findings, against...)
	changes := review.noteChanges(survey)
	return &Inspection{request: request, survey: survey, review: review, changes: changes, byTeam: byTeam, unreadable: unreadable}, nil
}

// Check fails on any difference that stays in sight, and where a server could not be reached.
func (in *Inspection) Check() (document *report.Probe, failed bool) {
	survey := in.survey
	survey.Findings = slices.Concat(survey.Findings, in.changes, in.membership(), in.capableFindings(false))
	document = survey.Judged(in.request.Judge, in.request.Inventory.Files...)
	differences := len(slices.DeleteFunc(slices.Clone(document.Findings), func(f report.Finding) bool { return !rule.ByID(f.Rule).Is(rule.Locked) }))
	unreached := in.unreached(true)
	document.Summary = checkSummary(differences, unreached, slices.ContainsFunc(survey.Outcomes, (*configured.Outcome).Listed))
	if slices.ContainsFunc(document.Findings, func(f report.Finding) bool { return rule.ByID(f.Rule).Is(rule.Locked) && f.Policy == nil }) {
		document.Step = "if you accept the differences, run " + launch.Join(append([]string{"mcpvet", "lock"}, in.request.Names...))
	}
	return document, unreached+differences > 0 || in.unreadable || in.review.Unread != nil
}

// unreached counts the servers that gave no list, and are missed.
func (in *Inspection) unreached(check bool) (count int) {
	named := len(in.request.Names) > 0
	for _, o := range in.survey.Outcomes {
		standing := in.review.Standings[o]
		missed := !o.Listed() && !o.Idle
		switch {
		case o.ClientOnly():
			missed = standing.ownRecord || named && !check
		case o.Broken || o.Skipped == configured.Untrusted:
			missed = named || check && standing.Locked
		}
		if missed {
			count++
		}
	}
	return count
}

// NoteChanges adds the differences from the locks to a survey that is about something else. Only a policy's lock
// that cannot be read is an error.
func NoteChanges(j judge.Judge, survey *configured.Survey) error {
	against, _, err := holdToTeams(j, survey.Outcomes)
	if err != nil {
		return err
	}
	survey.Findings = append(survey.Findings, against...)
	review, err := Compare(j.Machine, survey.Outcomes, Reach{})
	if err != nil {
		survey.Notes = append(survey.Notes, "tools were not compared with the lock: "+err.Error())
		return nil
	}
	survey.Findings = append(survey.Findings, review.noteChanges(survey)...)
	return nil
}

// noteChanges puts the differences into the rows, and gives their findings.
func (r *Review) noteChanges(survey *configured.Survey) []rule.Finding {
	var findings []rule.Finding
	for i, o := range survey.Outcomes {
		row := &survey.Report.Servers[i]
		for _, change := range r.Standings[o].Changes {
			row.Changes, findings = append(row.Changes, change), append(findings, differs(o, change))
		}
	}
	return findings
}

func differs(o *configured.Outcome, change report.ToolChange) rule.Finding {
	rules := map[string]*rule.Rule{added: &rule.ToolAdded, removed: &rule.ToolRemoved, changed: &rule.ToolChanged}
	message := strings.Join(change.Details, "; ")
	if change.Tool != "" {
		message = strings.TrimSuffix(fmt.Sprintf("%s was %s: %s", change.Tool, change.Kind, message), ": ")
	}
	return o.Probed().Differs(rules[change.Kind], string(change.Tool), message)
}

// membership reports whole servers that the lock lacks, or that only the lock has.
func (in *Inspection) membership() []rule.Finding {
	var findings []rule.Finding
	for _, o := range in.survey.Outcomes {
		if o.Listed() && in.review.Standings[o].Unlocked && !in.byTeam[o] {
			findings = append(findings, o.Probed().Differs(&rule.ToolAdded, "", "it is not locked yet, and offers "+tty.Count(len(o.Tools), "tool")))
		}
	}
	for _, gone := range in.review.Gone {
		finding := rule.Probed{Name: gone.Name}.Differs(&rule.ToolRemoved, "", "it is locked, and no longer configured")
		finding.File = gone.Path
		findings = append(findings, finding)
	}
	return findings
}

func checkSummary(differences, unreached int, compared bool) string {
	var sentences []string
	if differences > 0 {
		sentences = append(sentences, tty.Count(differences, "difference")+" from the lock.")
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
