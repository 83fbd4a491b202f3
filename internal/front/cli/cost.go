package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/feature/cost"
	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

type costOptions struct {
	ownServersFlags
	budget    int
	hasBudget bool
	policy    policy.Choice
}

func (a *app) costCommand() *cobra.Command {
	var options costOptions
	cmd := &cobra.Command{
		Use:   "cost [NAME…]",
		Short: "count the tools and context tokens of each server and client",
		Long: `Cost starts your servers as their clients would, lists their tools and counts
the tokens of the definitions. It calls no tool. A project's own servers start
only with --trust-project. It exits 1 only if a flag or the policy sets a limit.`,
		Example: `  mcpvet cost                   every server of yours
  mcpvet cost github --verbose  one server, and its heaviest tools
  mcpvet cost --budget 20000    fail if any client is offered more`,
		ValidArgsFunction: completeFrom(a.serverNames),
		RunE:              func(cmd *cobra.Command, names []string) error { return a.cost(cmd.Context(), options, names) },
	}
	options.bind(cmd)
	cmd.Flags().Func("budget", "exit 1 if a client's tools cost more than `TOKENS` (default: the policy's budget)", func(text string) (err error) {
		options.hasBudget = true
		if options.budget, err = strconv.Atoi(text); err != nil || options.budget < 0 {
			return errors.New("give a whole number of tokens")
		}
		return nil
	})
	bindPolicy(cmd, &options.policy)
	return cmd
}

func (a *app) cost(ctx context.Context, options costOptions, names []string) error {
	p, err := a.openPolicy(options.policy)
	if err != nil {
		return err
	}
	if !options.hasBudget && p.Budget() > 0 {
		options.budget, options.hasBudget = p.Budget(), true
	}
	run, err := a.probeOwnServers(ctx, options.ownServersFlags, names)
	if err != nil {
		return err
	}
	if review, err := lock.Compare(a.Machine, run.servers, lock.Reach{}); err != nil {
		a.warn("tools were not compared with the lock: %v", err)
	} else {
		run.findings = append(run.findings, run.noteChanges(review)...)
	}
	db, err := catalog.Open(a.Machine, "")
	if err != nil {
		return err
	}
	for i, server := range run.servers {
		row := &run.report.Servers[i]
		row.Advice = report.List(cost.Advice(server, db))
		if a.verbose {
			for _, tool := range cost.Heaviest(server.Tools, 10) {
				row.Heaviest = append(row.Heaviest, report.ToolCost{Name: server.Mask(tool.Name), Tokens: tool.Tokens})
			}
		}
	}
	var over []string
	for _, c := range run.report.Clients {
		if options.hasBudget && c.Tokens > options.budget {
			over = append(over, fmt.Sprintf("%s (%s)", c.Client, tty.Thousands(c.Tokens)))
		}
	}
	if err := a.showProbe(options.json, run.report, run.findings); err != nil {
		return err
	}
	if len(over) > 0 {
		a.warn("over the budget of %s tokens: %s", tty.Thousands(options.budget), strings.Join(over, ", "))
		return exitWith(exitFailed)
	}
	return options.threshold.judge(run.report.Findings, never)
}
