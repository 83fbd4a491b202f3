package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/scan"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/output/render"
)

// scanOptions are the flags that scan and export share.
type scanOptions struct {
	format             formatChoice
	label              string
	recursive, catalog bool
}

func (a *app) bindScan(cmd *cobra.Command, o *scanOptions) *cobra.Command {
	cmd.Flags().BoolVar(&o.catalog, "catalog", false, "also compare the servers with the catalog")
	cmd.Flags().BoolVarP(&o.recursive, "recursive", "r", false, "read only project files, in and below the folder that you name")
	cmd.Flags().StringVar(&o.label, "machine", "", "put this `LABEL` on the report's rows")
	return with(cmd, o.format.bind, a.bindSelection, a.bindJudging, a.bindDB, acceptNoSpawn)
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
  mcpvet scan .cursor/mcp.json --json  one file, for a script
  mcpvet scan --recursive ~/code       every project in a folder`,
		Args: a.mistypedCommand,
		RunE: func(cmd *cobra.Command, files []string) error { return a.scan(cmd.Context(), options, files) },
	}
	return a.bindScan(cmd, &options)
}

// mistypedCommand catches a first word that is neither a command nor a file.
func (a *app) mistypedCommand(cmd *cobra.Command, args []string) error {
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

func (a *app) scan(ctx context.Context, options scanOptions, files []string) error {
	result, err := a.inspect(options, files)
	if err != nil {
		return err
	}
	switch chosen := options.format.chosen(); {
	case chosen != nil:
		err = a.writeScan(ctx, result, chosen, "")
	case len(result.Inventory.Files) > 0:
		view := a.view()
		if options.recursive {
			view.Tree = " " + secret.Printable(launch.Join(append([]string{"--recursive"}, files...)))
		}
		view.Terminal = a.Stdout.IsTerminal
		err = a.print(view.Scan(result.Report))
	case options.recursive:
		err = a.print(a.view().Wrap("", "  ", "No MCP config files found in or below "+secret.Printable(result.Inventory.Machine.Project)))
	default:
		err = a.print(render.NothingFound(a.view(), result.Inventory))
	}
	if err != nil {
		return err
	}
	return a.threshold.check(result.Report.Findings, rule.High)
}

func (a *app) inspect(options scanOptions, files []string) (result *scan.Scan, err error) {
	m, settings := a.Machine, scan.Options{Version: a.Version}
	if options.recursive {
		a.policy.WithoutOwn = true
		if m.Project, err = a.treeTop(files); err != nil {
			return nil, err
		}
	}
	if settings.Judge, err = judge.Open(m, a.policy, a.baseline); err != nil {
		return nil, err
	}
	settings.Judge.Label = secret.Mask(options.label)
	if options.catalog || a.db != "" {
		if settings.Catalog, err = catalog.Open(a.Machine, a.db); err != nil {
			return nil, err
		}
	}
	if options.recursive {
		result, err = scan.Tree(a.selection.Clients, a.policy.File == "" && !a.policy.None, settings)
	} else {
		a.selection.Files = files
		result, err = scan.Run(a.selection, settings)
	}
	if err == nil {
		a.warnEach(result.Notes)
	}
	return result, err
}

func (a *app) treeTop(dirs []string) (string, error) {
	top := a.Machine.Project
	if len(dirs) > 1 {
		return "", usagef("--recursive takes one folder; name the one that holds them all")
	}
	if len(dirs) == 1 {
		top = a.Machine.Abs(dirs[0])
	}
	return top, host.NeedFolder("with --recursive,", top)
}
