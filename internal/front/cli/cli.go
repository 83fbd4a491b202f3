// Package cli is the command line: one file a command, each binding flags, making one call and printing one report.
// Results go to stdout, progress and prompts to stderr, and errors become exit codes in one place.
package cli

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/feature/verify"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/start/keychain"
	"github.com/mcpvet/mcpvet/internal/start/oauth"
	"github.com/mcpvet/mcpvet/internal/start/process"
	"github.com/mcpvet/mcpvet/internal/start/sandbox"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// Env is the world that a run of mcpvet sees.
type Env struct {
	Machine host.Machine
	Version string
	Stdin   io.Reader
	// Interactive is set where Stdin is a terminal, so that someone can answer a question.
	Interactive    bool
	Stdout, Stderr tty.Stream
}

// app is one run: its world, and the flags that commands share.
type app struct {
	Env
	sharedFlags
	// verifier has --offline and --no-audit, for what is installed after a change.
	verifier verify.Verifier
}

// Run runs one command line, and returns the exit code.
func Run(ctx context.Context, env Env, args []string) int {
	if process.AsWatchdog(args) || oauth.AsRenewer(env.Machine, args, env.Stdin, env.Stdout) {
		return exitOK
	}
	if exit, asked := sandbox.Enter(args); asked {
		return exit
	}
	env.Machine = env.Machine.NewRun()
	a := &app{Env: env}
	root := a.root(args)
	root.SetArgs(append([]string{}, args...))
	root.SetIn(env.Stdin)
	root.SetOut(env.Stdout)
	root.SetErr(env.Stderr)
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		// cobra would check these only after this hook, and they are usage errors too.
		if err := errors.Join(cmd.ValidateRequiredFlags(), checkFlagGroups(cmd)); err != nil {
			return err
		}
		started = true
		a.policy.WithoutOwn = a.selection.ProjectOnly
		if cmd.Name() == "run" {
			// It tells its client what is wrong with the machine.
			return nil
		}
		a.warnEach(repeatedFlags(cmd, args))
		return a.settleMachine()
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !started && !errors.As(err, new(exitWith)) {
		err = usagef("%v", err)
	}
	return a.exitCode(cmd, err)
}

func (a *app) root(args []string) *cobra.Command {
	root := a.scanCommand()
	root.Use, root.Version = "mcpvet [FILE…]", a.Version
	root.Long = `mcpvet finds the MCP servers of all your AI clients, and tells you where they
have drifted, what is risky and what will not load. With no command it scans.`
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SuggestionsMinimumDistance = 2
	flags := root.PersistentFlags()
	flags.Func("home", "use `DIR` as the home folder (or set MCPVET_HOME)", oneFolder(&a.home))
	flags.Func("project", "use `DIR` as the project, not the working directory", oneFolder(&a.project))
	flags.Func("cwd", "the same as --project `DIR`", oneFolder(&a.project))
	flags.BoolVarP(&a.verbose, "verbose", "v", false, "show every detail")
	must(flags.MarkHidden("cwd"))
	for _, name := range []string{"home", "project", "cwd"} {
		must(root.MarkPersistentFlagDirname(name))
	}
	// A scan and a guarded server's start count in milliseconds, so they build no other command's flags.
	switch {
	case len(args) == 0:
	case args[0] == "scan":
		root.AddCommand(a.scanCommand())
	case args[0] == "run":
		root.AddCommand(a.runCommand())
	default:
		a.addCommands(root)
	}
	root.SetUsageFunc(writeHelp)
	return root
}

// addCommands lists every command, as the help shows them.
func (a *app) addCommands(root *cobra.Command) {
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			acceptUsualNames(cmd)
			root.AddCommand(cmd)
		}
	}
	group("Every day", a.scanCommand(), a.doctorCommand(), a.fixCommand(), a.updateCommand(), a.guardCommand(), a.costCommand(), a.usageCommand(), a.trimCommand(), a.undoCommand())
	group("Change", a.installCommand(), a.removeCommand(), a.disableCommand(), a.enableCommand(), a.setCommand(), a.syncCommand())
	group("Keep", a.secretCommand(), a.loginCommand(), a.snapshotCommand(), a.restoreCommand(), a.lockCommand(), a.advisoriesCommand(), a.auditCommand())
	group("Choose", a.recommendCommand(), a.searchCommand(), a.verifyCommand(), a.smokeCommand(), a.catalogCommand(), a.wrapCommand())
	group("Report", a.exportCommand(), a.mergeCommand(), a.policyCommand(), a.rulesCommand())
	group("Agents", a.serveCommand(), a.runCommand())
}

// settleMachine applies --home and --project.
func (a *app) settleMachine() error {
	m := a.Machine
	if home := cmp.Or(a.home, m.Getenv("MCPVET_HOME")); home != "" {
		m = m.WithHome(home)
		if err := host.NeedFolder("the home folder", m.Home); err != nil {
			return err
		}
	}
	if m.Home == "" {
		return usagef("the home folder is unknown: set HOME, or pass --home DIR")
	}
	if m.StandIn && m.Project == m.RealHome {
		// The real home's files would come back in as the project's.
		m.Project = m.Home
	}
	m, err := m.WithProject(a.project)
	m.Sealer = keychain.NewSealer(m)
	a.Machine = m
	return err
}

// services prepares the clients of outside services.
func (a *app) services() *upstream.Services {
	return upstream.New(a.Machine, upstream.Options{Version: a.Version, Timeout: a.timeout})
}

func (a *app) openJudge() (judge.Judge, error) { return judge.Open(a.Machine, a.policy, a.baseline) }

func (a *app) openJudgeOfOwn() (judge.Judge, error) {
	if a.trustProject {
		return a.openJudge()
	}
	return judge.OpenUntrusted(a.Machine, a.policy, a.baseline)
}

// must stops on a mistake in how a command is put together, which no input can cause.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
