package lock

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/change"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
)

// Propose gives what an approval would record. A server whose new or changed text has a critical or high finding
// is Unapproved there, until the caller has consent and clears that.
func (in *Inspection) Propose() *report.Probe {
	files := in.request.Inventory.Files
	// A baseline knows a finding by its place, and so would pass new text in an old place.
	j := in.request.Judge
	in.survey.Findings = append(in.survey.Findings, in.capableFindings(true)...)
	in.noteUnrecorded()
	j.Baseline = nil
	findings := j.Decide(slices.Clone(in.survey.Findings), files...).Findings
	in.suspicions = map[*configured.Outcome][]string{}
	for i, o := range in.survey.Outcomes {
		for _, f := range findings {
			// No consent of the user's overrules a policy's lock, so that is not asked about.
			if f.Severity >= rule.High && f.Policy == nil && slices.Contains(o.Entries, f.Server) && in.isNew(o, f.Tool) {
				in.suspicions[o] = append(in.suspicions[o], suspicion(f))
			}
		}
		in.survey.Report.Servers[i].Unapproved = len(in.suspicions[o]) > 0
	}
	return in.survey.Judged(in.request.Judge, files...)
}

// isNew reports whether a tool, or with no name the instructions, is not in the lock as it is now.
func (in *Inspection) isNew(o *configured.Outcome, tool string) bool {
	standing := in.review.Standings[o]
	return standing.Unlocked || slices.ContainsFunc(slices.Concat(standing.Changes, in.unrecorded(o)), func(c report.ToolChange) bool { return o.Line(string(c.Tool)) == tool })
}

// Approve locks the proposal's servers, but for those that are still Unapproved, and completes that document.
// It says how many it left so, and how many could not be reached.
func (in *Inspection) Approve(ctx context.Context, dryRun bool) (unapproved, unreached int, err error) {
	document := in.survey.Report
	approved := map[*configured.Outcome]bool{}
	var held []string
	for i, o := range in.survey.Outcomes {
		approved[o] = o.Listed() && !document.Servers[i].Unapproved
		if document.Servers[i].Unapproved {
			held = lists.AppendNew(held, o.Name)
		}
	}
	var paths []string
	plan, err := commit(ctx, in.review.machine, dryRun, func(plan *change.Plan) (err error) {
		paths, err = in.review.plan(plan, func(o *configured.Outcome) bool { return approved[o] })
		return err
	})
	if err != nil {
		return 0, 0, fmt.Errorf("cannot write the lock: %w", err)
	}
	document.Notes = append(document.Notes, plan.Notes...)
	document.Summary = in.written(plan, paths, dryRun)
	unreached = in.unreached(false)
	if unreached > 0 {
		document.Summary += " Left as before: " + tty.Count(unreached, "server") + " that gave no list."
	}
	if len(held) > 0 {
		document.Summary += " Not approved: " + strings.Join(held, ", ") + "."
		document.Step = "read the findings above; to approve a server all the same, run mcpvet lock NAME --yes"
	}
	return len(held), unreached, nil
}

// written says what became of the locks at those paths.
func (in *Inspection) written(plan *change.Plan, paths []string, dryRun bool) string {
	if !plan.Empty() {
		paths = slices.DeleteFunc(paths, func(path string) bool { return !plan.Changes(path) })
	}
	var shown []string
	for _, path := range paths {
		shown = append(shown, in.review.machine.Display(path))
	}
	switch where := strings.Join(shown, " and "); {
	case where == "":
		return "Nothing was locked."
	case plan.Empty():
		return "Nothing to change in " + where + "."
	case dryRun:
		return "Dry run: " + where + " would change."
	default:
		return "Locked in " + where + "; mcpvet undo reverses it."
	}
}
