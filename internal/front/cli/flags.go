package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// selection holds the flags that say which entries a command looks at.
type selection struct {
	projectOnly bool
	clients     []string
}

func (s *selection) bind(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&s.projectOnly, "project-only", false, "leave out everything outside the project")
	bindClients(cmd, &s.clients, "client", "only the client with this `ID` (repeatable)")
}

func bindClients(cmd *cobra.Command, into *[]string, name, usage string) {
	cmd.Flags().StringSliceVar(into, name, nil, usage)
	must(cmd.RegisterFlagCompletionFunc(name, completeFrom(known.IDs)))
}

func completeFrom(choices func() []string) cobra.CompletionFunc {
	return func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return choices(), cobra.ShellCompDirectiveNoFileComp
	}
}

func (s selection) options(files ...string) inventory.Options {
	return inventory.Options{Files: files, ProjectOnly: s.projectOnly, Clients: s.clients}
}

// acceptNoSpawn lets a script pass --no-spawn to a command that starts no server unless it is told to.
func acceptNoSpawn(cmd *cobra.Command) {
	cmd.Flags().Bool("no-spawn", false, "start no server")
	must(cmd.Flags().MarkHidden("no-spawn"))
}

// threshold holds the flags that say which findings make a command exit 1.
type threshold struct {
	strict bool
	failOn rule.Severity
}

func (t *threshold) bind(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&t.strict, "strict", false, "exit 1 on medium findings too")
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
	if report.Worst(findings) >= limit {
		return exitWith(exitFailed)
	}
	return nil
}
