package cli

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/refresh"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

type refreshOptions struct {
	db      string
	timeout time.Duration
	asJSON  bool
}

func (a *app) catalogRefreshCommand() *cobra.Command {
	var options refreshOptions
	cmd := &cobra.Command{
		Use:   "refresh [NAME…]",
		Short: "fetch live figures from GitHub and the MCP registry",
		Long: `Refresh fetches stars, issues, last commit, licence and registry listing, and
stores them in your own copy of the catalog. A look-up that fails leaves the old
figure, and exits 3. After a rate limit, run it again: it resumes.`,
		Example: `  mcpvet catalog refresh playwright
  GITHUB_TOKEN=… mcpvet catalog refresh   the whole catalog in one go`,
		ValidArgsFunction: completeFrom(a.catalogNames),
		RunE:              func(cmd *cobra.Command, names []string) error { return a.refreshCatalog(cmd.Context(), options, names) },
	}
	bindDB(cmd, &options.db)
	bindServiceTimeout(cmd, &options.timeout)
	bindJSON(cmd, &options.asJSON)
	acceptNoSpawn(cmd)
	return cmd
}

func (a *app) refreshCatalog(ctx context.Context, options refreshOptions, names []string) error {
	c, err := a.openCatalog(options.db)
	if err != nil {
		return err
	}
	entries := c.Entries()
	if len(names) > 0 {
		if entries, err = namedEntries(c, names); err != nil {
			return err
		}
	}
	outcomes, err := refresh.Refresher{
		Catalog:  c,
		Services: upstream.New(a.Machine, upstream.Options{Version: a.Version, Timeout: options.timeout, Fresh: true}),
		Now:      a.Machine.Now,
		Again:    len(names) > 0,
		Progress: a.counter("refreshing"),
	}.Run(ctx, entries)
	a.Stderr.Progress("")
	if err != nil {
		return err
	}
	if err := show(a, options.asJSON, refresh.Report(a.header("refresh"), c.Path(), outcomes), render.View.Refresh); err != nil {
		return err
	}
	if slices.ContainsFunc(outcomes, func(o refresh.Outcome) bool { return len(o.Problems) > 0 }) {
		return exitWith(exitUnfinished)
	}
	return nil
}
