package rule

import (
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var missingCommand = Rule{
	ID: "missing-command", Severity: Medium, Traits: Breaks,
	Summary: "starts a program that is not on this machine",
	Fires:   "A command, also behind a wrapper, that is neither at its path nor on the PATH that the server gets, or whose `#!` line leads nowhere. A script, a working folder, an `envFile` or a filesystem server's folder that is not there. A relative path that counts on a `cwd` which the client ignores.",
	Quiet:   "Every entry under `--project-only` or in a named file, and a path that depends on what a scan cannot know.",
	Why:     "Clients show little more than \"failed to connect\".",
	Advice:  "Install the program, or write its full path. Claude Desktop reportedly lacks the folders that your shell adds to PATH, so it needs a PATH that finds `node` too.",
	entry: func(facts *Facts, s *inventory.Server) []Finding {
		if facts.Missing == nil || launch.IsNPMSpec(s.Command) {
			return nil
		}
		findings := fromProblems(facts.Missing(s), client.Invalid, Medium)
		for i, f := range findings {
			if strings.HasPrefix(f.Message, s.Command+" is not ") && !strings.Contains(f.Remedy, "mcpvet ") && isWithinReach(s) {
				// It names no server, so that all which lack one program stay one block.
				findings[i].Command = launch.Join([]string{"mcpvet", "set", "NAME", "--path", s.Command + "=NEW"})
			}
		}
		return findings
	},
}
