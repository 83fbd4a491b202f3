package cli

import (
	"errors"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// sharedFlags has one place for each flag that several commands take. A run is one command,
// and the flags that it does not bind stay zero.
type sharedFlags struct {
	home, project string
	verbose       bool

	json, sarif           bool
	yes, dryRun           bool
	noSpawn, trustProject bool
	db, baseline          string
	timeout               time.Duration
	policy                policy.Choice
	selection             inventory.Options
	threshold             threshold
}

// with gives a command these sets of flags.
func with(cmd *cobra.Command, binders ...func(*cobra.Command)) *cobra.Command {
	for _, bind := range binders {
		bind(cmd)
	}
	return cmd
}

// oneFolder refuses a second folder, as the first would go unread and look clean.
func oneFolder(into *string) func(string) error {
	return func(dir string) error {
		if *into != "" && filepath.Clean(*into) != filepath.Clean(dir) {
			return errors.New("it takes one folder; run mcpvet once for each")
		}
		*into = dir
		return nil
	}
}

func (a *app) bindJSON(cmd *cobra.Command) { cmd.Flags().BoolVar(&a.json, "json", false, "print JSON") }

func (a *app) bindDB(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.db, "db", "", "use this `FILE` in place of the catalog")
}

func (a *app) bindPolicy(cmd *cobra.Command) {
	cmd.Flags().Func("policy", "apply the policy in `FILE`, not your own and the project's", func(file string) error {
		// An unset variable in a CI script must not fall back on the checkout's own policy.
		if file == "" {
			return errors.New("name a file")
		}
		a.policy.File = file
		return nil
	})
	cmd.Flags().BoolVar(&a.policy.None, "no-policy", false, "apply no policy but the machine's")
	cmd.MarkFlagsMutuallyExclusive("policy", "no-policy")
}

// bindJudging binds the flags that say what findings are judged by, and which of them fail the command.
func (a *app) bindJudging(cmd *cobra.Command) {
	with(cmd, a.bindPolicy, a.threshold.bind)
	cmd.Flags().StringVar(&a.baseline, "baseline", "", "hide the findings that this JSON `REPORT` already has")
}

// bindSelection binds the flags that say which entries a command looks at.
func (a *app) bindSelection(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.selection.ProjectOnly, "project-only", false, "leave out everything outside the project")
	a.bindClient(cmd)
}

func (a *app) bindClient(cmd *cobra.Command) {
	bindClients(cmd, &a.selection.Clients, "client", "only the client with this `ID` (repeatable)")
}

func bindClients(cmd *cobra.Command, into *[]string, name, usage string) {
	cmd.Flags().StringSliceVar(into, name, nil, usage)
	must(cmd.RegisterFlagCompletionFunc(name, completeFrom(known.IDs)))
}

// bindTimeLimit is the one reader of time limits: a bare number is milliseconds.
func bindTimeLimit(cmd *cobra.Command, into *time.Duration, name, usage string) {
	cmd.Flags().Func(name, usage, func(text string) (err error) {
		if _, err := strconv.ParseUint(text, 10, 64); err == nil {
			text += "ms"
		}
		*into, err = time.ParseDuration(text)
		if err != nil || *into <= 0 {
			return errors.New("give milliseconds above 0, or a time such as 10s")
		}
		return nil
	})
}

func (a *app) bindServerTimeout(cmd *cobra.Command) {
	bindTimeLimit(cmd, &a.timeout, "timeout", "give each server this `TIME`: milliseconds, or such as 10s (default 30s)")
}

func (a *app) bindServiceTimeout(cmd *cobra.Command) {
	bindTimeLimit(cmd, &a.timeout, "timeout", "give up on a silent service after this `TIME`: milliseconds, or such as 10s (default 30s)")
}

// cutAtDash parts the arguments before -- from those after it.
func cutAtDash(cmd *cobra.Command, args []string) (before, after []string) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		return args[:dash], args[dash:]
	}
	return args, nil
}

// acceptNoSpawn lets a script pass --no-spawn to a command that starts no server unless it is told to.
func acceptNoSpawn(cmd *cobra.Command) {
	cmd.Flags().Bool("no-spawn", false, "start no server")
	must(cmd.Flags().MarkHidden("no-spawn"))
}

// acceptUsualNames lets a flag that was released under an odd name also go by the one that other commands use.
func acceptUsualNames(cmd *cobra.Command) {
	for _, names := range [][2]string{{"sandbox", "jail"}, {"out", "output"}} {
		released, usual := cmd.Flags().Lookup(names[0]), names[1]
		if released == nil || cmd.Flags().Lookup(usual) != nil {
			continue
		}
		released.Usage += " (or --" + usual + ")"
		before := cmd.Flags().GetNormalizeFunc()
		cmd.Flags().SetNormalizeFunc(func(flags *pflag.FlagSet, name string) pflag.NormalizedName {
			if name == usual {
				name = released.Name
			}
			return before(flags, name)
		})
	}
}

// checkFlagGroups says in plain words which flags exclude each other.
func checkFlagGroups(cmd *cobra.Command) error {
	err := cmd.ValidateFlagGroups()
	if err == nil {
		return nil
	}
	before, isClash := strings.CutSuffix(err.Error(), "] were all set")
	if !isClash {
		return err
	}
	names := strings.Fields(before[strings.LastIndexByte(before, '[')+1:])
	return errors.New("--" + strings.Join(names, " and --") + " do not go together")
}

// repeatedFlags warns of each flag that takes one value and got several. That is no error, as a released script may
// override a default in this way.
func repeatedFlags(cmd *cobra.Command, args []string) (warnings []string) {
	if cmd.Flags().NFlag() == 0 {
		return nil
	}
	again := pflag.NewFlagSet("", pflag.ContinueOnError)
	again.SetOutput(io.Discard)
	again.SetNormalizeFunc(cmd.Flags().GetNormalizeFunc())
	again.AddFlagSet(cmd.Flags())
	last := map[string]string{}
	_ = again.ParseAll(args, func(flag *pflag.Flag, value string) error { // they have been parsed once
		_, isList := flag.Value.(pflag.SliceValue)
		isFolder := cmd.Root().PersistentFlags().Lookup(flag.Name) != nil // oneFolder has compared those
		if before, seen := last[flag.Name]; seen && before != value && !isList && !isFolder && flag.NoOptDefVal == "" {
			warnings = append(warnings, "--"+flag.Name+" takes one value, so only the last counts")
		}
		last[flag.Name] = value
		return nil
	})
	return lists.SortedSet(warnings)
}
