package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/recommend"
	"github.com/mcpvet/mcpvet/internal/report"
)

func (a *app) recommendCommand() *cobra.Command {
	var (
		query, db string
		asJSON    bool
	)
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
		RunE: func(_ *cobra.Command, _ []string) error {
			result, err := recommend.For(a.Machine, db, strings.TrimSpace(query))
			if err != nil {
				return err
			}
			advice := report.BuildAdvice(a.header("recommend"), result)
			for _, warning := range advice.Warnings {
				a.warn("skipped %s", warning)
			}
			return a.show(asJSON, advice)
		},
	}
	cmd.Flags().StringVar(&query, "query", "", "recommend for this `WORD`, not for the project's stack")
	bindDB(cmd, &db)
	bindJSON(cmd, &asJSON)
	return cmd
}
