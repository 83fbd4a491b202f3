package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/feature/merge"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

type mergeOptions struct {
	format        formatChoice
	packages      []string
	since, expect []string
	maxAge        uint16
}

func (a *app) mergeCommand() *cobra.Command {
	var options mergeOptions
	cmd := &cobra.Command{
		Use:   "merge REPORT…",
		Short: "show many machines' reports as one",
		Long: `Merge reads JSON reports, or folders of them, and says who runs what at which
version, what violates the policy, and which machines run a package that has
been disclosed since their scan. It exits 1 on a critical or high finding, and
on a machine that is silent.`,
		Example: `  mcpvet export --machine "$(hostname)" -o "reports/$(hostname).json"
  mcpvet merge reports --policy company.toml
  mcpvet merge reports/*.json -o fleet.html
  mcpvet merge reports --package 'npm:postmark-mcp@>=1.0.16'
  mcpvet merge reports --since last-week.json
  mcpvet merge reports --expect laptops.txt --max-age 14`,
		RunE: func(_ *cobra.Command, args []string) error { return a.merge(options, args) },
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&options.packages, "package", nil, "only who runs this `SPEC`: [npm:]NAME[@RANGE] (repeatable)")
	flags.StringArrayVar(&options.since, "since", nil, "say what has changed since this `REPORT`, or folder of them")
	flags.StringArrayVar(&options.expect, "expect", nil, "name the machines of this `FILE` that have no report")
	flags.Uint16Var(&options.maxAge, "max-age", 0, "with --expect, a report older than so many `DAYS` is none")
	return with(cmd, options.format.bind, options.format.bindOutput, a.bindJudging, acceptNoSpawn)
}

func (a *app) questions(o mergeOptions) (asked merge.Questions, err error) {
	asked = merge.Questions{Packages: o.packages, MaxAge: time.Duration(o.maxAge) * 24 * time.Hour}
	switch {
	case slices.Contains(slices.Concat(o.since, o.expect), ""):
		return asked, usagef("--since and --expect each need a file")
	case len(o.expect) > 1:
		return asked, usagef("--expect takes one file")
	case len(o.expect) == 1:
		asked.Expect = a.Machine.Abs(o.expect[0])
	case o.maxAge > 0:
		return asked, usagef("--max-age needs --expect")
	}
	if len(o.since) > 0 {
		asked.Since, err = a.reportPaths(o.since, o.format.output)
		asked.Since = report.List(asked.Since)
	}
	return asked, err
}

func (a *app) merge(options mergeOptions, args []string) error {
	if len(args) == 0 {
		return usagef("name the reports to merge, or their folder; mcpvet export --json writes one")
	}
	choice := options.format
	asked, err := a.questions(options)
	if err != nil {
		return err
	}
	paths, err := a.reportPaths(args, choice.output)
	if err != nil {
		return err
	}
	a.policy.WithoutOwn = true
	j, err := a.openJudge()
	if err != nil {
		return err
	}
	result, err := merge.Files(paths, asked, a.header("report"), j)
	for _, err := range result.Unread {
		a.warn("%s", secret.Printable(err.Error()))
	}
	if err != nil {
		return err
	}
	if result.Report == nil {
		return usagef("there is no report to merge; mcpvet export --json writes one")
	}
	a.warnEach(result.Notes)
	view := a.view()
	// The paths are other machines'.
	view.Path = func(path string) string { return path }
	if chosen := choice.chosen(); chosen == nil && choice.output == "" {
		err = a.print(view.Scan(result.Report))
	} else {
		err = a.writeReport(result.Report, cmp.Or(chosen, &formats[0]), render.View{Path: view.Path}, choice.output, slices.Concat(paths, asked.Since, options.expect))
	}
	if err == nil && len(result.Unread) > 0 {
		err = errors.New("the result lacks " + tty.Count(len(result.Unread), "report") + " that could not be read")
	}
	if err := cmp.Or(err, advisory.On(a.Machine).Err()); err != nil {
		return err
	}
	return a.gate(result.Report, rule.High, choice.output)
}

// reportPaths takes a folder for the JSON files in it, apart from the one that is about to be written.
func (a *app) reportPaths(args []string, output string) ([]string, error) {
	var paths []string
	for _, arg := range args {
		path := a.Machine.Abs(arg)
		info, err := os.Stat(path)
		if errors.Is(err, os.ErrNotExist) {
			return nil, usagef("there is no file %s", arg)
		}
		if err != nil || !info.IsDir() {
			paths = append(paths, path)
			continue
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			file := filepath.Join(path, entry.Name())
			if strings.EqualFold(filepath.Ext(file), ".json") && !entry.IsDir() && entry.Name()[0] != '.' && file != a.Machine.Abs(output) {
				paths = append(paths, file)
			}
		}
	}
	return lists.SortedSet(paths), nil
}
