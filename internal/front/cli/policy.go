package cli

import (
	"github.com/spf13/cobra"
)

func (a *app) policyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "policy",
		Short: "show the policies in force, and enforce them in the clients",
		Long: `The machine's policy, your own and the project's add up, and every command obeys
them. Nothing loosens the machine's.`,
		Example: `  mcpvet policy show
  mcpvet policy show --policy company.toml
  mcpvet policy show npm:@playwright/mcp@0.0.41
  mcpvet policy compile --policy company.toml --from reports -o managed`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.policyShowCommand(), a.policyCompileCommand())
	return with(cmd, acceptNoSpawn)
}
