package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/fleet"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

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
	flags.BoolVar(&options.notify, "notify", false, "post P1 and P2 alerts to "+fleet.WebhookVariable)
	flags.BoolVar(&options.fix, "fix-registry", false, "update known_tools and last_checked")
	flags.BoolVar(&options.init, "init", false, "add your clients' servers to the registry")
	flags.StringArrayVar(&options.rotated, "rotated", nil, "record that the secrets of `ID` were replaced today")
	cmd.MarkFlagsMutuallyExclusive("json", "sarif", "md", "prometheus")
	cmd.MarkFlagsMutuallyExclusive("init", "rotated", "fix-registry")
	for _, reporting := range []string{"id", "tier", "sarif", "md", "prometheus", "notify"} {
		cmd.MarkFlagsMutuallyExclusive("init", "rotated", reporting)
	}
	must(cmd.RegisterFlagCompletionFunc("tier", completeFrom(fleet.TierNames)))
	return cmd
}

func (a *app) audit(ctx context.Context, options auditOptions) error {
	servers, err := a.ownServers(options.ownServersFlags, nil)
	if err != nil {
		return err
	}
	request := fleet.Request{Request: servers, File: options.registry, IDs: options.ids, Tiers: options.tiers}
	webhook := strings.TrimSpace(a.Machine.Getenv(fleet.WebhookVariable))
	switch {
	case options.init:
		return a.initRegistry(ctx, options, request)
	case len(options.rotated) > 0:
		return a.recordRotation(ctx, options, request)
	case options.notify && webhook == "":
		return usagef("--notify needs the webhook's address in %s", fleet.WebhookVariable)
	}
	var document *report.Audit
	var results []fleet.Checkup
	if err := a.untilInterrupted(ctx, func(ctx context.Context) (err error) {
		a.Stderr.Progress("auditing")
		document, results, err = request.Run(ctx)
		return err
	}); err != nil {
		return err
	}
	a.warnEach(document.Notes)
	if document.Registry == "" {
		return a.reportNoRegistry(options, request.NoRegistry(), document)
	}
	if err := a.showAudit(options, document); err != nil {
		return err
	}
	var unsent error
	if options.notify && !options.consent.dryRun {
		unsent = a.notify(ctx, options, webhook, document)
	}
	if options.fix {
		if err := a.fixRegistry(ctx, options, request.Path(), results); err != nil {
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
	return options.threshold.check(document.Findings, rule.High)
}

func (o auditOptions) forMachines() bool { return o.json || o.sarif || o.markdown || o.prometheus }

func (a *app) showAudit(options auditOptions, document *report.Audit) error {
	switch {
	case options.sarif:
		return a.showSARIF(document.Header, document.Judged)
	case options.markdown:
		return a.print(a.view().AuditMarkdown(document))
	case options.prometheus:
		return a.print(render.Prometheus(document))
	}
	return show(a, options.json, document, render.View.Audit)
}

func (a *app) reportNoRegistry(options auditOptions, message string, empty *report.Audit) error {
	switch {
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
