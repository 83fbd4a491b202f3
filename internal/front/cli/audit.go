package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/feature/fleet"
	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
)

const webhookVariable = "MCPVET_WEBHOOK_URL"

type auditOptions struct {
	ownServersFlags
	consent                      consent
	registry                     string
	ids, tiers, rotated          []string
	markdown, prometheus, notify bool
	fix, init                    bool
}

func (a *app) auditCommand() *cobra.Command {
	var options auditOptions
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "check your fleet's health, tool drift and secret rotation",
		Long: `Audit checks each server in ~/.claude/mcp-registry.json: whether it works,
whether its tools are still the known ones, and when its secrets are due for
rotation. It exits 1 on a P1 alert or a high finding, and writes the registry
only with --init, --fix-registry or --rotated.`,
		Example: `  mcpvet audit --init               build the registry from your clients
  mcpvet audit --tier load-bearing  the servers that you cannot do without
  mcpvet audit --fix-registry       accept new and removed tools
  mcpvet audit --rotated github     record that you replaced its secrets`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.audit(cmd.Context(), options) },
	}
	options.bind(cmd)
	options.consent.bind(cmd)
	flags := cmd.Flags()
	flags.Lookup("strict").Usage = "exit 1 on P2 alerts and medium findings too"
	flags.Lookup("no-spawn").Usage = "shake hands with no server; look their packages up"
	flags.StringVar(&options.registry, "registry", "", "read this `FILE`, not ~/.claude/mcp-registry.json")
	flags.StringArrayVar(&options.ids, "id", nil, "only the server with this `ID` (repeatable)")
	flags.StringSliceVar(&options.tiers, "tier", nil, "only this `TIER`: load-bearing, supporting or experimental")
	flags.BoolVar(&options.markdown, "md", false, "print Markdown")
	flags.BoolVar(&options.prometheus, "prometheus", false, "print metrics for node_exporter")
	flags.BoolVar(&options.notify, "notify", false, "post P1 and P2 alerts to "+webhookVariable)
	flags.BoolVar(&options.fix, "fix-registry", false, "update known_tools and last_checked")
	flags.BoolVar(&options.init, "init", false, "add your clients' servers to the registry")
	flags.StringArrayVar(&options.rotated, "rotated", nil, "record that the secrets of `ID` were replaced today")
	cmd.MarkFlagsMutuallyExclusive("json", "md", "prometheus")
	cmd.MarkFlagsMutuallyExclusive("init", "rotated", "fix-registry")
	for _, reporting := range []string{"id", "tier", "md", "prometheus", "notify"} {
		cmd.MarkFlagsMutuallyExclusive("init", "rotated", reporting)
	}
	must(cmd.RegisterFlagCompletionFunc("tier", completeFrom(tierNames)))
	return cmd
}

func tierNames() []string {
	var names []string
	for _, tier := range fleet.Tiers() {
		names = append(names, string(tier))
	}
	return names
}

func (a *app) audit(ctx context.Context, options auditOptions) error {
	webhook := strings.TrimSpace(a.Machine.Getenv(webhookVariable))
	switch {
	case options.init:
		return a.initRegistry(ctx, options)
	case len(options.rotated) > 0:
		return a.recordRotation(ctx, options)
	case options.notify && webhook == "":
		return usagef("--notify needs the webhook's address in %s", webhookVariable)
	}
	document, results, err := a.auditFleet(ctx, options)
	if err != nil {
		return err
	}
	if document.Registry == "" {
		return a.reportNoRegistry(options, document)
	}
	if err := a.showAudit(options, document); err != nil {
		return err
	}
	var unsent error
	if options.notify && !options.consent.dryRun {
		unsent = a.notify(ctx, options, webhook, document)
	}
	if options.fix {
		if err := a.fixRegistry(ctx, options, results); err != nil {
			if unsent != nil {
				a.warn("%v", unsent)
			}
			return err
		}
	}
	switch {
	case unsent != nil:
		return unsent
	case options.threshold.failOn == never && !options.threshold.strict:
		return nil
	case document.Count(report.P1) > 0, options.threshold.strict && document.Count(report.P2) > 0:
		return exitWith(exitFailed)
	}
	return options.threshold.judge(document.Findings, rule.High)
}

func (a *app) registryPath(options auditOptions) string {
	if options.registry != "" {
		return a.Machine.Abs(options.registry)
	}
	return fleet.DefaultPath(a.Machine)
}

// loadRegistry gives an empty registry, and found as false, where there is no file.
func (a *app) loadRegistry(options auditOptions) (registry *fleet.Registry, found bool, err error) {
	path := a.registryPath(options)
	registry, err = fleet.Load(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &fleet.Registry{}, false, nil
	case err != nil:
		return nil, false, fmt.Errorf("cannot read %s: %w", a.Machine.Display(path), err)
	}
	return registry, true, nil
}

