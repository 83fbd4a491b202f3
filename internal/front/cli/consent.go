package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/model/change"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// bindConsent binds the flags of every command that writes a config.
func (a *app) bindConsent(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&a.yes, "yes", "y", false, "make the change without asking")
	cmd.Flags().BoolVar(&a.dryRun, "dry-run", false, "show the change, and write nothing")
}

// ask puts a question that defaults to no. With no terminal to ask on, it is a usage error that names --yes.
func (a *app) ask(question string) (bool, error) {
	if !a.Interactive {
		return false, usagef("nothing was written, as there is no terminal to ask on; pass --yes to agree, or --dry-run to look")
	}
	fmt.Fprint(a.Stderr, question+" [y/N] ")
	// Byte by byte, so that the answers to later questions stay unread.
	var answer []byte
	for next := make([]byte, 1); ; answer = append(answer, next[0]) {
		if _, err := io.ReadFull(a.Stdin, next); err != nil {
			fmt.Fprintln(a.Stderr)
			return false, nil
		}
		if next[0] == '\n' {
			return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(string(answer)))), nil
		}
	}
}

// carryOut plans a change, shows it, asks, writes, and says what happened. If another program gets to a file
// first, it plans and asks again. Declining exits 1. fill may add notes to the result.
func (a *app) carryOut(ctx context.Context, title string, fill func(*change.Plan, *report.Change) error) error {
	return a.commit(ctx, func(result *report.Change) (*change.Plan, error) {
		plan, err := change.New(ctx, a.Machine, secret.Mask(title))
		if err != nil {
			return nil, err
		}
		return plan, fill(plan, result)
	})
}

func (a *app) commit(ctx context.Context, prepare func(*report.Change) (*change.Plan, error)) error {
	var result *report.Change
	shown := false
	err := change.Retry(func() error {
		result = &report.Change{Header: a.header("change")}
		plan, err := prepare(result)
		if err != nil {
			return err
		}
		a.warnEach(plan.Notes)
		result.Title, result.Files, result.Diff = plan.Title, report.List(plan.Paths()), plan.Diff()
		result.Notes, result.Fixed, result.Left = report.List(result.Notes), report.List(result.Fixed), report.List(result.Left)
		switch {
		case plan.Empty():
			result.Status = report.Unchanged
		case a.dryRun:
			result.Status = report.DryRun
		default:
			result.Status = report.Written
		}
		if a.dryRun {
			return nil
		}
		shown = !a.yes && !plan.Empty()
		if shown {
			agreed, err := a.agree(result)
			if !agreed {
				result.Status = report.Declined
				return err
			}
		}
		return plan.Commit(ctx)
	})
	if err != nil {
		return err
	}
	switch proposal := a.view().Proposal(result); {
	case a.json:
		err = render.WriteJSON(a.Stdout, result)
	case shown || proposal == "":
		err = a.print(a.view().Outcome(result))
	default:
		err = a.print(proposal + "\n" + a.view().Outcome(result))
	}
	if err == nil && result.Status == report.Declined {
		err = exitWith(exitFailed)
	}
	return err
}

func (a *app) agree(result *report.Change) (bool, error) {
	out := a.Stdout
	if a.json {
		out = a.Stderr
	}
	if _, err := fmt.Fprintln(out, render.View{Style: out.Style, Path: a.Machine.Display}.Proposal(result)); err != nil {
		return false, err
	}
	return a.ask("Write " + tty.Count(len(result.Files), "file") + "?")
}
