package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/feature/advisories"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func (a *app) advisoriesCommand() *cobra.Command {
	var from []string
	update := &cobra.Command{
		Use:   "update [REPORT…]",
		Short: "store newer advisories, from OSV or from files in its format",
		Long: `Update asks OSV about the packages that your clients launch, or those in JSON
reports or folders of them. With --from it asks nobody. Every command then
judges by the stored advisories, offline. It exits 3 if a look-up failed.`,
		Example: `  mcpvet advisories update                  the packages in use here
  mcpvet advisories update reports          those of many machines
  mcpvet advisories update --from all.zip   OSV's export, or your own records`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.updateAdvisories(cmd.Context(), from, args) },
	}
	update.Flags().StringArrayVar(&from, "from", nil, "read the OSV records in this `PATH`: a file, a folder or a zip (repeatable)")
	cmd := &cobra.Command{
		Use:     "advisories",
		Short:   "keep the advisories up to date between releases",
		Example: `  mcpvet advisories update`,
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(with(update, a.bindServiceTimeout, a.bindJSON, acceptNoSpawn))
	return with(cmd, acceptNoSpawn)
}

func (a *app) updateAdvisories(ctx context.Context, from, args []string) error {
	document, err := a.newerAdvisories(ctx, from, args)
	a.Stderr.Progress("")
	if err != nil {
		return err
	}
	next := "mcpvet scan"
	if len(args) > 0 {
		next = launch.Join(slices.Concat([]string{"mcpvet", "merge"}, args))
	}
	err = show(a, document, func(v render.View, d *report.Advisories) string { return v.Advisories(d, next) })
	if err == nil && len(document.Problems) > 0 {
		return exitWith(exitUnfinished)
	}
	return err
}

func (a *app) newerAdvisories(ctx context.Context, from, args []string) (*report.Advisories, error) {
	switch {
	case slices.Contains(from, ""):
		// An unset variable in a script must not import the working directory.
		return nil, usagef("--from needs a path")
	case len(from) > 0 && len(args) > 0:
		return nil, usagef("name reports or --from, not both; repeat --from for each path")
	case len(from) > 0:
		return advisories.Import(ctx, a.Machine, a.header("advisories"), from, func(read int) { a.Stderr.Progress("reading " + tty.Count(read, "record")) })
	}
	reports, err := a.reportPaths(args, "")
	if err != nil {
		return nil, err
	}
	if len(args) > 0 && len(reports) == 0 {
		return nil, usagef("there is no report; mcpvet export --json writes one")
	}
	a.Stderr.Progress("asking OSV")
	return advisories.Ask(ctx, a.Machine, a.header("advisories"), a.services().OSV, reports)
}
