package cli

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// threshold holds the flags that say which findings make a command exit 1.
type threshold struct {
	strict bool
	failOn rule.Severity
}

// strictMeans is the same in every command, each of which goes on to say what its warnings are.
const strictMeans = "fail on warnings too: "

func (t *threshold) bind(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&t.strict, "strict", false, strictMeans+"medium findings")
	cmd.Flags().Func("fail-on", "exit 1 from this `SEVERITY` up: critical, high, medium, low, info, or none", func(name string) error {
		if name == "none" {
			t.failOn = never
			return nil
		}
		return t.failOn.UnmarshalText([]byte(name))
	})
	must(cmd.RegisterFlagCompletionFunc("fail-on", completeFrom(func() []string { return append(report.SeverityNames(), "none") })))
}

// never is the threshold that no finding reaches.
const never = rule.Critical + 1

// check fails where a finding reaches the threshold: that of the flags, or else the command's own.
func (t threshold) check(findings []report.Finding, usual rule.Severity) error {
	limit := cmp.Or(t.failOn, usual)
	if t.strict {
		limit = min(limit, rule.Medium)
	}
	if slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Severity >= limit }) {
		return exitWith(exitFailed)
	}
	return nil
}
