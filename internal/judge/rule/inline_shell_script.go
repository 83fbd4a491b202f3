package rule

import "github.com/mcpvet/mcpvet/internal/model/inventory"

var inlineShellScript = Rule{
	ID: "inline-shell-script", Severity: High, Traits: OfLaunch,
	Summary: "runs code that is written in the config",
	Fires:   "`sh -c`, `powershell -Command`, `node -e`, `python -c` and the like. It is low for a shell that only starts one program.",
	Quiet:   "`cmd /c npx …`, a script file, and a script that `dangerous-command` or `shell-chaining` already reports.",
	Why:     "Code inside a config escapes review, and any variable expanded into it becomes code too.",
	Advice:  "Start the server directly, or move the code into a file.",
	entry: func(_ *Facts, s *inventory.Server) []Finding {
		script := s.Launch.Script
		if script == nil || len(s.Launch.Dangers) > 0 || len(s.Launch.Chains) > 0 {
			return nil
		}
		message := "the command runs an inline script through " + script.Interpreter
		if script.Unparsed {
			message += ", and what it does could not be worked out"
		}
		return []Finding{rateScript(&s.Launch, Finding{
			Pos: s.Word(-1).Node.Pos, Message: message,
			Remedy: "start the server directly, or move the code into a file", Command: relaunchCommand(s),
		})}
	},
}
