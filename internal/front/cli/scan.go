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
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// scanOptions are the flags that scan and export share.
type scanOptions struct {
	format                formatChoice
	label                 string
	recursive, catalog    bool
	allProjects, allUsers bool
	tracked, sayUnread    bool
}

func (a *app) bindScan(cmd *cobra.Command, o *scanOptions) *cobra.Command {
	cmd.Flags().BoolVar(&o.catalog, "catalog", false, "also compare the servers with the catalog")
	cmd.Flags().BoolVarP(&o.recursive, "recursive", "r", false, "read only project files, in and below the folder that you name")
	cmd.Flags().StringVar(&o.label, "machine", "", "put this `LABEL` on the report's rows")
	cmd.Flags().BoolVar(&o.allProjects, "all-projects", false, "also read every project that the clients name")
	cmd.Flags().BoolVar(&o.allUsers, "all-users", false, "read every user's home, with that user's rights")
	cmd.Flags().BoolVar(&o.tracked, "tracked", false, "read only the project files that are in git's index")
	cmd.Flags().BoolVar(&o.sayUnread, "say-unread", false, "with --project-only, name the configs below the project")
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
  mcpvet scan --recursive ~/code       every project in a folder
  sudo mcpvet scan --all-users --all-projects`,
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
	case len(result.Report.Files) > 0 || options.allUsers:
		view := a.view()
		if options.recursive {
			view.Tree = " " + secret.Printable(launch.Join(append([]string{"--recursive"}, files...)))
		}
		view.Path = pathsOf(result.Report, view.Path)
		view.Terminal = a.Stdout.IsTerminal
		err = a.print(view.Scan(result.Report))
	case options.recursive:
		err = a.print(a.view().Wrap("", "  ", "No MCP config files found in or below "+secret.Printable(result.Inventory.Machine.Project)))
	default:
		err = a.print(render.NothingFound(a.view(), result.Inventory) + a.view().LeftOut(result.Report))
	}
	if err != nil {
		return err
	}
	return a.threshold.check(result.Report.Findings, rule.High)
}

func (a *app) inspect(options scanOptions, files []string) (result *scan.Scan, err error) {
	if err := a.checkExtent(options, files); err != nil {
		return nil, err
	}
	m, settings := a.Machine, scan.Options{Version: a.Version, AllProjects: options.allProjects}
	settings.FindsPolicies = a.policy.File == "" && !a.policy.None
	if options.tracked {
		a.selection.ProjectOnly, a.policy.WithoutOwn = true, true
	}
	if options.allUsers {
		// Those who are scanned hide nothing, and the caller's folder is no project of theirs.
		a.policy.WithoutOwn, a.policy.WithoutFound = true, true
	}
	if options.recursive {
		a.policy.WithoutOwn = true
		m.Project, err = a.treeTop(files)
		if err != nil {
			return nil, err
		}
	}
	settings.Judge, err = judge.Open(m, a.policy, a.baseline)
	if err != nil {
		return nil, err
	}
	settings.Judge.Label = secret.Mask(options.label)
	if options.catalog || a.db != "" {
		settings.Catalog, err = catalog.Open(a.Machine, a.db)
		if err != nil {
			return nil, err
		}
	}
	if options.tracked {
		a.selection.Skips, err = scan.Untracked(m)
		if err != nil {
			return nil, err
		}
	}
	switch {
	case options.recursive:
		result, err = scan.Tree(a.selection, settings)
	case options.allUsers:
		result, err = scan.Users(a.selection.Clients, settings)
	default:
		a.selection.Files = files
		result, err = scan.Run(a.selection, settings)
	}
	if err != nil {
		return nil, err
	}
	if options.sayUnread && !options.recursive {
		result.NoteBelow(a.selection)
	}
	a.warnEach(result.Notes)
	return result, nil
}

// checkExtent refuses flags of which one would go unheeded.
func (a *app) checkExtent(o scanOptions, files []string) error {
	inProject := o.recursive || o.tracked || a.selection.ProjectOnly
	switch {
	case (o.allProjects || o.allUsers) && (inProject || len(files) > 0):
		return usagef("--all-projects and --all-users go with none of FILE, --project-only, --recursive and --tracked")
	case o.allUsers && a.project != "":
		return usagef("--all-users has no one project; --all-projects reads each user's")
	case (o.tracked || o.sayUnread) && len(files) > 0 && !o.recursive:
		return usagef("--tracked and --say-unread are for a project, and take no FILE")
	case o.sayUnread && !inProject:
		return usagef("--say-unread needs --project-only")
	}
	return nil
}

// pathsOf shortens no path of a report on all users, where ~ could be anyone's.
func pathsOf(r *report.Report, usual func(string) string) func(string) string {
	if r.Home == "" {
		return func(path string) string { return path }
	}
	return usual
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
