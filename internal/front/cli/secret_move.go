package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/edit"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func (a *app) secretMoveCommand() *cobra.Command {
	var store string
	cmd := &cobra.Command{
		Use:   "move [NAME…]",
		Short: "take the secrets out of your configs",
		Long: `Move stores each literal secret of the named servers, or of all, and has their
entries start through mcpvet run, which fills it in. A project's file gets its
client's own reference instead. From then on mcpvet's backups are encrypted.
Without a NAME it also takes secrets out of comments, and does not store those.
It exits 1 if a secret has to stay, and 3 if the store cannot be opened.`,
		Example: `  mcpvet secret move --dry-run
  mcpvet secret move github
  mcpvet secret move --store file`,
		ValidArgsFunction: completeFrom(a.serverNames),
		RunE:              func(cmd *cobra.Command, names []string) error { return a.moveSecrets(cmd.Context(), names, store) },
	}
	bindStore(cmd, &store)
	cmd.Flags().BoolVar(&a.noSpawn, "no-spawn", false, "start no server; ask no hosted one whether its key is enough")
	return with(cmd, a.bindSelection, a.bindPolicy, a.bindConsent, a.bindJSON)
}

func (a *app) moveSecrets(ctx context.Context, names []string, store string) error {
	title := strings.TrimSpace("secret move " + strings.Join(names, " "))
	return a.editConfigs(ctx, title, func(editor *edit.Editor, _ *report.Change) error {
		return editor.MoveSecrets(ctx, names, store, !a.noSpawn)
	})
}
