package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/judge"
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

// judging holds the flags that say what findings are judged by.
type judging struct {
	policy   policy.Choice
	baseline string
}

func (f *judging) bind(cmd *cobra.Command) {
	bindPolicy(cmd, &f.policy)
	cmd.Flags().StringVar(&f.baseline, "baseline", "", "hide the findings that this JSON `REPORT` already has")
}

func (f judging) open(m host.Machine) (judge.Judge, error) {
	return judge.Open(m, f.policy, f.baseline)
}

func (a *app) warnEach(notes []string) {
	for _, note := range notes {
		a.warn("%s", note)
	}
}
