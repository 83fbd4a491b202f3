package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

// probeFlags are those of every command that starts servers.
type probeFlags struct {
	judging              judging
	threshold            threshold
	timeout              time.Duration
	json, sarif, noSpawn bool
}

func (f *probeFlags) bind(cmd *cobra.Command) {
	f.judging.bind(cmd)
	f.threshold.bind(cmd)
	bindJSON(cmd, &f.json)
	cmd.Flags().BoolVar(&f.sarif, "sarif", false, "print the findings as SARIF 2.1.0, for code scanning")
	cmd.MarkFlagsMutuallyExclusive("json", "sarif")
	bindTimeLimit(cmd, &f.timeout, "timeout", "give each server this `TIME`: milliseconds, or such as 10s (default 30s)")
	cmd.Flags().BoolVar(&f.noSpawn, "no-spawn", false, "start no server; use the stored results")
}

// untilInterrupted turns Ctrl-C into a cancelled context while work runs, so that servers are ended before we are.
func (a *app) untilInterrupted(ctx context.Context, work func(context.Context) error) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()
	err := work(ctx)
	a.Stderr.Progress("")
	if ctx.Err() != nil {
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

func (a *app) ownServers(flags ownServersFlags, names []string) (request configured.Request, err error) {
	request = configured.Request{Names: names, Options: configured.Options{
		Options:      probe.Options{Timeout: flags.timeout, Version: a.Version},
		TrustProject: flags.trustProject, NoSpawn: flags.noSpawn, Progress: a.probeProgress,
	}}
	if request.Judge, err = flags.judging.open(a.Machine); err != nil {
		return request, err
	}
	request.Inventory, err = inventory.Open(a.Machine, flags.selection.options())
	return request, err
}

func (a *app) showProbe(flags probeFlags, document *report.Probe) error {
	a.warnEach(document.Notes)
	if flags.sarif {
		return a.showSARIF(document.Header, document.Judged)
	}
	return show(a, flags.json, document, render.View.Probe)
}

func (a *app) showSARIF(header report.Header, judged report.Judged) error {
	findings := &report.Report{Header: header, Project: report.Optional(a.Machine.Project), Findings: judged.Findings, Hidden: judged.Hidden}
	return render.WriteSARIF(a.Stdout, findings, a.documentView(a.Machine.Project))
}
