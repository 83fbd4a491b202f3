package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

type lockOptions struct {
	ownServersFlags
	check bool
}

func (a *app) lockCommand() *cobra.Command {
	var options lockOptions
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
		RunE: func(cmd *cobra.Command, names []string) error { return a.lock(cmd.Context(), options, names) },
	}
	options.bind(cmd)
	cmd.Flags().BoolVar(&options.check, "check", false, "compare with the lock, and do not change it")
	return cmd
}

func (a *app) lock(ctx context.Context, options lockOptions, names []string) error {
	request, err := a.ownServers(options.ownServersFlags, names)
	if err != nil {
		return err
	}
	var document *report.Probe
	var failed bool
	if err := a.untilInterrupted(ctx, func(ctx context.Context) (err error) {
		document, failed, err = lock.Run(ctx, request, options.check)
		return err
	}); err != nil {
		return err
	}
	if err := a.showProbe(options.probeFlags, document); err != nil {
		return err
	}
	if failed {
		return exitWith(exitFailed)
	}
	return options.threshold.check(document.Findings, rule.High)
}
