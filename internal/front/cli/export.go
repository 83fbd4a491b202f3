package cli

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/feature/cost"
	"github.com/mcpvet/mcpvet/internal/feature/scan"
	"github.com/mcpvet/mcpvet/internal/feature/usage"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func (a *app) exportCommand() *cobra.Command {
	var options scanOptions
	cmd := &cobra.Command{
		Use:   "export [FILE…]",
		Short: "write the scan's report for machines and documents",
		Long: `Export writes the report of a scan. Without a format flag it follows the ending
of the -o file, and otherwise writes JSON. Findings change its exit code only
with --strict or --fail-on.`,
		Example: `  mcpvet export --json | jq '.servers[].name'
  mcpvet export -o mcp-servers.html
  mcpvet export --jsonl --machine "$(hostname)"`,
		RunE: func(cmd *cobra.Command, files []string) error { return a.export(cmd.Context(), options, files) },
	}
	options.format.bindOutput(cmd)
	return a.bindScan(cmd, &options)
}

func (a *app) export(ctx context.Context, options scanOptions, files []string) error {
	result, err := a.inspect(options, files)
	if err != nil {
		return err
	}
	if err := a.writeScan(ctx, result, cmp.Or(options.format.chosen(), &formats[0]), options.format.output); err != nil {
		return err
	}
	return a.gate(result.Report, never, options.format.output)
}

// gate gives a report's exit code, and says why it fails where the report went to a file.
func (a *app) gate(r *report.Report, usual rule.Severity, output string) error {
	err := a.threshold.check(r.Findings, usual)
	if r.Expected != nil && len(r.Expected.Silent) > 0 {
		// It weighs as much as a config that cannot be read.
		err = cmp.Or(err, a.threshold.check([]report.Finding{{Severity: rule.High}}, usual))
	}
	if err != nil && output != "" && output != "-" {
		a.warn("wrote %s: %s", output, render.Verdict(r))
	}
	return err
}

func (a *app) writeScan(ctx context.Context, result *scan.Scan, chosen *format, output string) error {
	view := a.documentView(result.Inventory.Machine.Project)
	view.Path = pathsOf(result.Report, view.Path)
	if chosen.name == "html" && result.Report.Home != "" {
		var err error
		view.Costs, err = cost.Stored(ctx, result.Judge, result.Inventory)
		if err != nil {
			a.warn("the page has no token bars: %v", err)
		}
	}
	if chosen.name == "html" && result.Inventory.Live {
		var err error
		view.Use, err = a.readUsage(a.selection, usage.Request{InPassing: true})
		if err != nil {
			a.warn("the page shows no use: %v", err)
		}
	}
	var inputs []string
	for _, file := range result.Report.Files {
		inputs = append(inputs, file.Path)
	}
	return a.writeReport(result.Report, chosen, view, output, inputs)
}

// documentView is how a project's report is written for a machine or a document.
func (a *app) documentView(project string) render.View {
	m := a.Machine
	view := render.View{Verbose: a.verbose, Path: m.Display}
	if host.Holds(m.WorkDir, project) {
		// Code scanning wants paths from the top of the repository, which is where CI runs.
		if _, err := os.Lstat(filepath.Join(m.WorkDir, ".git")); err == nil {
			view.Root = m.WorkDir
		}
	}
	return view
}

// writeReport writes to stdout or to a file, but never over one of the inputs.
func (a *app) writeReport(result *report.Report, chosen *format, view render.View, output string, inputs []string) error {
	if output == "" || output == "-" {
		return chosen.write(a.Stdout, result, view)
	}
	// Room for a fleet's report at once: growing there by doubling would take three times the memory.
	const bytesPerRow = 1024
	out := bytes.NewBuffer(make([]byte, 0, bytesPerRow*(len(result.Servers)+len(result.Findings))))
	if err := chosen.write(out, result, view); err != nil {
		return err
	}
	return a.writeOutput(output, out.Bytes(), 0o644, slices.Concat(inputs, result.Policies, []string{a.baseline, a.db}))
}
