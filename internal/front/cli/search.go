package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/recommend"
	"github.com/mcpvet/mcpvet/internal/feature/search"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// bindSearch binds the flags that search and recommend share.
func (a *app) bindSearch(cmd *cobra.Command, o *search.Options) *cobra.Command {
	flags := cmd.Flags()
	flags.BoolVar(&o.Save, "save", false, "put the viable servers of a search in your catalog")
	flags.BoolVar(&o.Sandbox, "sandbox", false, "start what a search finds in a jail, to list its tools")
	flags.BoolVar(&o.Unsafe, "unsafe", false, "start it on this machine, with all of your rights")
	acceptNoSpawn(cmd)
	cmd.MarkFlagsMutuallyExclusive("sandbox", "unsafe", "no-spawn")
	return with(cmd, a.bindServiceTimeout, a.bindDB, a.bindJSON)
}

func (a *app) searchCommand() *cobra.Command {
	var options search.Options
	cmd := &cobra.Command{
		Use:   "search WORD…",
		Short: "find and check servers that the catalog lacks",
		Long: `Search asks the official MCP registry, then PulseMCP and Smithery if their keys
are set, then GitHub and npm, and stops at the first with a viable server. Each
gets five checks: install command, MCP wiring, tools, a recent commit, and
integrity. It exits 3 if it found nothing and a look-up failed.`,
		Example: `  mcpvet search kafka
  mcpvet search kafka --sandbox --save`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, words []string) error {
			options.Query = new(strings.Join(words, " "))
			advice, err := a.advise(options)
			if err != nil {
				return err
			}
			return a.search(cmd.Context(), options, advice)
		},
	}
	return a.bindSearch(cmd, &options)
}

func (a *app) advise(options search.Options) (*report.Advice, error) {
	advice, err := recommend.Advise(a.Machine, recommend.Options{Version: a.Version, DB: a.db, Query: options.Query, Client: options.Client})
	if err != nil {
		return nil, err
	}
	for _, warning := range advice.Warnings {
		a.warn("skipped %s", warning)
	}
	return advice, nil
}

func (a *app) search(ctx context.Context, options search.Options, advice *report.Advice) error {
	options.Version, options.DB, options.Timeout, options.Progress = a.Version, a.db, a.timeout, a.Stderr.Progress
	advice, errSearch := untilInterrupted(ctx, a, func(ctx context.Context) (*report.Advice, error) {
		return search.Extend(ctx, a.Machine, advice, options)
	})
	if advice == nil {
		return errSearch
	}
	if err := show(a, advice, render.View.Advice); err != nil {
		return err
	}
	if advice.Incomplete {
		return exitWith(exitUnfinished)
	}
	return errSearch
}
