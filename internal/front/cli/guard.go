package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/feature/edit"
	"github.com/mcpvet/mcpvet/internal/feature/verify"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func (a *app) guardCommand() *cobra.Command {
	var all, off, plain bool
	var verifier verify.Verifier
	var jailing edit.Jailing
	cmd := &cobra.Command{
		Use:   "guard NAME…|--all",
		Short: "let only a server's approved tools reach the model",
		Long: `Guard locks a server's tools, and has each client start it through mcpvet run.
A tool that is new or has changed is then withheld until mcpvet lock approves
it. A pinned package is installed once, and starts without its launcher. Run it
again after mcpvet has moved. It exits 1 if a copy cannot be guarded.`,
		Example: `  mcpvet guard --all
  mcpvet guard notes --jail --write ~/notes --allow-host api.example.com
  mcpvet guard github --off        the entry as it was
  mcpvet guard --all --off --plain  before you remove mcpvet`,
		ValidArgsFunction: completeFrom(a.serverNames),
		RunE: func(cmd *cobra.Command, names []string) error {
			switch {
			case all == (len(names) > 0):
				return usagef("name the servers, or pass --all")
			case plain && !off:
				return usagef("--plain goes with --off")
			case off && (len(jailing.Words()) > 0 || jailing.Drop != nil || jailing.Off):
				return usagef("--off takes the whole guard away, and goes with no flag of the jail")
			case off:
				return a.unguard(cmd.Context(), names, plain)
			}
			return a.guard(cmd.Context(), names, &verifier, &jailing)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&all, "all", false, "take every server of your own")
	flags.BoolVar(&off, "off", false, "take the guard away")
	flags.BoolVar(&plain, "plain", false, "with --off, also write stored secrets back and drop the guard's tool filter")
	bindJail(cmd, &jailing.Jail)
	flags.StringArrayVar(&jailing.Drop, "drop", nil, "take this `PATH|HOST` from the jail again (repeatable)")
	flags.BoolVar(&jailing.Off, "no-jail", false, "take only the jail away")
	flags.BoolVar(&a.trustProject, "trust-project", false, "start the servers in the project's folder")
	flags.BoolVar(&a.noSpawn, "no-spawn", false, "start no server; approve the stored results")
	flags.BoolVar(&verifier.Offline, "offline", false, "ask no outside service; a server without an installed copy keeps its launcher")
	flags.BoolVar(&verifier.NoAudit, "no-audit", false, "do not ask OSV whether a dependency is malware")
	a.bindServerTimeout(cmd)
	with(cmd, a.bindSelection, a.bindPolicy, a.bindConsent, a.bindJSON)
	flags.Lookup("yes").Usage = "ask nothing, and also approve tools that have a critical or high finding"
	return cmd
}

func (a *app) guard(ctx context.Context, names []string, verifier *verify.Verifier, jailing *edit.Jailing) error {
	if err := a.settleJailing(ctx, jailing); err != nil {
		return err
	}
	request, err := a.ownServers(names)
	if err != nil {
		return err
	}
	verifier.Services = a.services()
	stock := &edit.Stock{Verifier: verifier, DryRun: a.dryRun, Jails: jailing.Wants}
	defer a.pruneStore(ctx)
	defer stock.Release()
	err = a.fillStore(ctx, func(ctx context.Context) error { return stock.ForGuard(ctx, request) })
	if err != nil {
		return err
	}
	guarding, err := untilInterrupted(ctx, a, func(ctx context.Context) (*edit.Guarding, error) { return edit.InspectForGuard(ctx, request) })
	if err != nil {
		return err
	}
	_, err = a.consentToSuspects(guarding.Proposal)
	if err != nil {
		return err
	}
	_, err = untilInterrupted(ctx, a, func(ctx context.Context) (any, error) { return nil, jailing.Try(ctx, guarding) })
	if err != nil {
		return err
	}
	// The request has the policies that count here.
	a.policy = policy.Choice{None: true}
	return a.editConfigs(ctx, guardTitle(names), func(editor *edit.Editor, _ *report.Change) error {
		editor.Installs = true
		editor.Report(stock)
		return editor.Guard(guarding)
	})
}

func bindJail(cmd *cobra.Command, jail *launch.Jail) {
	flags := cmd.Flags()
	flags.BoolVar(&jail.On, "jail", false, "keep the server from your files and the network (Linux)")
	flags.StringArrayVar(&jail.Read, "read", nil, "let the jailed server read this `PATH` (repeatable)")
	flags.StringArrayVar(&jail.Write, "write", nil, "let the jailed server read and write this `PATH` (repeatable)")
	flags.StringArrayVar(&jail.Hosts, "allow-host", nil, "let the jailed server reach this `HOST[:PORT]` (repeatable)")
}

func (a *app) settleJailing(ctx context.Context, jailing *edit.Jailing) (err error) {
	jailing.DryRun = a.dryRun
	err = jailing.Settle(ctx, a.Machine)
	if err == nil && jailing.On {
		jailing.Catalog, err = catalog.Open(a.Machine, "")
	}
	return err
}

func (a *app) unguard(ctx context.Context, names []string, plain bool) error {
	// Only the machine's policy has a say in this.
	a.policy = policy.Choice{None: true}
	defer a.pruneStore(ctx)
	return a.editConfigs(ctx, guardTitle(names)+" --off", func(editor *edit.Editor, _ *report.Change) error {
		return editor.Unguard(ctx, names, plain)
	})
}

func guardTitle(names []string) string { return "guard " + cmp.Or(strings.Join(names, " "), "--all") }
