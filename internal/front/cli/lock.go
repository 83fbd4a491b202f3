package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func (a *app) lockCommand() *cobra.Command {
	var check bool
	cmd := &cobra.Command{
		Use:   "lock [NAME…]",
		Short: "approve your servers' tool definitions, or detect changes to them",
		Long: `Lock records what each server tells the model: the project's servers in its
mcpvet.lock (with --trust-project), and yours in mcpvet's state. With --check it
writes no lock, and exits 1 on any difference or on a server that it could not
reach. A pinned version does not freeze a server's tools. A new or changed tool
with a critical or high finding is approved only if you agree.`,
		Example: `  mcpvet lock                                         approve what is there now
  mcpvet lock --check                                 show what has changed
  mcpvet lock --check --trust-project --project-only  the project, as in CI`,
		RunE: func(cmd *cobra.Command, names []string) error { return a.lock(cmd.Context(), check, names) },
	}
	cmd.Flags().BoolVar(&check, "check", false, "compare with the lock, and do not change it")
	with(cmd, a.bindOwnServers, a.bindConsent)
	cmd.Flags().Lookup("yes").Usage = "ask nothing, and also approve new or changed tools that have a critical or high finding"
	return cmd
}

func (a *app) lock(ctx context.Context, check bool, names []string) error {
	request, err := a.ownServers(names)
	if err != nil {
		return err
	}
	inspection, err := untilInterrupted(ctx, a, func(ctx context.Context) (*lock.Inspection, error) { return lock.Inspect(ctx, request) })
	if err != nil {
		return err
	}
	if !check {
		return a.approve(ctx, inspection)
	}
	document, failed := inspection.Check()
	err = a.showProbe(document, render.View.Lock)
	if err != nil {
		return err
	}
	return a.lockExit(document, failed)
}

func (a *app) approve(ctx context.Context, inspection *lock.Inspection) error {
	document := inspection.Propose()
	asked, err := a.consentToSuspects(document)
	if err != nil {
		return err
	}
	unapproved, unreached, err := inspection.Approve(ctx, a.dryRun)
	if err != nil {
		return err
	}
	forPerson := render.View.Lock
	if asked {
		forPerson = render.View.ProbeClosing
	}
	err = a.showProbe(document, forPerson)
	switch {
	case err != nil:
		return err
	case unapproved > 0:
		// No threshold makes a refused change a success.
		return exitWith(exitFailed)
	}
	return a.lockExit(document, unreached > 0)
}

// consentToSuspects clears Unapproved for each server that the person agrees to. Without a terminal nobody does.
func (a *app) consentToSuspects(document *report.Probe) (asked bool, err error) {
	isSuspect := func(s report.ProbedServer) bool { return s.Unapproved }
	asked = !a.yes && !a.dryRun && a.Interactive && slices.ContainsFunc(document.Servers, isSuspect)
	if asked {
		out := a.Stdout
		if a.json || a.sarif {
			out = a.Stderr
		}
		view := a.view()
		view.Style = out.Style
		_, err = fmt.Fprintln(out, view.LockReview(document))
	}
	answers := map[string]bool{}
	for i, s := range document.Servers {
		_, answered := answers[s.Name]
		if err == nil && asked && s.Unapproved && !answered {
			answers[s.Name], err = a.ask("Approve " + secret.Printable(s.Name) + " in spite of its findings?")
		}
		document.Servers[i].Unapproved = s.Unapproved && !a.yes && !answers[s.Name]
	}
	return asked, err
}

func (a *app) lockExit(document *report.Probe, failed bool) error {
	if failed && (a.threshold.failOn != never || a.threshold.strict) {
		return exitWith(exitFailed)
	}
	return a.threshold.check(document.Findings, rule.High)
}
