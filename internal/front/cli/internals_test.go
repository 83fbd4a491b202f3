package cli

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// FormatNames lists the report's formats.
func FormatNames() []string {
	var names []string
	for _, f := range formats {
		names = append(names, f.name)
	}
	return names
}

func fullRoot() *cobra.Command { return new(app).root([]string{"help"}) }

func allCommands(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		all = append(all, allCommands(sub)...)
	}
	return all
}

// CommandPaths lists the words that lead to each command of ours.
func CommandPaths() [][]string {
	var paths [][]string
	for _, cmd := range allCommands(fullRoot()) {
		paths = append(paths, strings.Fields(cmd.CommandPath())[1:])
	}
	return paths
}

// Names lists every command, and every flag with whether it takes a value.
func Names() []string {
	var names []string
	for _, cmd := range allCommands(fullRoot()) {
		names = append(names, "command "+cmd.CommandPath())
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			value := ""
			if flag.NoOptDefVal == "" {
				value = " VALUE"
			}
			names = append(names, "flag "+cmd.CommandPath()+" --"+flag.Name+value)
			if flag.Shorthand != "" {
				names = append(names, "flag "+cmd.CommandPath()+" -"+flag.Shorthand+value)
			}
		})
	}
	return names
}

// CheckCommandLine says what is wrong with the command and flags of a line, and runs nothing.
func CheckCommandLine(args []string) error {
	cmd, rest, err := fullRoot().Find(args)
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	if err := cmd.ParseFlags(rest); err != nil {
		return err
	}
	return cmd.ValidateArgs(cmd.Flags().Args())
}
