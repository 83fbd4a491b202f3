package cli

import (
	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/edit"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func (a *app) moveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "move NAME",
		Short: "move a server from all your projects into this one",
		Long: `Move takes a user-wide entry into the project, so that it costs no context in
the others. Claude Code keeps it in your own file; other clients get it in the
project's. It exits 1 if a copy cannot move, as with a secret in the clear.`,
		Example:           "  mcpvet move postgres --client codex --project ~/code/shop",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeFrom(a.serverNames),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.editConfigs(cmd.Context(), "move "+args[0], func(editor *edit.Editor, _ *report.Change) error { return editor.Move(args[0]) })
		},
	}
	bindClients(cmd, &a.selection.Clients, "client", "only the client with this `ID` (repeatable)")
	return with(cmd, a.bindPolicy, a.bindConsent, a.bindJSON, acceptNoSpawn)
}
