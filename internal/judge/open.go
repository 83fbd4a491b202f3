package judge

import (
	"errors"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
)

// Open reads the chosen policy, and the baseline if one is named. A fault in either is a host.Mistake.
func Open(m host.Machine, choice policy.Choice, baseline string) (j Judge, err error) {
	j.Machine = m
	if baseline != "" {
		if j.Baseline, err = ReadBaseline(m.Abs(baseline)); err != nil {
			return j, host.Mistakef("cannot use the baseline: %v", err)
		}
	}
	j.Policy, err = policy.Open(m, choice)
	if mistake, ok := errors.AsType[*policy.Error](err); ok {
		mistake.File = m.Display(mistake.File)
		return j, host.Mistakef("%v\ncorrect the policy, or pass --no-policy to go without one", mistake)
	}
	return j, err
}
