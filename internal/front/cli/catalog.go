package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/base/lists"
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
	return with(cmd, acceptNoSpawn)
}

func (a *app) catalogListCommand() *cobra.Command {
	var query catalog.Query
	cmd := &cobra.Command{
		Use:   "list",
		Short: "list the servers, by category and score",
		Example: `  mcpvet catalog list --category database
  mcpvet catalog list --query postgres --json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			c, err := catalog.Open(a.Machine, a.db)
			if err != nil {
				return err
			}
			if err := checkQuery(c, query); err != nil {
				return err
			}
			return show(a, catalog.Report(a.header("catalog"), c.Select(query)), render.View.Catalog)
		},
	}
	cmd.Flags().StringVar(&query.Category, "category", "", "only this `CATEGORY`")
	cmd.Flags().StringVar(&query.Classification, "classification", "", "only this `CLASS`: "+strings.Join(classifications(), ", "))
	cmd.Flags().StringVar(&query.Words, "query", "", "only entries that mention all these `WORDS`")
	must(cmd.RegisterFlagCompletionFunc("classification", completeFrom(classifications)))
	return with(cmd, a.bindDB, a.bindJSON, acceptNoSpawn)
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
	cmd := &cobra.Command{
		Use:               "show NAME",
		Short:             "show what is known about one server, and since when",
		Example:           "  mcpvet catalog show playwright",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeFrom(a.catalogNames),
		RunE: func(_ *cobra.Command, names []string) error {
			_, entries, err := a.namedEntries(names)
			if err != nil {
				return err
			}
			return show(a, catalog.Report(a.header("catalog"), entries), render.View.CatalogEntry)
		},
	}
	return with(cmd, a.bindDB, a.bindJSON, acceptNoSpawn)
}

// namedEntries opens the catalog, and gives the entries of these names, or all where there are none.
func (a *app) namedEntries(names []string) (c *catalog.Catalog, entries []catalog.Entry, err error) {
	c, err = catalog.Open(a.Machine, a.db)
	if err != nil {
		return nil, nil, err
	}
	if len(names) == 0 {
		return c, c.Entries(), nil
	}
	for _, name := range lists.SortedSet(names) {
		e, err := c.Get(name)
		if err != nil {
			return nil, nil, usagef("%v", err)
		}
		entries = append(entries, e)
	}
	return c, entries, nil
}
