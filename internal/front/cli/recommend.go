package cli

import (
	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/search"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/output/render"
)

func (a *app) recommendCommand() *cobra.Command {
	var options search.Options
	var query string
	var offline bool
	cmd := &cobra.Command{
		Use:   "recommend",
		Short: "pick the few servers that suit this project",
		Long: `Recommend reads the project's manifests, never its source or the values of its
variables, and picks one catalog server for each need. It works offline; only a
--query that the catalog cannot answer goes on to a search.`,
		Example: `  mcpvet recommend
  mcpvet recommend --project ../shop --verbose
  mcpvet recommend --query postgres`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("query") {
				options.Query = &query
			}
			advice, err := a.advise(options)
			switch {
			case err != nil:
				return err
			case advice.Miss && !offline:
				return a.search(cmd.Context(), options, advice)
			}
			return show(a, advice, render.View.Advice)
		},
	}
	cmd.Flags().StringVar(&query, "query", "", "recommend for this `WORD`, not for the project's stack")
	cmd.Flags().StringVar(&options.Client, "client", "", "advise for the client with this `ID`, not the one with the most servers")
	must(cmd.RegisterFlagCompletionFunc("client", completeFrom(known.IDs)))
	cmd.Flags().BoolVar(&offline, "offline", false, "ask no outside service; answer from the catalog alone")
	return a.bindSearch(cmd, &options)
}
