package stack

import (
	"os"
	"path"
	"strings"
)

// maxScripts bounds the workflows that are read.
const maxScripts = 40

// readScript reads a Makefile, a task file or a pipeline as plain lines.
func (r *reader) readScript(file string) { r.addCommands(r.text(file), file) }

func (r *reader) readWorkflows(folder string) {
	entries, _ := os.ReadDir(r.abs(folder)) // most projects have none
	for _, entry := range entries[:min(len(entries), maxScripts)] {
		if extension := path.Ext(entry.Name()); extension == ".yml" || extension == ".yaml" {
			r.readScript(path.Join(folder, entry.Name()))
		}
	}
}

// addCommands keeps the first word of each command that has arguments. It is no shell: a wrong word is a sign of nothing.
func (r *reader) addCommands(text, file string) {
	seen := map[string]bool{}
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		for command := range strings.FieldsFuncSeq(line, func(c rune) bool { return c == '&' || c == '|' || c == ';' || c == '(' }) {
			command = strings.TrimLeft(command, " \t-@")
			for _, prefix := range []string{"run: ", "npx ", "-y ", "bunx ", "pnpm exec ", "pnpm dlx "} {
				command = strings.TrimPrefix(command, prefix)
			}
			name := leadingName(command, "-")
			rest, hasArguments := strings.CutPrefix(strings.TrimPrefix(command[len(name):], "@latest"), " ")
			if hasArguments && !seen[name] && leadingName(rest, "-") != "" {
				seen[name] = true
				r.add(Command, name, file)
			}
		}
	}
}
