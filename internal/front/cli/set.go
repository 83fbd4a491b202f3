package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/edit"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func (a *app) setCommand() *cobra.Command {
	var adjustment edit.Adjustment
	var intoProject bool
	cmd := &cobra.Command{
		Use:   "set NAME [-- COMMAND…]",
		Short: "change a server's variables, arguments, command, URL or tools",
		Long: `Set edits every copy of a server in place, each in its client's dialect, and
keeps all else. A value that looks like a secret is refused: give a reference
such as '${TOKEN}'. The names for --tools are those of the entry's last probe,
which mcpvet cost stores. It exits 1 if a copy cannot take the change.`,
		Example: `  mcpvet set memory --env MEMORY_FILE_PATH=/srv/memory.json
  mcpvet set playwright --add-arg --headless --start-timeout 60s
  mcpvet set notes --path ~/old/notes=~/code/notes
  mcpvet set notes -- node ~/code/notes/server.js
  mcpvet set github --tools get_issue,list_issues --client codex
  mcpvet set postgres --into-project --project ~/code/shop`,
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.ArgsLenAtDash() == 1 {
				return nil
			}
			return cobra.ExactArgs(1)(cmd, args)
		},
		ValidArgsFunction: completeFrom(a.serverNames),
		RunE: func(cmd *cobra.Command, args []string) error {
			adjustment.Command = args[1:]
			if intoProject && len(args) > 1 {
				return usagef("--into-project and a command do not go together")
			}
			if intoProject {
				return a.setIntoProject(cmd.Context(), args[0])
			}
			return a.set(cmd.Context(), args[0], adjustment)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&adjustment.Env, "env", nil, "set a variable: `NAME=VALUE`, or NAME to pass yours on (repeatable)")
	flags.StringArrayVar(&adjustment.Unset, "unset", nil, "take away the variable `NAME` (repeatable)")
	flags.StringArrayVar(&adjustment.AddArgs, "add-arg", nil, "give the server the argument `ARG` (repeatable)")
	flags.StringArrayVar(&adjustment.RemoveArgs, "remove-arg", nil, "take away the server's argument `ARG` (repeatable)")
	flags.StringArrayVar(&adjustment.Paths, "path", nil, "follow a file or folder that has moved: `OLD=NEW` (repeatable)")
	flags.StringVar(&adjustment.URL, "url", "", "reach the hosted server at this `URL`")
	flags.StringSliceVar(&adjustment.Tools, "tools", nil, "offer only the tools in `LIST`, or all for '*'")
	bindTimeLimit(cmd, &adjustment.StartTimeout, "start-timeout", "give the server this `TIME` to start, such as 60s")
	flags.BoolVar(&intoProject, "into-project", false, "move it from all your projects into this one")
	a.bindSelection(cmd)
	for _, other := range []string{"env", "unset", "add-arg", "remove-arg", "path", "url", "tools", "start-timeout", "project-only"} {
		cmd.MarkFlagsMutuallyExclusive("into-project", other)
	}
	return with(cmd, a.bindPolicy, a.bindConsent, a.bindJSON)
}

func (a *app) setIntoProject(ctx context.Context, name string) error {
	title := "set " + name + " --into-project"
	return a.editConfigs(ctx, title, func(editor *edit.Editor, _ *report.Change) error { return editor.Move(name) })
}

func (a *app) set(ctx context.Context, name string, adjustment edit.Adjustment) error {
	if err := adjustment.Check(a.Machine); err != nil {
		return err
	}
	return a.editConfigs(ctx, "set "+name, func(editor *edit.Editor, _ *report.Change) error { return editor.Set(name, adjustment) })
}
