package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/doctor"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func (a *app) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor [NAME…]",
		Short: "say whether each server works in its client, and if not, why",
		Long: `Doctor follows each entry as its own client would, from the file to the list of
tools, and gives the first obstacle and its remedy. It starts what cost does,
and calls no tool. It exits 1 if an entry fails or is too dangerous to start, or
a config cannot be read.`,
		Example: `  mcpvet doctor                        every server of yours
  mcpvet doctor github --client codex  one server in one client
  mcpvet doctor --trust-project        the project's servers too
  mcpvet doctor --no-spawn             only what the files tell`,
		ValidArgsFunction: completeFrom(a.serverNames),
		RunE:              func(cmd *cobra.Command, names []string) error { return a.doctor(cmd.Context(), names) },
	}
	a.bindOwnServers(cmd)
	cmd.Flags().Lookup("no-spawn").Usage = "start no server; say what the files tell"
	return cmd
}

func (a *app) doctor(ctx context.Context, names []string) error {
	request, err := a.ownServers(names)
	if err != nil {
		return err
	}
	document, err := untilInterrupted(ctx, a, func(ctx context.Context) (*report.Doctor, error) { return doctor.Run(ctx, request) })
	if err != nil {
		return err
	}
	a.warnEach(document.Notes)
	if a.sarif {
		err = a.showSARIF(document.Header, document.Judged)
	} else {
		err = show(a, document, render.View.Doctor)
	}
	if err == nil && doctor.Failed(document) {
		return exitWith(exitFailed)
	}
	return cmp.Or(err, a.threshold.check(document.Findings, never))
}
