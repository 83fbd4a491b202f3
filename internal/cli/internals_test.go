package cli

import (
	"strings"

	"github.com/spf13/cobra"
)

// FormatNames lists the report's formats.
func FormatNames() []string {
	var names []string
	for _, f := range formats {
		names = append(names, f.name)
	}
	return names
}

// CommandPaths lists the words that lead to each command of ours.
func CommandPaths() [][]string {
	var paths [][]string
	var walk func(*cobra.Command)
	walk = func(cmd *cobra.Command) {
		paths = append(paths, strings.Fields(cmd.CommandPath())[1:])
		for _, sub := range cmd.Commands() {
			walk(sub)
		}
	}
	walk(new(app).root())
	return paths
}
