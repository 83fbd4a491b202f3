package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

// bindProbing binds the flags of every command that starts servers.
func (a *app) bindProbing(cmd *cobra.Command) {
	with(cmd, a.bindJudging, a.bindJSON)
	cmd.Flags().BoolVar(&a.sarif, "sarif", false, "print the findings as SARIF 2.1.0, for code scanning")
	cmd.MarkFlagsMutuallyExclusive("json", "sarif")
	a.bindServerTimeout(cmd)
	cmd.Flags().BoolVar(&a.noSpawn, "no-spawn", false, "start no server; use the stored results")
}

// untilInterrupted turns Ctrl-C into a cancelled context while work runs, so that servers are ended before we are.
func untilInterrupted[T any](ctx context.Context, a *app, work func(context.Context) (T, error)) (T, error) {
	ctx, stop := interruptible(ctx)
	defer stop()
	result, err := work(ctx)
	a.Stderr.Progress("")
	if ctx.Err() != nil {
		return *new(T), errors.New("interrupted; every server has been ended")
	}
	return result, err
}

func (a *app) probeProgress(done, total int) {
	a.Stderr.Progress(fmt.Sprintf("probing servers: %d of %d done", done, total))
}

// bindOwnServers binds the flags of the commands that start the user's own servers.
func (a *app) bindOwnServers(cmd *cobra.Command) {
	with(cmd, a.bindProbing, a.bindSelection)
	cmd.Flags().BoolVar(&a.trustProject, "trust-project", false, "start the project's servers too, and start all in its folder")
}

func (a *app) ownServers(names []string) (request configured.Request, err error) {
	request = configured.Request{Names: names, Options: configured.Options{
		Options:      probe.Options{Timeout: a.timeout, Version: a.Version},
		TrustProject: a.trustProject, NoSpawn: a.noSpawn, Progress: a.probeProgress,
	}}
	request.Judge, err = a.openJudgeOfOwn()
	if err != nil {
		return request, err
	}
	request.Inventory, err = inventory.Open(a.Machine, a.selection)
	return request, err
}

// probe does the work until it is interrupted, and shows its report.
func (a *app) probe(ctx context.Context, work func(context.Context) (*report.Probe, error)) (*report.Probe, error) {
	document, err := untilInterrupted(ctx, a, work)
	if err != nil {
		return nil, err
	}
	return document, a.showProbe(document, render.View.Probe)
}

func (a *app) showProbe(document *report.Probe, forPerson func(render.View, *report.Probe) string) error {
	a.warnEach(document.Notes)
	if a.sarif {
		return a.showSARIF(document.Header, document.Judged)
	}
	return show(a, document, forPerson)
}

func (a *app) showSARIF(header report.Header, judged report.Judged) error {
	findings := &report.Report{Header: header, Project: report.Optional(a.Machine.Project), Findings: judged.Findings, Hidden: judged.Hidden}
	return render.WriteSARIF(a.Stdout, findings, a.documentView(a.Machine.Project))
}

// interruptible ends a context at each signal that would end the process, so that servers can be stopped first.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
}
