package rule

import "github.com/mcpvet/mcpvet/internal/model/inventory"

var shellChaining = Rule{
	ID: "shell-chaining", Severity: High, Traits: OfLaunch,
	Summary: "has a shell run more than one command",
	Fires:   "`&&`, `||`, `;`, pipes, backticks and `$(…)` that a shell would run. It is low where the other commands only set the stage for one program: `cd`, sourcing a file, reading a secret from a store, a local build.",
	Quiet:   "`&` in a URL, quoted text, and a command that `dangerous-command` already reports.",
	Why:     "A second command is the usual way to hide something behind a server that works.",
	Advice:  "Start the server directly, with the client's own keys for its folder and variables, or move the steps into a script file that can be reviewed.",
	entry: func(_ *Facts, s *inventory.Server) []Finding {
		var findings []Finding
		for _, use := range shellUses(s) {
			if chains := use.launch.Chains; len(chains) > 0 && len(use.launch.Dangers) == 0 {
				findings = append(findings, rateScript(use.launch, Finding{
					Subject: use.subject, Pos: use.pos,
					Message: use.what + " has a shell run further commands, with " + joinAnd(chains),
					Remedy:  "start the server directly, or move the steps into a script file", Command: relaunchCommand(s),
				}))
			}
		}
		return findings
	},
}
