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
	request                      fleet.Request
	rotated, periods, dates      []string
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
  mcpvet audit --init --tier github=load-bearing --rotation-days 90
  mcpvet audit --tier load-bearing  the servers that you cannot do without
  mcpvet audit --fix-registry       accept new and removed tools
  mcpvet audit --rotated github     record that you replaced its secrets`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.audit(cmd.Context(), options) },
	}
	with(cmd, a.bindOwnServers, a.bindConsent)
	flags := cmd.Flags()
	flags.Lookup("strict").Usage = strictMeans + "P2 alerts and medium findings"
	flags.Lookup("no-spawn").Usage = "start no server; look their packages up"
	flags.StringVar(&options.request.File, "registry", "", "read this `FILE`, not ~/.claude/mcp-registry.json")
	flags.StringArrayVar(&options.request.IDs, "id", nil, "only the server with this `ID` (repeatable)")
	flags.StringSliceVar(&options.request.Tiers, "tier", nil, "only this `TIER`: load-bearing, supporting or experimental; with --init, set [ID=]TIER")
	flags.StringSliceVar(&options.periods, "rotation-days", nil, "with --init, rotate secrets every `[ID=]DAYS`")
	flags.StringArrayVar(&options.dates, "last-rotated", nil, "with --init, they were replaced on `[ID=]DATE`")
	flags.BoolVar(&options.markdown, "md", false, "print Markdown")
	flags.BoolVar(&options.prometheus, "prometheus", false, "print metrics for node_exporter")
	flags.BoolVar(&options.notify, "notify", false, "post P1 and P2 alerts to "+fleet.WebhookVariable)
	flags.BoolVar(&options.fix, "fix-registry", false, "update known_tools and last_checked")
	flags.BoolVar(&options.init, "init", false, "add your clients' servers to the registry")
	flags.StringArrayVar(&options.rotated, "rotated", nil, "record that the secrets of `ID` were replaced today")
	cmd.MarkFlagsMutuallyExclusive("json", "sarif", "md", "prometheus")
	cmd.MarkFlagsMutuallyExclusive("init", "rotated", "fix-registry")
	for _, reporting := range []string{"id", "sarif", "md", "prometheus", "notify"} {
		cmd.MarkFlagsMutuallyExclusive("init", "rotated", reporting)
	}
	cmd.MarkFlagsMutuallyExclusive("rotated", "tier")
	must(cmd.RegisterFlagCompletionFunc("tier", completeFrom(fleet.Tiers)))
	return cmd
}

func (a *app) audit(ctx context.Context, options auditOptions) (err error) {
	request := options.request
	request.Request, err = a.ownServers(nil)
	if err != nil {
		return err
	}
	webhook := strings.TrimSpace(a.Machine.Getenv(fleet.WebhookVariable))
	switch {
	case options.init:
		return a.initRegistry(ctx, request, options)
	case len(options.periods)+len(options.dates) > 0:
		return usagef("--rotation-days and --last-rotated go with --init")
	case len(options.rotated) > 0:
		return a.recordRotation(ctx, request, options.rotated)
	case options.notify && webhook == "":
		return usagef("--notify needs the webhook's address in %s", fleet.WebhookVariable)
	}
	var results []fleet.Checkup
	document, err := untilInterrupted(ctx, a, func(ctx context.Context) (document *report.Audit, err error) {
		a.Stderr.Progress("auditing")
		document, results, err = request.Run(ctx)
		return document, err
	})
	if err != nil {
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
	if options.notify && !a.dryRun {
		unsent = a.notify(ctx, webhook, document)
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
	case a.threshold.failOn == never && !a.threshold.strict:
		return nil
	case document.Count(report.P1) > 0, a.threshold.strict && document.Count(report.P2) > 0:
		return exitWith(exitFailed)
	}
	return a.threshold.check(document.Findings, rule.High)
}

func (a *app) forMachines(o auditOptions) bool {
	return a.json || a.sarif || o.markdown || o.prometheus
}

func (a *app) showAudit(options auditOptions, document *report.Audit) error {
	switch {
	case a.sarif:
		return a.showSARIF(document.Header, document.Judged)
	case options.markdown:
		return a.print(a.view().AuditMarkdown(document))
	case options.prometheus:
		return a.print(render.Prometheus(document))
	}
	return show(a, document, render.View.Audit)
}

func (a *app) reportNoRegistry(options auditOptions, message string, empty *report.Audit) error {
	switch {
	// A mistyped path must not let a strict run pass.
	case a.threshold.strict && options.request.File != "":
		return usagef("%s", message)
	case a.forMachines(options):
		a.warn("%s", message)
		return a.showAudit(options, empty)
	default:
		return a.print(a.Stdout.Wrap("", "  ", secret.Printable(message)))
	}
}

func (a *app) notify(ctx context.Context, webhook string, document *report.Audit) error {
	body, err := render.SlackMessage(document)
	if body != nil {
		err = a.services().Post(ctx, webhook, body)
	}
	if err != nil {
		return fmt.Errorf("the alerts were not posted: %w", err)
	}
	return nil
}
