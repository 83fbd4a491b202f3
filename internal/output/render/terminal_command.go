package render

import (
	"runtime"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
)

// commandLines breaks a command between its words, with the backslash that keeps it one command when it is copied.
// The shells of Windows do not know that one, and in a pipe the line stays whole, for the tools that read it.
func commandLines(v View, indent, command string) string {
	words, err := launch.Split(command)
	whole := indent + secret.Printable(command)
	breakable := err == nil && v.Width > 0 && runtime.GOOS != "windows"
	if !breakable || tty.Width(whole) <= v.Columns() {
		return whole + "\n"
	}
	out, line := "", indent
	for i, word := range words {
		word = secret.Printable(launch.Join([]string{word}))
		if i > 0 && tty.Width(line+word+" \\") > v.Columns() {
			out, line = out+line+"\\\n", indent+"  "
		}
		line += word + " "
	}
	return out + strings.TrimSuffix(line, " ") + "\n"
}

// brokenLikeOnATerminal keeps a command within the columns in a pipe too, but for --verbose.
func (v View) brokenLikeOnATerminal(indent, command string) string {
	if !v.Verbose {
		v.Width = v.Columns()
	}
	return commandLines(v, indent, command)
}
