package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/base/tty"
)

// writeHelp writes a command's help within 80 columns. cobra's own neither wraps flags nor puts examples last.
func writeHelp(cmd *cobra.Command) error {
	var out strings.Builder
	out.WriteString("Usage:\n")
	if cmd.Runnable() {
		out.WriteString("  " + cmd.UseLine() + "\n")
	}
	if cmd.HasAvailableSubCommands() {
		out.WriteString("  " + cmd.CommandPath() + " COMMAND\n")
	}
	others := &cobra.Group{Title: "Commands:"}
	if len(cmd.Groups()) > 0 {
		others.Title = "Other:"
	}
	for _, group := range append(cmd.Groups(), others) {
		title := "\n" + group.Title + "\n"
		for _, sub := range cmd.Commands() {
			if sub.GroupID == group.ID && sub.IsAvailableCommand() {
				lead := "  " + tty.Pad(sub.Name(), len("completion")) + "  "
				out.WriteString(title + tty.Style{}.Wrap(lead, strings.Repeat(" ", len(lead)), sub.Short))
				title = ""
			}
		}
	}
	if cmd.HasAvailableLocalFlags() {
		out.WriteString("\nFlags:\n" + cmd.LocalFlags().FlagUsagesWrapped(tty.DefaultWidth))
	}
	if cmd.HasAvailableInheritedFlags() {
		out.WriteString("\nCommon flags:\n" + cmd.InheritedFlags().FlagUsagesWrapped(tty.DefaultWidth))
	}
	if cmd.HasExample() {
		out.WriteString("\nExamples:\n" + cmd.Example + "\n")
	}
	_, err := io.WriteString(cmd.OutOrStdout(), out.String())
	return err
}
