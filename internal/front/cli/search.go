package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/recommend"
	"github.com/mcpvet/mcpvet/internal/feature/search"
	"github.com/mcpvet/mcpvet/internal/feature/smoke"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

// searchOptions are the flags that search and recommend share.
type searchOptions struct {
	json, save, sandbox, unsafe bool
	db                          string
	timeout                     time.Duration
}

func (o *searchOptions) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&o.save, "save", false, "put the viable servers of a search in your catalog")
	flags.BoolVar(&o.sandbox, "sandbox", false, "start what a search finds in a jail, to list its tools")
	flags.BoolVar(&o.unsafe, "unsafe", false, "start it on this machine, with all of your rights")
	acceptNoSpawn(cmd)
	cmd.MarkFlagsMutuallyExclusive("sandbox", "unsafe", "no-spawn")
	bindServiceTimeout(cmd, &o.timeout)
	bindDB(cmd, &o.db)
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
			advice, _, err := a.advise(options.db, strings.Join(words, " "), true)
			if err != nil {
				return err
			}
			return a.search(cmd.Context(), options, advice, strings.Join(words, " "))
		},
	}
	options.bind(cmd)
	return cmd
}

// advise asks the catalog. miss says that it has no answer to the query.
func (a *app) advise(db, query string, hasQuery bool) (advice *report.Advice, miss bool, err error) {
	if hasQuery && len(recommend.Words(query)) == 0 {
		return nil, false, usagef("say what the server is for, as in postgres or jira")
	}
	result, err := recommend.For(a.Machine, db, query)
	if err != nil && db != "" {
		return nil, false, usagef("%v", err)
	} else if err != nil {
		return nil, false, err
	}
	advice = recommend.BuildAdvice(a.header("recommend"), result)
	for _, warning := range advice.Warnings {
		a.warn("skipped %s", warning)
	}
	return advice, result.Miss, nil
}

func (a *app) search(ctx context.Context, options searchOptions, advice *report.Advice, query string) error {
	c, err := a.openCatalog(options.db)
	if err != nil {
		return err
	}
	searcher := search.Searcher{Machine: a.Machine, Services: a.services(options.timeout), Catalog: c, Progress: a.Stderr.Progress}
	if options.sandbox || options.unsafe {
		searcher.Smoke = &smoke.Options{Options: probe.Options{Timeout: options.timeout, Version: a.Version}, Unsafe: options.unsafe}
	}
	var result *search.Result
	err = a.probeUntilInterrupted(ctx, func(ctx context.Context) (err error) {
		result, err = searcher.Run(ctx, query)
		return err
	})
	if err != nil {
		return err
	}
	var unsaved error
	if options.save {
		unsaved = searcher.Save(ctx, result)
	}
	search.AddSearch(advice, result)
	if err := show(a, options.json, advice, render.View.Advice); err != nil {
		return err
	}
	if len(advice.Recommended)+len(advice.Heavy) == 0 && result.Incomplete() {
		return exitWith(exitUnfinished)
	}
	return unsaved
}
