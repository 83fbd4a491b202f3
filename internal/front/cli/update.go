package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/edit"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

const maxMinAge = 3650

func (a *app) updateCommand() *cobra.Command {
	var updater edit.Updater
	var check bool
	var days int
	cmd := &cobra.Command{
		Use:   "update [NAME…]",
		Short: "move pinned packages and images to their newest releases",
		Long: `Update moves the version in every copy of a server, and touches nothing else.
Each release passes the same gates as an install. For a locked server it first
shows how the tools change, from a probe in a jail. It exits 1 if a release is
refused, or with --check if a pin is out of date, and 3 if a look-up failed.`,
		Example: `  mcpvet update --check                 what is out of date
  mcpvet update                         all pins; you can choose among them
  mcpvet update playwright --to 0.0.41  one server, also back`,
		RunE: func(cmd *cobra.Command, names []string) error {
			switch {
			case days < 0 || days > maxMinAge:
				return usagef("--min-age takes from 0 to %d days", maxMinAge)
			case cmd.Flags().Changed("to") && (len(names) != 1 || updater.To == ""):
				return usagef("--to takes a version, and goes with one NAME")
			}
			updater.Names, updater.MinAge = names, time.Duration(days)*24*time.Hour
			if err := a.equip(&updater.Pinner); err != nil {
				return err
			}
			if check {
				return a.outdated(cmd.Context(), &updater)
			}
			return a.update(cmd.Context(), &updater)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&check, "check", false, "only list what is out of date")
	flags.StringVar(&updater.To, "to", "", "move to this `VERSION`, tag or digest, whatever its age")
	flags.IntVar(&days, "min-age", 3, "skip releases under these `DAYS` old, unless they clear a flaw")
	flags.BoolVar(&updater.Preview.NoSpawn, "no-spawn", false, "start no server; do not list a locked one's new tools")
	cmd.MarkFlagsMutuallyExclusive("check", "to")
	a.bindVerifying(cmd, &updater.Pinner)
	return with(cmd, a.bindSelection, a.bindPolicy, a.bindConsent, a.bindJSON)
}

func (a *app) update(ctx context.Context, updater *edit.Updater) error {
	updater.Progress = a.counter("verifying")
	updater.Preview.Options.Version, updater.Preview.Progress = a.Version, a.probeProgress
	updater.Stock = &edit.Stock{Verifier: &updater.Verifier}
	return a.keepingStoreInStep(ctx, updater.Stock, updater.Preview.NoSpawn, func() error {
		return a.editConfigs(ctx, "update", func(editor *edit.Editor, _ *report.Change) error {
			editor.Installs = true
			_, err := untilInterrupted(ctx, a, func(ctx context.Context) (any, error) { return nil, editor.Update(ctx, updater) })
			return err
		})
	})
}

func (a *app) outdated(ctx context.Context, updater *edit.Updater) error {
	if err := known.Check(a.selection.Clients...); err != nil {
		return err
	}
	a.Stderr.Progress("looking up")
	document, whole, err := updater.Outdated(ctx, a.Machine, a.selection)
	a.Stderr.Progress("")
	if err != nil {
		return err
	}
	document.Header = a.header("outdated")
	err = show(a, document, render.View.Outdated)
	switch {
	case err != nil:
		return err
	case !whole:
		return exitWith(exitUnfinished)
	case len(document.Packages) > 0:
		return exitWith(exitFailed)
	}
	return nil
}
