package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/edit"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func (a *app) disableCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "disable NAME…",
		Short: "switch servers off, and keep their entries",
		Long: `Disable uses the off switch that each client obeys. Where a client has none, the
entry is parked in mcpvet's state, comments and all, and the scan lists it as
off. mcpvet enable brings it back.`,
		Example: `  mcpvet disable playwright
  mcpvet disable github sentry --client cursor`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeFrom(a.serverNames),
		RunE: func(cmd *cobra.Command, names []string) error {
			// No policy has a say in this, so a broken one is no obstacle.
			a.policy.None, a.policy.WithoutMachine = true, true
			return a.editConfigs(cmd.Context(), "disable "+strings.Join(names, " "), func(editor *edit.Editor, _ *report.Change) error {
				return editor.Disable(names...)
			})
		},
	}
	return with(cmd, a.bindSelection, a.bindConsent, a.bindJSON, acceptNoSpawn)
}

func (a *app) enableCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "enable NAME…",
		Short: "switch servers on again",
		Long: `Enable clears the off switches of those servers, whoever set them, and puts
parked entries back. It exits 1 for malware, for what the policy denies, and
where only an administrator can switch a server on.`,
		Example:           "  mcpvet enable playwright",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeFrom(a.serverNames),
		RunE: func(cmd *cobra.Command, names []string) error {
			return a.editConfigs(cmd.Context(), "enable "+strings.Join(names, " "), func(editor *edit.Editor, _ *report.Change) error {
				return editor.Enable(names...)
			})
		},
	}
	return with(cmd, a.bindSelection, a.bindPolicy, a.bindConsent, a.bindJSON, acceptNoSpawn)
}
