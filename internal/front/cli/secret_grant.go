package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/edit"
	"github.com/mcpvet/mcpvet/internal/model/grants"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func (a *app) secretGrantCommand() *cobra.Command {
	var leeway edit.Leeway
	var off bool
	cmd := &cobra.Command{
		Use:   "grant NAME",
		Short: "let a server have the secrets that its entry refers to",
		Long: `Grant shows which command would receive which secrets, and asks. It is needed
after you have edited such an entry by hand, and for op:// and pass://. Run it
in your usual shell: the server inherits only the variables that are set here.`,
		Example: `  mcpvet secret grant github
  mcpvet secret grant aws --pass AWS_PROFILE
  mcpvet secret grant github --off`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeFrom(a.serverNames),
		RunE: func(cmd *cobra.Command, args []string) error {
			if slices.ContainsFunc(leeway.Variables, func(name string) bool { return !secret.VariableName(name) }) {
				return usagef("--pass takes the name of a variable, without a value")
			}
			// The policy has its say at each start.
			a.policy.None = true
			if off {
				return a.editConfigs(cmd.Context(), "secret grant --off "+args[0], func(editor *edit.Editor, _ *report.Change) error {
					return editor.Revoke(args[0])
				})
			}
			if !a.dryRun {
				err := grants.Adopt(cmd.Context(), a.Machine)
				if err != nil {
					return err
				}
			}
			return a.editConfigs(cmd.Context(), "secret grant "+args[0], func(editor *edit.Editor, _ *report.Change) error {
				return editor.Grant(args[0], leeway)
			})
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&leeway.Variables, "pass", nil, "let the variable `NAME` through with any value (repeatable)")
	flags.BoolVar(&leeway.Project, "trust-project", false, "let it start in this project, whatever files that holds")
	flags.BoolVar(&off, "off", false, "take its grants back")
	cmd.MarkFlagsMutuallyExclusive("off", "pass")
	cmd.MarkFlagsMutuallyExclusive("off", "trust-project")
	a.bindClient(cmd)
	return with(cmd, a.bindConsent, a.bindJSON)
}
