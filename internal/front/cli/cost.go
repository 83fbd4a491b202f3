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

type costOptions struct {
	ownServersFlags
	budget    int
	hasBudget bool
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
	return cmd
}

func (a *app) cost(ctx context.Context, options costOptions, names []string) error {
	request, err := a.ownServers(options.ownServersFlags, names)
	if err != nil {
		return err
	}
	var document *report.Probe
	if err := a.untilInterrupted(ctx, func(ctx context.Context) (err error) {
		document, err = cost.Run(ctx, request, a.verbose)
		return err
	}); err != nil {
		return err
	}
	if err := a.showProbe(options.probeFlags, document); err != nil {
		return err
	}
	if !options.hasBudget {
		options.budget = cmp.Or(request.Judge.Policy.Budget(), math.MaxInt)
	}
	if over := cost.Over(document, options.budget); len(over) > 0 {
		a.warn("over the budget of %s tokens: %s", tty.Thousands(options.budget), strings.Join(over, ", "))
		return exitWith(exitFailed)
	}
	return options.threshold.check(document.Findings, never)
}
