package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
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
reach. A pinned version does not freeze a server's tools.`,
		Example: `  mcpvet lock                                         approve what is there now
  mcpvet lock --check                                 show what has changed
  mcpvet lock --check --trust-project --project-only  the project, as in CI`,
		RunE: func(cmd *cobra.Command, names []string) error { return a.lock(cmd.Context(), check, names) },
	}
	cmd.Flags().BoolVar(&check, "check", false, "compare with the lock, and do not change it")
	return with(cmd, a.bindOwnServers)
}

func (a *app) lock(ctx context.Context, check bool, names []string) error {
	request, err := a.ownServers(names)
	if err != nil {
		return err
	}
	var failed bool
	document, err := a.probe(ctx, func(ctx context.Context) (document *report.Probe, err error) {
		document, failed, err = lock.Run(ctx, request, check)
		return document, err
	})
	switch {
	case err != nil:
		return err
	case failed:
		return exitWith(exitFailed)
	}
	return a.threshold.check(document.Findings, rule.High)
}
