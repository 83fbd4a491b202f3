package launch

import (
	"slices"
	"sort"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/lists"
)

// source is the text of a script, and the arguments it was put together from.
type source struct {
	text       string
	starts     []int  // offset of each part in text
	args       []int  // and its index among the original arguments
	parameters []word // $0, $1 …
}

// sourceOf joins words with spaces, each through quote unless that is nil.
func sourceOf(words []word, quote func(string) string) source {
	var s source
	var text strings.Builder
	for i, w := range words {
		if i > 0 {
			text.WriteByte(' ')
		}
		s.starts, s.args = append(s.starts, text.Len()), append(s.args, w.arg)
		if quote != nil {
			w.text = quote(w.text)
		}
		text.WriteString(w.text)
	}
	s.text = text.String()
	return s
}

func (s source) argAt(offset int) int {
	return s.args[max(0, sort.SearchInts(s.starts, offset+1)-1)]
}

// script gathers the commands of one script, in any shell's syntax.
type script struct {
	source
	owner    *command
	commands []*command
	asides   []*command // those inside substitutions
	nested   int        // substitutions open at present
}

func (s *script) chain(operator string) { s.owner.Chains = lists.AppendNew(s.owner.Chains, operator) }

// run reads one simple command, given the origin of its input, and returns
// the origin of its output.
func (s *script) run(words []word, input origin) origin {
	if len(words) == 0 {
		return input
	}
	c := s.owner.child()
	c.read(words)
	if c.runsInput {
		c.runs(input)
	}
	if c.output == connection && len(s.commands) > 0 && s.commands[len(s.commands)-1].runsInput {
		c.warn(reverseShell) // sh -i | nc host port
	}
	if s.runsSavedFile(c) {
		c.warn(runsDownload)
	}
	if s.nested > 0 {
		s.asides = append(s.asides, c)
	} else {
		s.commands = append(s.commands, c)
	}
	return max(input, c.output)
}

// runsSavedFile reports whether c is a shell script that an earlier command
// downloaded: curl | sh in two steps.
func (s *script) runsSavedFile(c *command) bool {
	file := c.Program
	if name := ProgramName(file); (isShell(name) || name == "source" || name == ".") && len(c.Args) > 0 {
		file = c.Args[0]
	} else if !hasExtension(file, "sh ps1 bat") {
		return false
	}
	name := ProgramName(file)
	return name != "" && slices.ContainsFunc(s.commands, func(earlier *command) bool { return earlier.saved == name })
}

// finish takes the last of the likeliest commands for the server.
func (s *script) finish() {
	s.owner.Opaque = s.owner.Opaque || !s.isRoutine()
	var server *command
	for _, c := range s.commands {
		if server == nil || c.rank() >= server.rank() {
			server = c
		}
	}
	if server != nil {
		s.owner.adopt(server)
	}
	for _, c := range slices.Concat(s.commands, s.asides) {
		if c == server {
			continue
		}
		if s.owner.Package == nil {
			s.owner.Launcher = c.Launcher
		}
		s.owner.absorb(c)
	}
}

// rank says how likely a command of a script is to be the server.
func (c *command) rank() int {
	switch {
	case c.Package != nil && !strings.HasSuffix(c.Launcher, "install"), c.RemoteURL != "":
		return 2
	case listed("cd echo printf tee cat grep sed awk tr jq true false exit wait sleep source . set export test [ rm mkdir kill trap", ProgramName(c.Program)):
		return 0
	}
	return 1
}
