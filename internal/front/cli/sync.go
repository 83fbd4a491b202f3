package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/edit"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

type syncOptions struct {
	from   string
	to     []string
	global bool
}

func (a *app) syncCommand() *cobra.Command {
	var options syncOptions
	cmd := &cobra.Command{
		Use:   "sync NAME --from CLIENT",
		Short: "bring a server's copies into line with one client's",
		Long: `Sync makes the other copies run what one client's does, each in its own dialect
and with its own settings kept. A client named by --to gets a copy if it has
none. A literal secret or a flagged package is never spread.`,
		Example: `  mcpvet sync filesystem --from claude-code
  mcpvet sync github --from cursor --to codex --to gemini`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeFrom(a.serverNames),
		RunE:              func(cmd *cobra.Command, args []string) error { return a.sync(cmd.Context(), options, args[0]) },
	}
	cmd.Flags().StringVar(&options.from, "from", "", "the `CLIENT` whose copy is right")
	must(cmd.MarkFlagRequired("from"))
	must(cmd.RegisterFlagCompletionFunc("from", completeFrom(known.IDs)))
	bindClients(cmd, &options.to, "to", "change only this `CLIENT`, adding a copy if need be (repeatable)")
	cmd.Flags().BoolVar(&options.global, "global", false, "write only your own files, not the project's")
	cmd.Flags().BoolVar(&a.selection.ProjectOnly, "project-only", false, "leave out everything outside the project")
	cmd.MarkFlagsMutuallyExclusive("global", "project-only")
	return with(cmd, a.bindPolicy, a.bindConsent, a.bindJSON)
}

func (a *app) sync(ctx context.Context, options syncOptions, name string) error {
	clients, err := clientsByID(append([]string{options.from}, options.to...)...)
	if err != nil {
		return err
	}
	return a.editConfigs(ctx, "sync "+name+" from "+options.from, func(editor *edit.Editor, _ *report.Change) error {
		return editor.Sync(name, clients[0], clients[1:], options.global)
	})
}
