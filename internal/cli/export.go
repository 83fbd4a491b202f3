package cli

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/report"
	"github.com/mcpvet/mcpvet/internal/store"
)

func (a *app) exportCommand() *cobra.Command {
	var options scanOptions
	var output string
	cmd := &cobra.Command{
		Use:   "export [FILE…]",
		Short: "write the scan's report for machines and documents",
		Long: `Export writes the report of a scan. Without a format flag it follows the ending
of the -o file, and otherwise writes JSON. Findings change its exit code only
with --strict or --fail-on.`,
		Example: `  mcpvet export --json | jq '.servers[].name'
  mcpvet export --md -o mcp-servers.md`,
		RunE: func(_ *cobra.Command, files []string) error { return a.export(options, output, files) },
	}
	options.bind(cmd)
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE`, not to stdout")
	return cmd
}

func (a *app) export(options scanOptions, output string, files []string) error {
	_, result, err := a.inspect(options, files)
	if err != nil {
		return err
	}
	chosen := options.format.chosen()
	if chosen == nil {
		chosen = &formats[max(slices.IndexFunc(formats, func(f format) bool { return strings.HasSuffix(output, f.extension) }), 0)]
	}
	if err := a.writeReport(result, chosen, output); err != nil {
		return err
	}
	return options.threshold.judge(result.Findings, never)
}

func (a *app) writeReport(result *report.Report, chosen *format, output string) error {
	view := report.View{Verbose: a.verbose, Path: a.Machine.Display}
	if output == "" || output == "-" {
		return chosen.write(a.Stdout, result, view)
	}
	path := a.Machine.Abs(output)
	target, err := os.Stat(path)
	for _, file := range result.Files {
		if config, _ := os.Stat(file.Path); err == nil && os.SameFile(target, config) {
			return usagef("%s is one of the configs that were read; choose another file for the report", output)
		}
	}
	var out bytes.Buffer
	if err := chosen.write(&out, result, view); err != nil {
		return err
	}
	if err == nil && !target.Mode().IsRegular() {
		// A device or a pipe is written to, never replaced.
		err = os.WriteFile(path, out.Bytes(), 0o600)
	} else {
		err = store.WriteFile(path, out.Bytes(), 0o644)
	}
	if err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	return nil
}
