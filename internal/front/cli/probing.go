package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/cost"
	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/tokens"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

// probeFlags are those of every command that starts servers.
type probeFlags struct {
	threshold     threshold
	timeout       time.Duration
	json, noSpawn bool
}

func (f *probeFlags) bind(cmd *cobra.Command) {
	f.threshold.bind(cmd)
	bindJSON(cmd, &f.json)
	bindTimeLimit(cmd, &f.timeout, "timeout", "give each server this `TIME`: milliseconds, or such as 10s (default 30s)")
	cmd.Flags().BoolVar(&f.noSpawn, "no-spawn", false, "start no server; use the stored results")
}

// probeUntilInterrupted turns Ctrl-C into a cancelled context while work runs, so that servers are ended before we are.
func (a *app) probeUntilInterrupted(ctx context.Context, work func(context.Context) error) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()
	err := work(ctx)
	if a.Stderr.Progress(""); ctx.Err() != nil {
		return errors.New("interrupted; every server has been ended")
	}
	return err
}

func (a *app) probeProgress(done, total int) {
	a.Stderr.Progress(fmt.Sprintf("probing servers: %d of %d done", done, total))
}

// ownServersFlags are those of the commands that start the user's own servers.
type ownServersFlags struct {
	probeFlags
	selection    selection
	trustProject bool
}

func (f *ownServersFlags) bind(cmd *cobra.Command) {
	f.probeFlags.bind(cmd)
	f.selection.bind(cmd)
	cmd.Flags().BoolVar(&f.trustProject, "trust-project", false, "start the project's servers too, and start all in its folder")
}

// A probeRun is the configured servers after their probes. Servers and the report's rows have the same order.
type probeRun struct {
	inventory *inventory.Inventory
	servers   []*configured.Server
	report    *report.Probe
	findings  []rule.Finding
}

// probeOwnServers probes the entries of those names, or all, and runs the rules on their tools.
func (a *app) probeOwnServers(ctx context.Context, flags ownServersFlags, names []string) (*probeRun, error) {
	inv, err := a.inventory(flags.selection)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if len(inv.Named(name)) == 0 {
			return nil, usagef("no server is called %q; mcpvet scan lists them", name)
		}
	}
	entries := slices.DeleteFunc(slices.Clone(inv.Servers), func(s *inventory.Server) bool { return len(names) > 0 && !slices.Contains(names, s.Name) })
	run := &probeRun{inventory: inv, report: a.newProbeReport()}
	if err := a.probeUntilInterrupted(ctx, func(ctx context.Context) (err error) {
		run.servers, err = configured.Probe(ctx, a.Machine, configured.Select(a.Machine, entries, flags.trustProject), configured.Options{
			Options:      probe.Options{Timeout: flags.timeout, Version: a.Version},
			TrustProject: flags.trustProject, NoSpawn: flags.noSpawn, Progress: a.probeProgress,
		})
		return a.unlessOnlyUnstored(len(run.servers), err)
	}); err != nil {
		return nil, err
	}
	var probed []rule.Probed
	for _, server := range run.servers {
		row := configured.Row(server.Name, server.Skipped, server.Result, server.StoredAt)
		row.Clients = server.Clients()
		run.report.Servers, probed = append(run.report.Servers, row), append(probed, server.Probed())
	}
	for _, total := range cost.Totals(run.servers) {
		run.report.Clients = append(run.report.Clients, report.ClientCost{
			Client: total.Client.ID, Loading: string(cmp.Or(total.Client.Tools.Loading, "unknown")),
			Tools: total.Tools, Tokens: total.Tokens, Uncounted: total.Uncounted,
		})
	}
	run.findings = append(rule.Tools(probed), rule.Unreadable(inv)...)
	return run, nil
}

// unlessOnlyUnstored lets a run go on that has its results, and only failed to keep them.
func (a *app) unlessOnlyUnstored(results int, err error) error {
	if err == nil || results == 0 {
		return err
	}
	if !errors.Is(err, context.Canceled) {
		a.warn("the results were not stored: %v", err)
	}
	return nil
}

func (a *app) newProbeReport() *report.Probe {
	return &report.Probe{Header: a.header("probe"), Tokenizer: tokens.Encoding, Servers: []report.ProbedServer{}, Clients: []report.ClientCost{}}
}

// noteChanges puts the differences from the lock into the rows, and gives their findings.
func (run *probeRun) noteChanges(review *lock.Review) []rule.Finding {
	var findings []rule.Finding
	for i, server := range run.servers {
		for _, change := range review.Verdicts[server].Changes {
			row := &run.report.Servers[i]
			row.Changes = append(row.Changes, report.ToolChange{Kind: string(change.Kind), Tool: report.Optional(change.Tool), Details: report.List(change.Details)})
			message := strings.Join(change.Details, "; ")
			if change.Tool != "" {
				message = strings.TrimSuffix(fmt.Sprintf("%s was %s: %s", change.Tool, change.Kind, message), ": ")
			}
			findings = append(findings, server.Probed().Differs(string(change.Kind), change.Tool, message))
		}
	}
	return findings
}

func (a *app) showProbe(asJSON bool, document *report.Probe, findings []rule.Finding) error {
	rule.Sort(findings)
	document.Findings = judge.Rows(a.Machine, findings)
	return show(a, asJSON, document, render.View.Probe)
}
