package rule

import (
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// shellUse is one place where an entry has a program started.
type shellUse struct {
	// what names it in a message, and subject in a fingerprint.
	what, subject string
	pos           document.Pos
	launch        *launch.Launch
}

// shellUses lists the launch itself, helper commands, and values whose $(…) the client runs as it loads them.
func shellUses(s *inventory.Server) []shellUse {
	uses := []shellUse{{what: "the command", pos: s.Word(-1).Node.Pos, launch: &s.Launch}}
	for _, value := range s.Values {
		script := value.Text
		switch {
		case value.Role == client.Helper:
		case s.Dialect().Variables.Substitutes && value.Role != client.Other && runsCommand(script):
			script = `echo "` + script + `"`
		default:
			continue
		}
		parsed := launch.Parse("sh", []string{"-c", script})
		uses = append(uses, shellUse{what: holder(value), subject: value.Name, pos: value.Node.Pos, launch: &parsed})
	}
	return uses
}

// runsCommand reports whether a value has a $(…) other than $(echo $NAME), which is how Crush spells a reference.
func runsCommand(value string) bool {
	for _, rest := range strings.Split(value, "$(")[1:] {
		inner, _, _ := strings.Cut(rest, ")")
		if name, echoes := strings.CutPrefix(inner, "echo $"); !echoes || !secret.VariableName(name) {
			return true
		}
	}
	return false
}

// rateScript lowers a finding about a script that can be seen to fetch and hide nothing.
func rateScript(l *launch.Launch, f Finding) Finding {
	if !l.Opaque {
		f.Severity = Low
		f.Message += " (routine steps only)"
	}
	return f
}
