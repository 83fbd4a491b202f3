package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/feature/merge"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/output/render"
)

func (a *app) mergeCommand() *cobra.Command {
	var choice formatChoice
	cmd := &cobra.Command{
		Use:   "merge REPORT…",
		Short: "show many machines' reports as one",
		Long: `Merge reads JSON reports, or folders of them, and says who runs what at which
version, what violates the policy, and which machines run a package that has
been disclosed since their scan. It exits 1 on a critical or high finding.`,
		Example: `  mcpvet export --machine "$(hostname)" -o "reports/$(hostname).json"
  mcpvet merge reports --policy company.toml
  mcpvet merge reports/*.json -o fleet.html`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return a.merge(choice, args) },
	}
	return with(cmd, choice.bind, choice.bindOutput, a.bindJudging, acceptNoSpawn)
}

func (a *app) merge(choice formatChoice, args []string) error {
	paths, err := a.reportPaths(args, choice.output)
	if err != nil {
		return err
	}
	a.policy.WithoutOwn = true
	j, err := a.openJudge()
	if err != nil {
		return err
	}
	result := merge.Files(paths, a.header("report"), j)
	for _, err := range result.Unread {
		a.warn("%s", secret.Printable(err.Error()))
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
		err = a.writeReport(result.Report, cmp.Or(chosen, &formats[0]), render.View{Path: view.Path}, choice.output, paths)
	}
	if err == nil && len(result.Unread) > 0 {
		err = errors.New("the result lacks " + tty.Count(len(result.Unread), "report") + " that could not be read")
	}
	return cmp.Or(err, advisory.On(a.Machine).Err(), a.threshold.check(result.Report.Findings, rule.High))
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
	slices.Sort(paths)
	return slices.Compact(paths), nil
}
