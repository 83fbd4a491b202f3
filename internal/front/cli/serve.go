package cli

import (
	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/front/serve"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
)

func (a *app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "offer the commands that only read as an MCP server",
		Long: `Serve is an MCP server on stdio, for an agent to ask. Its tools only read: it
edits no config and starts no other server, and names the command that would.`,
		Example: `  claude mcp add --scope user mcpvet -- mcpvet serve`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// A mistyped --policy, or a broken one of the machine's, should stop the server now, and not fail each call.
			choice := policy.Choice{File: a.policy.File, None: true}
			if _, err := judge.Open(a.Machine, choice, ""); err != nil {
				return err
			}
			if a.Interactive {
				a.warn("waiting for an MCP client on stdin; press Ctrl-C to stop")
			}
			return serve.Serve(cmd.Context(), serve.Options{Machine: a.Machine, Version: a.Version, Policy: a.policy}, a.Stdin, a.Stdout)
		},
	}
	return with(cmd, a.bindPolicy, acceptNoSpawn)
}
