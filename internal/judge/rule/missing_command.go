package rule

import (
	"strings"

	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var missingCommand = Rule{
	ID: "missing-command", Severity: Medium,
	Summary:      "starts a program that is not on this machine",
	Fires:        "A command that is neither on PATH nor at its path.",
	Quiet:        "Every entry under `--project-only` or in a named file, and a path that depends on what a scan cannot know.",
	Why:          "Clients show little more than \"failed to connect\".",
	Advice:       "Install the program, or write its full path. A desktop app may have a shorter PATH than your shell.",
	SharedRemedy: "install each program, or write its full path",
	entry: func(_ *Facts, s *inventory.Server) []Finding {
		program := s.MissingProgram
		if program == "" {
			return nil
		}
		where := " is not on PATH"
		if strings.ContainsAny(program, `/\`) {
			where = " is not a program on this machine"
		}
		return []Finding{{Pos: s.Word(-1).Node.Pos, Message: program + where, Remedy: "install it, or write its full path"}}
	},
}
