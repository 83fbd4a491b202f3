package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/wrap"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func (a *app) wrapCommand() *cobra.Command {
	var options wrap.Options
	var list bool
	cmd := &cobra.Command{
		Use:   "wrap NAME --tool SPEC…",
		Short: "generate a server around a CLI or an HTTP API",
		Long: `Wrap writes a small Node server whose tools run your commands or requests, and
puts it in your catalog. Each {name} or {name:int} becomes a parameter, and
{name?} an optional one. Values never pass through a shell, cannot become flags,
and are escaped in URLs.`,
		Example: `  mcpvet wrap lines --tool 'count: wc -l {path}'
  mcpvet wrap pulls --tool 'prs: gh pr list --limit {n:int?}' \
    --describe 'prs: Lists open pull requests' --describe 'prs.n: how many'
  mcpvet wrap tracker --auth-env TRACKER_TOKEN \
    --tool 'issue: GET https://api.example.com/issues/{id:int}' \
    --tool 'report: POST https://api.example.com/issues {title} {body}'
  mcpvet wrap --list`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			document := &report.Wrapping{Header: a.header("wrap")}
			switch {
			case list == (len(args) == 1):
				return usagef("give either a NAME or --list")
			case !list:
				options.Name = args[0]
				document.Wrapper, err = a.wrap(cmd.Context(), options)
				if err != nil {
					return err
				}
			}
			gaps, err := wrap.Gaps(a.Machine)
			if err != nil {
				return err
			}
			document.Gaps = report.List(gaps)
			return show(a, document, render.View.Wrapping)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&options.Tools, "tool", nil, "a `SPEC`: 'name: command' or 'name: GET URL' (repeatable)")
	flags.StringArrayVar(&options.Descriptions, "describe", nil, "a `TEXT`: 'tool: …' or 'tool.parameter: …' (repeatable)")
	flags.StringVar(&options.Dir, "out", "", "write to the new folder `DIR` (default NAME-mcp)")
	flags.StringVar(&options.AuthEnv, "auth-env", "", "take the credential from the variable `NAME`")
	flags.StringVar(&options.AuthHeader, "auth-header", "", "send it in this `HEADER`, not as a bearer token")
	flags.IntVar(&options.MaxOutput, "max-output", wrap.DefaultMaxOutput, "cut a call's output at so many `BYTES`")
	flags.StringVar(&options.Note, "note", "", "keep `TEXT` on the list; without --tool, only that")
	flags.BoolVar(&list, "list", false, "list the CLIs and APIs that lack a server")
	bindTimeLimit(cmd, &options.Timeout, "timeout", "end a call after this `TIME` (default 30s)")
	cmd.MarkFlagsMutuallyExclusive("list", "tool")
	cmd.MarkFlagsMutuallyExclusive("list", "note")
	return with(cmd, a.bindJSON, acceptNoSpawn)
}

// wrap generates a server or, given only a note, records the gap and gives nil.
func (a *app) wrap(ctx context.Context, options wrap.Options) (*report.GeneratedServer, error) {
	if err := wrap.CheckName(options.Name); err != nil {
		return nil, usagef("%v", err)
	}
	switch {
	case len(options.Tools) == 0 && options.Note == "":
		return nil, usagef("give at least one --tool, as in --tool 'count: wc -l {path}'")
	case len(options.Tools) == 0:
		return nil, wrap.Record(ctx, a.Machine, report.Gap{Name: options.Name, Notes: options.Note})
	}
	c, err := catalog.Open(a.Machine, "")
	if err != nil {
		return nil, err
	}
	planned, err := wrap.Plan(a.Machine, c, options)
	if err != nil {
		return nil, usagef("%v", err)
	}
	a.warnEach(planned.Warnings)
	return planned.Create(ctx, a.Machine, c)
}
