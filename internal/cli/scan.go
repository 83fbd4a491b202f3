package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/inventory"
	"github.com/mcpvet/mcpvet/internal/report"
	"github.com/mcpvet/mcpvet/internal/rule"
)

// scanOptions are the flags that scan and export share.
type scanOptions struct {
	selection selection
	threshold threshold
	format    formatChoice
}

func (o *scanOptions) bind(cmd *cobra.Command) {
	o.selection.bind(cmd)
	o.threshold.bind(cmd)
	o.format.bind(cmd)
}

func (a *app) scanCommand() *cobra.Command {
	var options scanOptions
	cmd := &cobra.Command{
		Use:   "scan [FILE…]",
		Short: "list your servers, their drift, their risks, and what will not load",
		Long: `Scan reads the MCP configs of your user, of the system and of the project, or
just the files that you name. It starts no program, opens no socket and writes
no file. It exits 1 on a critical or high finding.`,
		Example: `  mcpvet                               everything that applies in this folder
  mcpvet scan --project-only --strict  the project's own files, as in CI
  mcpvet scan .cursor/mcp.json --json  one file, for a script`,
		Args: mistypedCommand(a),
		RunE: func(_ *cobra.Command, files []string) error { return a.scan(options, files) },
	}
	options.bind(cmd)
	return cmd
}

// mistypedCommand catches a first word that is neither a command nor a file.
func mistypedCommand(a *app) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if cmd.HasParent() || len(args) == 0 || strings.ContainsAny(args[0], `./\`) {
			return nil
		}
		if _, err := os.Lstat(a.Machine.Abs(args[0])); err == nil {
			return nil
		}
		message := fmt.Sprintf("%q is neither a command nor a file", args[0])
		if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
			message += "; did you mean " + near[0] + "?"
		}
		return errors.New(message)
	}
}

func (a *app) scan(options scanOptions, files []string) error {
	inv, result, err := a.inspect(options, files)
	if err != nil {
		return err
	}
	switch chosen := options.format.chosen(); {
	case chosen != nil:
		err = chosen.write(a.Stdout, result, a.view())
	case len(inv.Files) == 0:
		err = a.print(report.NothingFound(a.view(), inv))
	default:
		err = a.print(result.Terminal(a.view()))
	}
	if err != nil {
		return err
	}
	return options.threshold.judge(result.Findings, rule.High)
}

func (a *app) inspect(options scanOptions, files []string) (*inventory.Inventory, *report.Report, error) {
	inv, err := a.inventory(options.selection, files...)
	if err != nil {
		return nil, nil, err
	}
	return inv, report.Build(a.Version, inv, rule.Scan(inv)), nil
}
