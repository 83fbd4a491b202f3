package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/recommend"
	"github.com/mcpvet/mcpvet/internal/feature/search"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// searchOptions are the flags that search and recommend share.
type searchOptions struct {
	search.Options
	json bool
}

func (o *searchOptions) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&o.Save, "save", false, "put the viable servers of a search in your catalog")
	flags.BoolVar(&o.Sandbox, "sandbox", false, "start what a search finds in a jail, to list its tools")
	flags.BoolVar(&o.Unsafe, "unsafe", false, "start it on this machine, with all of your rights")
	acceptNoSpawn(cmd)
	cmd.MarkFlagsMutuallyExclusive("sandbox", "unsafe", "no-spawn")
	bindServiceTimeout(cmd, &o.Timeout)
	bindDB(cmd, &o.DB)
	bindJSON(cmd, &o.json)
}

func (a *app) searchCommand() *cobra.Command {
	var options searchOptions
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
	options.bind(cmd)
	return cmd
}

func (a *app) advise(options searchOptions) (*report.Advice, error) {
	advice, err := recommend.Advise(a.Machine, recommend.Options{Version: a.Version, DB: options.DB, Query: options.Query})
	if err != nil {
		return nil, err
	}
	for _, warning := range advice.Warnings {
		a.warn("skipped %s", warning)
	}
	return advice, nil
}

func (a *app) search(ctx context.Context, options searchOptions, advice *report.Advice) error {
	options.Version, options.Progress = a.Version, a.Stderr.Progress
	var errSearch error
	err := a.untilInterrupted(ctx, func(ctx context.Context) error {
		advice, errSearch = search.Extend(ctx, a.Machine, advice, options.Options)
		return nil
	})
	if err != nil || advice == nil {
		return cmp.Or(err, errSearch)
	}
	if err := show(a, options.json, advice, render.View.Advice); err != nil {
		return err
	}
	if advice.Incomplete {
		return exitWith(exitUnfinished)
	}
	return errSearch
}
