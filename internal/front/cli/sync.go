package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/edit"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

type syncOptions struct {
	edit.SyncRequest
	from string
	to   []string
	all  bool
}

func (a *app) syncCommand() *cobra.Command {
	var options syncOptions
	cmd := &cobra.Command{
		Use:   "sync NAME…|--all --from ID",
		Short: "bring a server's copies into line with one client's",
		Long: `Sync makes the other copies run what one client's does, each in its own dialect
and with its own settings kept. A client named by --to gets a copy if it has
none. A literal secret or a flagged package is never spread. Of several servers,
one that is refused is left out, and it exits 1. It exits 3 if a client's file
cannot be read.`,
		Example: `  mcpvet sync filesystem --from claude-code
  mcpvet sync github --from cursor --to codex --to gemini
  mcpvet sync --all --from claude-code --version-only`,
		ValidArgsFunction: completeFrom(a.serverNames),
		RunE: func(cmd *cobra.Command, args []string) error {
			if options.all == (len(args) > 0) {
				return usagef("name one or more servers, or pass --all")
			}
			options.Names = args
			return a.sync(cmd.Context(), options)
		},
	}
	cmd.Flags().StringVar(&options.from, "from", "", "the client with this `ID` has the right copy")
	must(cmd.MarkFlagRequired("from"))
	must(cmd.RegisterFlagCompletionFunc("from", completeFrom(known.IDs)))
	bindClients(cmd, &options.to, "to", "change only the client with this `ID`, adding a copy if need be (repeatable)")
	cmd.Flags().BoolVar(&options.all, "all", false, "sync every server of that client")
	cmd.Flags().BoolVar(&options.VersionOnly, "version-only", false, "change the version, and nothing else")
	cmd.Flags().BoolVar(&options.Global, "global", false, "write only your own files, not the project's")
	cmd.Flags().BoolVar(&a.selection.ProjectOnly, "project-only", false, "leave out everything outside the project")
	cmd.MarkFlagsMutuallyExclusive("global", "project-only")
	return with(cmd, a.bindPolicy, a.bindConsent, a.bindJSON)
}

func (a *app) sync(ctx context.Context, options syncOptions) error {
	clients, err := clientsByID(append([]string{options.from}, options.to...)...)
	if err != nil {
		return err
	}
	options.From, options.To = clients[0], clients[1:]
	title := "sync " + cmp.Or(strings.Join(options.Names, ", "), "all") + " from " + options.from
	return a.editConfigs(ctx, title, func(editor *edit.Editor, _ *report.Change) error { return editor.Sync(options.SyncRequest) })
}
