package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/start/configured"
)

type lockOptions struct {
	ownServersFlags
	check bool
}

func (a *app) lockCommand() *cobra.Command {
	var options lockOptions
	cmd := &cobra.Command{
		Use:   "lock [NAME…]",
		Short: "approve your servers' tool definitions, or detect changes to them",
		Long: `Lock records what each server tells the model: the project's servers in its
mcpvet.lock (with --trust-project), and yours in mcpvet's state. With --check it
writes no lock, and exits 1 on any difference or on a server that it could not
reach. A pinned version does not freeze a server's tools.`,
		Example: `  mcpvet lock                                         approve what is there now
  mcpvet lock --check                                 show what has changed
  mcpvet lock --check --trust-project --project-only  the project, as in CI`,
		RunE: func(cmd *cobra.Command, names []string) error { return a.lock(cmd.Context(), options, names) },
	}
	options.bind(cmd)
	cmd.Flags().BoolVar(&options.check, "check", false, "compare with the lock, and do not change it")
	return cmd
}

func (a *app) lock(ctx context.Context, options lockOptions, names []string) error {
	run, err := a.probeOwnServers(ctx, options.ownServersFlags, names)
	if err != nil {
		return err
	}
	unreadable := slices.ContainsFunc(rule.Unreadable(run.inventory), func(f rule.Finding) bool { return f.Severity > rule.Info })
	sawAll := len(names) == 0 && len(options.selection.clients) == 0 && !unreadable
	review, err := lock.Compare(a.Machine, run.servers, lock.Reach{
		User: sawAll && !options.selection.projectOnly, Project: sawAll, TrustProject: options.trustProject,
	})
	if err != nil {
		return err
	}
	if review.Unread != nil {
		a.warn("the project's lock was not read: %v", review.Unread)
	}
	differences, unreached := run.noteChanges(review), 0
	for _, server := range run.servers {
		// A checkout that has locked nothing asks for no check.
		uninvited := server.Skipped == configured.Untrusted && len(names) == 0 && (!options.check || !review.Verdicts[server].Locked)
		if !server.Listed() && !server.Idle && !uninvited {
			unreached++
		}
	}
	if options.check {
		differences = append(differences, lockMembership(run.servers, review)...)
		run.findings, run.report.Summary = append(run.findings, differences...), checkSummary(len(differences), unreached, slices.ContainsFunc(run.servers, (*configured.Server).Listed))
	} else if run.report.Summary, err = a.approve(ctx, review, unreached); err != nil {
		return err
	}
	if err := a.showProbe(options.json, run.report, run.findings); err != nil {
		return err
	}
	if unreached > 0 || options.check && (len(differences) > 0 || unreadable || review.Unread != nil) {
		return exitWith(exitFailed)
	}
	return options.threshold.judge(run.report.Findings, rule.High)
}

// lockMembership reports whole servers that the lock lacks, or that only the lock has.
func lockMembership(servers []*configured.Server, review *lock.Review) []rule.Finding {
	var findings []rule.Finding
	for _, server := range servers {
		if server.Listed() && review.Verdicts[server].Unlocked {
			message := "it is not locked yet, and offers " + tty.Count(len(server.Tools), "tool")
			findings = append(findings, server.Probed().Differs(string(lock.Added), "", message))
		}
	}
	for _, gone := range review.Gone {
		finding := rule.Probed{Name: gone.Name}.Differs(string(lock.Removed), "", "it is locked, and no longer configured")
		finding.File = gone.Path
		findings = append(findings, finding)
	}
	return findings
}

func checkSummary(differences, unreached int, compared bool) string {
	var sentences []string
	if differences > 0 {
		sentences = append(sentences, tty.Count(differences, "difference")+" from the lock; to approve, run mcpvet lock.")
	}
	if unreached > 0 {
		sentences = append(sentences, tty.Count(unreached, "server")+" could not be checked.")
	}
	switch {
	case len(sentences) > 0:
		return strings.Join(sentences, " ")
	case compared:
		return "No difference from the lock."
	}
	return "No server was compared with the lock."
}

func (a *app) approve(ctx context.Context, review *lock.Review, unreached int) (summary string, err error) {
	paths, err := review.Approve(ctx)
	if err != nil {
		return "", fmt.Errorf("cannot write the lock: %w", err)
	}
	for i, path := range paths {
		paths[i] = a.Machine.Display(path)
	}
	if summary = "Nothing was locked."; len(paths) > 0 {
		summary = "Locked in " + strings.Join(paths, " and ") + "."
	}
	if unreached > 0 {
		summary += " Left as before: " + tty.Count(unreached, "server") + " that gave no list."
	}
	return summary, nil
}
