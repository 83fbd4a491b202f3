package rule

import (
	"fmt"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var invalidEntry = Rule{
	ID: "invalid-entry", Severity: High,
	Summary: "is an entry that its client skips or dies on",
	Fires:   "A missing or wrong type, another client's keys, a string where a list belongs, a whole command line in `command`, and a server's flag before docker's image.",
	Quiet:   "The same entry in a client that accepts it.",
	Why:     "Most clients drop such an entry without a word, and Codex CLI and opencode refuse their whole config.",
	Advice:  "Spell the entry as the finding says.",
	file: func(_ *Facts, file *inventory.File) []Finding {
		return fromProblems(file.Problems, client.Invalid, High)
	},
	entry: func(_ *Facts, s *inventory.Server) []Finding {
		findings := fromProblems(s.Problems, client.Invalid, High)
		if s.Ignored || len(findings) > 0 {
			return findings
		}
		for _, missing := range s.MissingFiles {
			findings = append(findings, Finding{
				Severity: atMost(High, s.Dialect().Shape), Subject: missing, Remedy: "create the file, or remove the reference",
				Message: "the file " + missing + " is not there, so " + s.Client.Verb(s.Dialect().Shape, "cannot load its config"),
			})
		}
		if finding, broken := brokenLaunch(s); broken {
			finding.Subject, finding.Pos = "launch", s.Word(-1).Node.Pos
			findings = append(findings, finding)
		}
		return findings
	},
}

func brokenLaunch(s *inventory.Server) (Finding, bool) {
	l, d := s.Launch, s.Dialect()
	switch {
	case l.Unsplit && strings.HasPrefix(strings.TrimSpace(s.Command), "#"):
		return Finding{Severity: High, Message: "the command is a comment, so it starts nothing", Remedy: "write the program's name, or remove the entry"}, true
	case l.Unsplit && !d.SplitsCommand:
		evidence := client.Reported
		if d.Observed {
			evidence = client.Confirmed
		}
		finding := Finding{
			Severity: atMost(High, evidence), Remedy: "give the program and each argument a string of its own",
			Message: "the command holds a whole command line, which " + s.Client.Verb(evidence, "takes for one program's name"),
		}
		if words, _ := launch.Split(s.Command); len(words) > 0 && !strings.Contains(s.Command, `\`) && !strings.Contains(words[0], "=") {
			finding.Edits = s.Respell(words[0], append(words[1:], s.Args...))
		}
		return finding, true
	case l.Container != nil && len(l.Container.UnknownFlags) > 0:
		flag, _, _ := strings.Cut(l.Container.UnknownFlags[0], "=")
		return Finding{
			Message: fmt.Sprintf("%s stands before the image, and %s has no such flag", flag, l.Launcher),
			Remedy:  "move the server's own flags after the image",
		}, true
	case l.Container != nil && !l.Container.Interactive:
		return Finding{
			Severity: Low, Message: "without -i the container gets no input, so a stdio server in it cannot answer",
			Remedy: `add "-i" before the image`,
		}, true
	case len(l.StrayOperators) > 0 && !d.SplitsCommand:
		return Finding{
			Severity: Low, Message: fmt.Sprintf("no shell sees %s, so the program gets it as an argument", l.StrayOperators[0]),
			Remedy: "move the steps into a script file",
		}, true
	}
	return Finding{}, false
}
