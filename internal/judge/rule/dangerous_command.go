package rule

import "github.com/mcpvet/mcpvet/internal/model/inventory"

var dangerousCommand = Rule{
	ID: "dangerous-command", Severity: Critical, Traits: Hostile | OfLaunch,
	Summary: "pipes a download to a shell, or worse",
	Fires:   "A download piped to a shell, `sudo`, destructive commands and decode-and-run, in the launch or in a helper command.",
	Quiet:   "The same words inside a plain argument, which no shell will run.",
	Why:     "The client runs this on every start, without showing it.",
	Advice:  "Install the server once, check it, and start that copy with your own rights.",
	entry: func(_ *Facts, s *inventory.Server) []Finding {
		var findings []Finding
		for _, use := range shellUses(s) {
			if dangers := use.launch.Dangers; len(dangers) > 0 {
				findings = append(findings, Finding{
					Subject: use.subject, Pos: use.pos, Message: use.what + " " + joinAnd(dangers),
					Remedy: "remove the entry, or install the server once and start it directly", Command: onEntry(s, "remove"),
				})
			}
		}
		return findings
	},
}
