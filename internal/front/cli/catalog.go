package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/output/render"
)

func (a *app) catalogCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "catalog",
		Short: "browse, score and refresh the database of servers",
		Example: `  mcpvet catalog list --category database
  mcpvet catalog show playwright
  mcpvet catalog refresh`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.catalogListCommand(), a.catalogShowCommand(), a.catalogScoreCommand(), a.catalogRefreshCommand())
	acceptNoSpawn(cmd)
	return cmd
}

func (a *app) catalogListCommand() *cobra.Command {
	var (
		query  catalog.Query
		db     string
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "list",
		Short: "list the servers, by category and score",
		Example: `  mcpvet catalog list --category database
  mcpvet catalog list --query postgres --json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			c, err := a.openCatalog(db)
			if err != nil {
				return err
			}
			if err := checkQuery(c, query); err != nil {
				return err
			}
			return show(a, asJSON, catalog.Report(a.header("catalog"), c.Select(query)), render.View.Catalog)
		},
	}
	cmd.Flags().StringVar(&query.Category, "category", "", "only this `CATEGORY`")
	cmd.Flags().StringVar(&query.Classification, "classification", "", "only this `TIER`: "+strings.Join(classifications(), ", "))
	cmd.Flags().StringVar(&query.Words, "query", "", "only entries that mention all these `WORDS`")
	must(cmd.RegisterFlagCompletionFunc("classification", completeFrom(classifications)))
	bindDB(cmd, &db)
	bindJSON(cmd, &asJSON)
	acceptNoSpawn(cmd)
	return cmd
}

func classifications() []string {
	return []string{catalog.Core, catalog.Recommended, catalog.Experimental, catalog.Deprecated, catalog.Unrated}
}

func checkQuery(c *catalog.Catalog, q catalog.Query) error {
	if q.Classification != "" && !slices.ContainsFunc(classifications(), func(name string) bool { return strings.EqualFold(name, q.Classification) }) {
		return usagef("there is no classification %q; they are %s", q.Classification, strings.Join(classifications(), ", "))
	}
	if q.Category != "" && len(c.Select(catalog.Query{Category: q.Category})) == 0 {
		var categories []string
		for _, e := range c.Entries() {
			categories = append(categories, e.Category)
		}
		return usagef("there is no category %q; they are %s", q.Category, strings.Join(slices.Compact(categories), ", "))
	}
	return nil
}

func (a *app) catalogShowCommand() *cobra.Command {
	var (
		db     string
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:               "show NAME",
		Short:             "show what is known about one server, and since when",
		Example:           "  mcpvet catalog show playwright",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeFrom(a.catalogNames),
		RunE: func(_ *cobra.Command, names []string) error {
			c, err := a.openCatalog(db)
			if err != nil {
				return err
			}
			entries, err := namedEntries(c, names)
			if err != nil {
				return err
			}
			return show(a, asJSON, catalog.Report(a.header("catalog"), entries), render.View.CatalogEntry)
		},
	}
	bindDB(cmd, &db)
	bindJSON(cmd, &asJSON)
	acceptNoSpawn(cmd)
	return cmd
}

func namedEntries(c *catalog.Catalog, names []string) ([]catalog.Entry, error) {
	var entries []catalog.Entry
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		e, err := c.Get(name)
		if err != nil {
			return nil, usagef("%v", err)
		}
		entries = append(entries, e)
	}
	return entries, nil
}
