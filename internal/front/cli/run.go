package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/feature/guard"
)

func (a *app) runCommand() *cobra.Command {
	var flags launch.GuardFlags
	cmd := &cobra.Command{
		Use:   "run [flags] (-- COMMAND… | --url URL)",
		Short: "start a server for a client: what a guarded entry runs",
		Long: `Run starts a server and relays its messages. It fills in stored secrets, keeps
the lock and the tool filter, logs calls without their arguments or results,
and ends all that the server started when the client goes. Known malware and
servers that your policy denies do not start. It exits as the server does.

With --url it is a bridge to a hosted server, with the login that mcpvet login
has made. It reconnects by itself, and never repeats a call that may have run.`,
		Example: `  mcpvet run --name notes --locked -- npx -y notes-mcp@1.4.0
  mcpvet run --name tracker --url https://mcp.example.com/mcp`,
		RunE: func(cmd *cobra.Command, command []string) error { return a.run(cmd.Context(), flags, command, nil) },
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVar(&flags.State, "state", "", "find the lock, secrets and log in `DIR`")
	cmd.Flags().StringVar(&flags.Name, "name", "", "the server's `NAME` in the lock and the log")
	cmd.Flags().BoolVar(&flags.Locked, "locked", false, "withhold each tool that is not as mcpvet lock approved it")
	cmd.Flags().Func("tools", "offer only the tools in this `LIST`, with commas", func(list string) error {
		flags.Tools = launch.ToolList(list)
		return nil
	})
	cmd.Flags().StringVar(&flags.URL, "url", "", "bridge to the hosted server at `URL`, in place of a command")
	cmd.Flags().StringArrayVar(&flags.Headers, "header", nil, "with --url, send this `'NAME: VALUE'` (repeatable)")
	cmd.Flags().StringVar(&flags.Transport, "transport", "", "with --url, speak only `KIND`: http or sse")
	bindJail(cmd, &flags.Jail)
	cmd.Flags().StringSliceVar(&flags.Jail.Env, "keep-env", nil, "with --jail, pass on the variables in this `LIST`, with commas")
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return a.run(cmd.Context(), flags, nil, usagef("%v", err)) })
	return cmd
}

// run tells even a mistake in its flags to the client, whose user may never see stderr.
func (a *app) run(ctx context.Context, flags launch.GuardFlags, command []string, mistake error) error {
	ctx, stop := interruptible(ctx)
	defer stop()
	// Otherwise a closed stdout or stderr would end us before the server.
	brokenPipes := make(chan os.Signal, 1)
	signal.Notify(brokenPipes, syscall.SIGPIPE)
	defer signal.Stop(brokenPipes)

	mistake = cmp.Or(mistake, checkRun(flags, command), a.settleRunMachine(flags.State))
	o := guard.Options{Machine: a.Machine, GuardFlags: flags, Command: command, Stdin: a.Stdin, Stdout: a.Stdout, Stderr: a.Stderr, Interactive: a.Interactive, Version: a.Version}
	switch {
	case mistake != nil && a.Interactive:
		return mistake
	case mistake != nil:
		guard.Refuse(ctx, o, mistake)
		return exitWith(exitUsage)
	}
	exit, err := guard.Run(ctx, o)
	switch {
	case errors.As(err, new(guard.Denial)):
		return exitWith(exitFailed)
	case errors.As(err, new(*host.Mistake)):
		return exitWith(exitUsage)
	case err != nil:
		return exitWith(exitUnfinished)
	}
	return exitWith(exit)
}

func checkRun(flags launch.GuardFlags, command []string) error {
	switch {
	case flags.URL == "" && (len(command) == 0 || command[0] == ""):
		return usagef("name the server's command after --, or its address with --url")
	case flags.URL != "" && len(command) > 0:
		return usagef("name a command or --url, not both")
	case flags.URL == "" && (flags.Headers != nil || flags.Transport != ""):
		return usagef("--header and --transport go with --url")
	case !slices.Contains([]string{"", "http", "sse"}, flags.Transport):
		return usagef("--transport takes http or sse")
	case slices.ContainsFunc(flags.Headers, func(header string) bool { return !strings.Contains(header, ":") }):
		return usagef("write a --header as 'Name: value'")
	case flags.Locked && flags.Name == "":
		return usagef("--locked needs --name, the server's name in the lock")
	case flags.State != "" && !filepath.IsAbs(flags.State):
		return usagef("--state must be an absolute path, or a project could supply the lock")
	case flags.Jail.On && flags.URL != "":
		return usagef("a hosted server runs on another machine, so --jail does not go with --url")
	}
	if err := flags.Jail.Check(); err != nil {
		return usagef("%v", err)
	}
	return nil
}

// settleRunMachine does without a home where the state folder is named.
func (a *app) settleRunMachine(state string) error {
	if filepath.IsAbs(state) {
		a.Machine.State = filepath.Clean(state)
	}
	if a.Machine.State != "" && cmp.Or(a.home, a.Machine.Getenv("MCPVET_HOME"), a.Machine.Home) == "" {
		return nil
	}
	err := a.settleMachine()
	if err != nil {
		// The real home must not get the log of a run that named another.
		a.Machine.Home, a.Machine.StandIn = "", true
	}
	return err
}
