package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/refresh"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

func (a *app) catalogRefreshCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "refresh [NAME…]",
		Short: "fetch live figures from GitHub and the MCP registry",
		Long: `Refresh fetches stars, issues, last commit, licence and registry listing, and
stores them in your own copy of the catalog. A look-up that fails leaves the old
figure, and exits 3. After a rate limit, run it again: it resumes.`,
		Example: `  mcpvet catalog refresh playwright
  GITHUB_TOKEN=… mcpvet catalog refresh   the whole catalog in one go`,
		ValidArgsFunction: completeFrom(a.catalogNames),
		RunE:              func(cmd *cobra.Command, names []string) error { return a.refreshCatalog(cmd.Context(), names) },
	}
	return with(cmd, a.bindDB, a.bindServiceTimeout, a.bindJSON, acceptNoSpawn)
}

func (a *app) refreshCatalog(ctx context.Context, names []string) error {
	c, entries, err := a.namedEntries(names)
	if err != nil {
		return err
	}
	document, err := refresh.Refresher{
		Catalog:  c,
		Services: upstream.New(a.Machine, upstream.Options{Version: a.Version, Timeout: a.timeout, Fresh: true}),
		Now:      a.Machine.Now,
		Again:    len(names) > 0,
		Progress: a.counter("refreshing"),
	}.Run(ctx, a.header("refresh"), entries)
	a.Stderr.Progress("")
	if err != nil {
		return err
	}
	if err := show(a, document, render.View.Refresh); err != nil {
		return err
	}
	if slices.ContainsFunc(document.Entries, func(e report.RefreshEntry) bool { return len(e.Problems) > 0 }) {
		return exitWith(exitUnfinished)
	}
	return nil
}
