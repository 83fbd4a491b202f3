package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/edit"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func (a *app) fixCommand() *cobra.Command {
	var pinner edit.Pinner
	var rules []string
	var recursive bool
	var store string
	cmd := &cobra.Command{
		Use:   "fix [--recursive [DIR]]",
		Short: "apply the remedies of the scan's findings",
		Long: `Fix pins packages to what runs now, lifts vulnerable and older pins, corrects
variable syntax, entry shapes, off switches and syntax that a client refuses,
moves servers to where their client reads them, removes malware, and switches
off what the policy refuses. It swaps a secret for a variable that is sure to
reach the client, or else moves it as mcpvet secret move does, and takes secrets
out of comments. It lists what it leaves; a failed look-up exits 3.

What you may have meant is changed only if --rule names it: auto-approve,
insecure-transport, privileged-container, and portability for a BOM.`,
		Example: `  mcpvet fix --dry-run
  mcpvet fix --rule unpinned-package --project-only
  mcpvet fix --recursive ~/code`,
		RunE: func(cmd *cobra.Command, dirs []string) (err error) {
			if recursive {
				a.Machine.Project, err = a.treeTop(dirs)
			} else if len(dirs) > 0 {
				err = usagef("fix takes a folder only with --recursive")
			}
			if err != nil {
				return err
			}
			return a.fix(cmd.Context(), &pinner, rules, recursive, store)
		},
	}
	cmd.Flags().BoolVarP(&recursive, "recursive", "r", false, "fix only project files, in and below the folder that you name")
	cmd.Flags().StringSliceVar(&rules, "rule", nil, "only findings of the rule with this `ID` (repeatable)")
	must(cmd.RegisterFlagCompletionFunc("rule", completeFrom(ruleIDs)))
	bindStore(cmd, &store)
	a.bindPinning(cmd, &pinner)
	return with(cmd, a.bindSelection, a.bindPolicy, a.bindConsent, a.bindJSON)
}

func (a *app) fix(ctx context.Context, pinner *edit.Pinner, rules []string, recursive bool, store string) error {
	if err := checkRules(rules...); err != nil {
		return err
	}
	if err := a.equip(pinner); err != nil {
		return err
	}
	pinner.Progress = a.counter("verifying")
	return a.editConfigs(ctx, "fix", func(editor *edit.Editor, result *report.Change) (err error) {
		var outcome edit.Outcome
		if recursive {
			outcome, err = editor.FixTree(ctx, pinner, rules, a.policy == policy.Choice{})
		} else {
			outcome, err = editor.Fix(ctx, pinner, rules)
		}
		a.Stderr.Progress("")
		if err == nil && !recursive {
			outcome, err = editor.FixSecrets(ctx, outcome, store)
		}
		if err == nil && !recursive {
			outcome, err = editor.Enforce(outcome)
		}
		editor.Unfinished = outcome.Unfinished
		result.Fixed = judge.Rows(a.Machine, outcome.Fixed)
		for _, left := range outcome.Left {
			row := judge.Rows(a.Machine, []rule.Finding{left.Finding})[0]
			result.Left = append(result.Left, report.Left{Finding: row, Reason: secret.Mask(left.Reason)})
		}
		return err
	})
}