// auditFleet audits the selected entries. The report names no registry where there is none.
func (a *app) auditFleet(ctx context.Context, options auditOptions) (*report.Audit, []fleet.Checkup, error) {
	var tiers []fleet.Tier
	for _, tier := range options.tiers {
		if tiers = append(tiers, fleet.Tier(tier)); !slices.Contains(tierNames(), tier) {
			return nil, nil, usagef("there is no tier %q; the tiers are %s", tier, strings.Join(tierNames(), ", "))
		}
	}
	registry, found, err := a.loadRegistry(options)
	if err != nil || !found {
		return fleet.Report(a.header("audit"), "", nil, nil), nil, err
	}
	entries, err := registry.Select(options.ids, tiers)
	if err != nil {
		return nil, nil, usagef("%v", err)
	}
	var findings []rule.Finding
	auditor, err := a.auditor(options, &findings)
	if err != nil {
		return nil, nil, err
	}
	a.Stderr.Progress("auditing " + tty.Count(len(entries), "server"))
	results, err := auditor.Audit(ctx, entries)
	if a.Stderr.Progress(""); err != nil {
		return nil, nil, err
	}
	return fleet.Report(a.header("audit"), registry.Path, results, judge.Rows(a.Machine, findings)), results, nil
}

// auditor prepares an audit whose handshakes leave the probe rules' findings behind.
func (a *app) auditor(options auditOptions, findings *[]rule.Finding) (*fleet.Auditor, error) {
	inv, err := a.inventory(options.selection)
	if err != nil {
		return nil, err
	}
	for _, unread := range rule.Unreadable(inv) {
		a.warn("%s cannot be read, so its servers get no handshake; mcpvet scan says why", a.Machine.Display(unread.File))
	}
	auditor := &fleet.Auditor{
		Machine: a.Machine, Services: a.services(options.timeout), Endpoints: a.services(fleet.HealthTimeout),
		Candidates: configured.Select(a.Machine, inv.Servers, options.trustProject), RegistryFlag: options.registry,
	}
	if options.noSpawn {
		return auditor, nil
	}
	auditor.Probe = func(ctx context.Context, names []string) ([]*configured.Server, error) {
		run, err := a.withoutWebhook().probeOwnServers(ctx, options.ownServersFlags, names)
		if err != nil {
			return nil, err
		}
		// Findings about whole files were warned of above, and say nothing about the fleet.
		*findings = slices.DeleteFunc(run.findings, func(f rule.Finding) bool { return f.Rule.ID == "unreadable-config" })
		if review, err := lock.Compare(a.Machine, run.servers, lock.Reach{}); err != nil {
			a.warn("tools were not compared with the lock: %v", err)
		} else {
			*findings = append(*findings, run.noteChanges(review)...)
		}
		rule.Sort(*findings)
		return run.servers, nil
	}
	return auditor, nil
}

// withoutWebhook keeps the address from servers that inherit our environment: it is a credential, and they may print it.
func (a *app) withoutWebhook() *app {
	private := *a
	private.Machine.Environ = slices.DeleteFunc(slices.Clone(a.Machine.Environ), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return strings.EqualFold(name, webhookVariable)
	})
	return &private
}

func (o auditOptions) forMachines() bool { return o.json || o.markdown || o.prometheus }

func (a *app) showAudit(options auditOptions, document *report.Audit) error {
	switch {
	case options.markdown:
		return a.print(a.view().AuditMarkdown(document))
	case options.prometheus:
		return a.print(render.Prometheus(document))
	}
	return show(a, options.json, document, render.View.Audit)
}

func (a *app) noRegistry(options auditOptions) string {
	words := []string{"mcpvet", "audit", "--init"}
	if options.registry != "" {
		words = append(words, "--registry", options.registry)
	}
	return fmt.Sprintf("there is no registry at %s; to build one, run: %s", a.Machine.Display(a.registryPath(options)), launch.Join(words))
}

func (a *app) reportNoRegistry(options auditOptions, empty *report.Audit) error {
	switch message := a.noRegistry(options); {
	// A mistyped path must not let a strict run pass.
	case options.threshold.strict && options.registry != "":
		return usagef("%s", message)
	case options.forMachines():
		a.warn("%s", message)
		return a.showAudit(options, empty)
	default:
		return a.print(a.Stdout.Wrap("", "  ", secret.Printable(message)))
	}
}

func (a *app) notify(ctx context.Context, options auditOptions, webhook string, document *report.Audit) error {
	body, err := render.SlackMessage(document)
	if body != nil {
		err = a.services(options.timeout).Post(ctx, webhook, body)
	}
	if err != nil {
		return fmt.Errorf("the alerts were not posted: %w", err)
	}
	return nil
}
