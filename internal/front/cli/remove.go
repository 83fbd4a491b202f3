package cli

import (
	"sync"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/edit"
	"github.com/mcpvet/mcpvet/internal/feature/usage"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func (a *app) removeCommand() *cobra.Command {
	var global bool
	cmd := &cobra.Command{
		Use:   "remove NAME",
		Short: "take a server out of your clients' configs",
		Long: `Remove takes out every entry of that name that applies in this project, your
own files included. Entries of plugins, administrators and other projects stay.`,
		Example: `  mcpvet remove github
  mcpvet remove github --client cursor --project-only`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeFrom(a.serverNames),
		RunE: func(cmd *cobra.Command, args []string) error {
			// No policy has a say in a removal, so a broken one is no obstacle.
			a.policy.None, a.policy.WithoutMachine = true, true
			defer a.pruneStore(cmd.Context())
			history := sync.OnceValues(func() (*report.Usage, error) {
				return a.readUsage(inventory.Options{}, usage.Request{Signs: true, InPassing: true})
			})
			return a.editConfigs(cmd.Context(), "remove "+args[0], func(editor *edit.Editor, _ *report.Change) error {
				return editor.RemoveTried(args[0], global, history)
			})
		},
	}
	cmd.Flags().BoolVar(&global, "global", false, "write only your own user-wide entries, not the project's")
	a.bindSelection(cmd)
	cmd.MarkFlagsMutuallyExclusive("global", "project-only")
	return with(cmd, a.bindConsent, a.bindJSON)
}
