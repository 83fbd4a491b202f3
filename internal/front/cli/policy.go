package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/scan"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
)

func bindPolicy(cmd *cobra.Command, into *policy.Choice) {
	cmd.Flags().Func("policy", "apply the policy in `FILE`, not the project's "+policy.FileName, func(file string) error {
		// An unset variable in a CI script must not fall back on the checkout's own policy.
		if into.File = file; file == "" {
			return errors.New("name a file")
		}
		return nil
	})
	cmd.Flags().BoolVar(&into.None, "no-policy", false, "apply no policy")
	cmd.MarkFlagsMutuallyExclusive("policy", "no-policy")
}

// policyError makes a mistake in a policy a usage error.
func (a *app) policyError(err error) error {
	var mistake *policy.Error
	if !errors.As(err, &mistake) {
		return err
	}
	shown := *mistake
	shown.File = a.Machine.Display(shown.File)
	return usagef("%v\ncorrect the policy, or pass --no-policy to go without one", &shown)
}

func (a *app) openPolicy(choice policy.Choice) (*policy.Policy, error) {
	p, err := policy.Open(a.Machine, choice)
	return p, a.policyError(err)
}

func bindBaseline(cmd *cobra.Command, into *string) {
	cmd.Flags().StringVar(into, "baseline", "", "hide the findings that this JSON `REPORT` already has")
}

func (a *app) openBaseline(file string) (scan.Baseline, error) {
	if file == "" {
		return nil, nil
	}
	baseline, err := scan.ReadBaseline(a.Machine.Abs(file))
	if err != nil {
		return nil, usagef("cannot use the baseline: %v", err)
	}
	return baseline, nil
}

func (a *app) warnEach(notes []string) {
	for _, note := range notes {
		a.warn("%s", note)
	}
}
