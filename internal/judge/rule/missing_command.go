package rule

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var missingCommand = Rule{
	ID: "missing-command", Severity: Medium, Traits: Breaks,
	Summary:      "starts a program that is not on this machine",
	Fires:        "A command, also behind a wrapper, that is neither at its path nor on the PATH that the server gets, and a working folder or `envFile` that is not there.",
	Quiet:        "Every entry under `--project-only` or in a named file, and a path that depends on what a scan cannot know.",
	Why:          "Clients show little more than \"failed to connect\".",
	Advice:       "Install the program, or write its full path. A desktop app may have a shorter PATH than your shell.",
	SharedRemedy: "install each program, or write its full path",
	entry: func(facts *Facts, s *inventory.Server) []Finding {
		if facts.Missing == nil {
			return nil
		}
		program, other := facts.Missing(s)
		finding := Finding{Pos: s.Word(-1).Node.Pos, Message: program + " is not on PATH", Remedy: "install it, or write its full path"}
		switch {
		case other != "":
			finding.Subject, finding.Message, finding.Remedy = "path", other, "create it, or name another"
		case program == "":
			return nil
		case strings.ContainsAny(program, `/\`):
			finding.Message = program + " is not a program on this machine"
		case slices.ContainsFunc(s.Values, func(v client.Value) bool { return v.Role == client.Env && v.Name == "PATH" }):
			finding.Message = program + " is not on the PATH that the entry gives it"
		}
		return []Finding{finding}
	},
}
