package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/change"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// bindConsent binds the flags of every command that writes a config.
func (a *app) bindConsent(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&a.yes, "yes", "y", false, "ask nothing, and make the change")
	cmd.Flags().BoolVar(&a.dryRun, "dry-run", false, "show the change, and write nothing")
}

// A planner makes a plan without the declined steps, and may add notes to the result.
type planner func(result *report.Change, declined []string) (*change.Plan, error)

// carryOut plans a change, shows it, asks, writes, and says what happened. If another program gets to a file
// first, it plans and asks again. Declining exits 1. fill may add notes to the result.
func (a *app) carryOut(ctx context.Context, title string, fill func(*change.Plan, *report.Change) error) error {
	return a.commit(ctx, func(result *report.Change, declined []string) (*change.Plan, error) {
		plan, err := change.New(ctx, a.Machine, secret.Mask(title))
		if err != nil {
			return nil, err
		}
		plan.Declined = declined
		return plan, fill(plan, result)
	})
}

func (a *app) commit(ctx context.Context, prepare planner) error {
	var agreed agreement
	err := change.Retry(func() (err error) {
		agreed, err = a.negotiate(prepare)
		if err != nil || a.dryRun || agreed.Status == report.Declined {
			return err
		}
		return a.commitWithSnapshot(ctx, agreed.plan)
	})
	if err != nil {
		return err
	}
	err = a.showOutcome(agreed)
	switch {
	case err != nil && agreed.Status == report.Written:
		// The exit code is about the change, which has been made.
		a.warn("the change is made, but its report is lost: %v", err)
		return nil
	case err == nil && agreed.Status == report.Declined:
		return exitWith(exitFailed)
	}
	return err
}

// An agreement is a plan with the answer that it got.
type agreement struct {
	*report.Change
	plan *change.Plan
	// shown is set once the person has seen it.
	shown bool
}

// negotiate plans again after the person has chosen among the steps, and asks again if that brings up a new one.
func (a *app) negotiate(prepare planner) (agreement, error) {
	var declined []string
	var offered []report.Step
	for {
		current, err := a.propose(prepare, declined)
		current.shown = offered != nil
		if err != nil || a.yes || current.Status != report.Written || current.shown && isAmong(current.Steps, offered) {
			return current, err
		}
		agreed, leftOut, err := a.agree(current.Change)
		current.shown = true
		if !agreed {
			current.Status = report.Declined
		}
		if !agreed || len(leftOut) == 0 {
			return current, err
		}
		declined, offered = append(declined, leftOut...), current.Steps
	}
}

func (a *app) propose(prepare planner, declined []string) (agreement, error) {
	result := &report.Change{Header: a.header("change"), Steps: []report.Step{}, Refused: []report.Refused{}}
	plan, err := prepare(result, declined)
	if err != nil {
		return agreement{}, err
	}
	a.warnEach(plan.Notes)
	result.Title, result.Files, result.Diff = plan.Title, report.List(plan.Paths()), plan.Diff()
	result.Notes, result.Fixed, result.Left = report.List(result.Notes), report.List(result.Fixed), report.List(result.Left)
	for _, step := range plan.Steps {
		result.Steps = append(result.Steps, report.Step{What: step.What, Clients: report.List(step.Clients)})
	}
	switch {
	case plan.Empty():
		result.Status = report.Unchanged
	case a.dryRun:
		result.Status = report.DryRun
	default:
		result.Status = report.Written
	}
	return agreement{Change: result, plan: plan}, nil
}

func (a *app) showOutcome(agreed agreement) error {
	if a.json {
		return render.WriteJSON(a.Stdout, agreed.Change)
	}
	outcome := a.view().Outcome(agreed.Change)
	proposal, _ := a.proposal(a.view(), a.Stdout, agreed.Change)
	if agreed.shown || proposal == "" {
		return a.print(outcome)
	}
	return a.print(proposal + "\n" + outcome)
}
