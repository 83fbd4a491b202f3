package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/feature/managed"
	"github.com/mcpvet/mcpvet/internal/feature/merge"
	"github.com/mcpvet/mcpvet/internal/feature/scan"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func (a *app) policyCompileCommand() *cobra.Command {
	var from []string
	var dir string
	cmd := &cobra.Command{
		Use:   "compile [--from REPORT] -o DIR",
		Short: "write the policy as the clients' own managed lists",
		Long: `Compile resolves the policy against this machine's entries or a report's, and
writes the managed files of Claude Code, Codex, Gemini CLI, Copilot CLI and
VS Code as DIR/<linux|macos|windows>/<path>. It says which entries would stop,
and what each client cannot enforce.`,
		Example: `  mcpvet policy compile --policy company.toml --dry-run
  mcpvet policy compile --policy company.toml --from fleet.json -o managed`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return a.compilePolicy(from, dir) },
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&from, "from", nil, "take the entries from this JSON `REPORT`, or a folder of them (repeatable)")
	flags.StringVarP(&dir, "output", "o", "", "write the files below `DIR`")
	flags.BoolVar(&a.dryRun, "dry-run", false, "show the preview, and write nothing")
	must(cmd.MarkFlagDirname("output"))
	return with(cmd, a.bindPolicy, a.bindJSON, acceptNoSpawn)
}

func (a *app) compilePolicy(from []string, dir string) error {
	switch {
	case dir == "" && !a.dryRun:
		return usagef("name a folder with -o DIR, or pass --dry-run for the preview alone")
	case slices.Contains(from, ""):
		return usagef("--from needs a report")
	}
	a.policy.WithoutOwn = from != nil
	j, err := a.openJudge()
	if err != nil {
		return err
	}
	entries, err := a.entriesToCompile(j, from)
	if err != nil {
		return err
	}
	unread := slices.DeleteFunc(slices.Clone(entries.Files), func(file report.File) bool { return file.Status == "ok" })
	if len(unread) > 0 {
		a.warn("the lists and the preview lack the entries of %s that could not be read, such as %s", tty.Count(len(unread), "file"), secret.Printable(unread[0].Path))
	}
	document := &report.Policy{Header: a.header("policy"), Entries: []report.PolicyEntry{}}
	for _, p := range j.Policy {
		document.Layers = append(document.Layers, p.Describe())
	}
	document.Compiled, err = managed.Compile(j, entries)
	if err == nil && !a.dryRun {
		document.Compiled.Dir = report.Optional(a.Machine.Abs(dir))
		err = managed.Write(a.Machine.Abs(dir), document.Compiled.Files)
	}
	if err != nil {
		return err
	}
	return show(a, document, render.View.Compilation)
}

// entriesToCompile fails on any report that cannot be read, since lists made without it would stop its machine's servers.
func (a *app) entriesToCompile(j judge.Judge, from []string) (*report.Report, error) {
	if from == nil {
		result, err := scan.Run(a.selection, scan.Options{Version: a.Version, Judge: j})
		if err != nil {
			return nil, err
		}
		a.warnEach(result.Notes)
		return result.Report, nil
	}
	paths, err := a.reportPaths(from, "")
	if err != nil {
		return nil, err
	}
	result, err := merge.Files(paths, merge.Questions{}, a.header("report"), j)
	switch {
	case err != nil:
		return nil, err
	case len(result.Unread) > 0:
		return nil, usagef("%s", secret.Printable(errors.Join(result.Unread...).Error()))
	case result.Report == nil:
		return nil, usagef("there is no report to compile from; mcpvet export --json writes one")
	}
	a.warnEach(result.Notes)
	return result.Report, nil
}
