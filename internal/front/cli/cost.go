package cli

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/feature/cost"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func (a *app) costCommand() *cobra.Command {
	var budget *int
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
		RunE:              func(cmd *cobra.Command, names []string) error { return a.cost(cmd.Context(), budget, names) },
	}
	cmd.Flags().Func("budget", "exit 1 if a client's tools cost more than `TOKENS` (default: the policy's budget)", func(text string) error {
		tokens, err := strconv.Atoi(text)
		if err != nil || tokens < 0 {
			return errors.New("give a whole number of tokens")
		}
		budget = &tokens
		return nil
	})
	return with(cmd, a.bindOwnServers)
}

func (a *app) cost(ctx context.Context, budget *int, names []string) error {
	// A broken policy stops it even in a stranger's checkout, as it may hold the budget.
	if _, err := a.openJudge(); err != nil {
		return err
	}
	request, err := a.ownServers(names)
	if err != nil {
		return err
	}
	document, err := a.probe(ctx, func(ctx context.Context) (*report.Probe, error) {
		return cost.Run(ctx, request, a.verbose)
	})
	if err != nil {
		return err
	}
	if budget == nil {
		budget = new(cmp.Or(request.Judge.Policy.Budget(), math.MaxInt))
	}
	budget = new(min(*budget, cmp.Or(request.Judge.Policy.OfMachine().Budget(), math.MaxInt)))
	if over := cost.Over(document, *budget); len(over) > 0 {
		a.warn("over the budget of %s tokens: %s", tty.Thousands(*budget), strings.Join(over, ", "))
		return exitWith(exitFailed)
	}
	return a.threshold.check(document.Findings, never)
}
