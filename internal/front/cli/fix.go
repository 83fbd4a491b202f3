package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/edit"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

type fixOptions struct {
	editing
	pinning pinning
	rules   []string
}

func (a *app) fixCommand() *cobra.Command {
	var options fixOptions
	cmd := &cobra.Command{
		Use:   "fix",
		Short: "apply the remedies of the scan's findings",
		Long: `Fix pins packages to verified versions, lifts vulnerable pins, corrects variable
syntax, entry shapes, off switches and syntax that a client refuses, and removes
malware. It swaps a secret for a reference only where a variable already holds
the same value. It lists what it leaves, and exits 3 if a look-up failed.`,
		Example: `  mcpvet fix --dry-run
  mcpvet fix --rule unpinned-package --project-only`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.fix(cmd.Context(), options) },
	}
	cmd.Flags().StringSliceVar(&options.rules, "rule", nil, "only findings of the rule with this `ID` (repeatable)")
	must(cmd.RegisterFlagCompletionFunc("rule", completeFrom(ruleIDs)))
	options.selection.bind(cmd)
	options.pinning.bind(cmd)
	bindPolicy(cmd, &options.policy)
	options.consent.bindEditing(cmd)
	return cmd
}

func (a *app) fix(ctx context.Context, options fixOptions) error {
	if err := checkRules(options.rules...); err != nil {
		return err
	}
	pinner, err := a.pinner(options.pinning)
	if err != nil {
		return err
	}
	pinner.Progress = a.counter("verifying")
	var outcome edit.Outcome
	err = a.editConfigs(ctx, options.editing, "fix", func(editor *edit.Editor, result *report.Change) (err error) {
		outcome, err = editor.Fix(ctx, pinner, options.rules)
		a.Stderr.Progress("")
		result.Fixed = judge.Rows(a.Machine, outcome.Fixed)
		for _, left := range outcome.Left {
			row := judge.Rows(a.Machine, []rule.Finding{left.Finding})[0]
			result.Left = append(result.Left, report.Left{Finding: row, Reason: secret.Mask(left.Reason)})
		}
		return err
	})
	if err == nil && outcome.Unfinished {
		return exitWith(exitUnfinished)
	}
	return err
}
