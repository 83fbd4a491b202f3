package rule

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var placeholderValue = Rule{
	ID: "placeholder-value", Severity: Medium, Traits: MayBreak,
	Summary: "still holds an example's placeholder",
	Fires:   "`<YOUR_KEY>`, `YOUR_TOKEN_HERE`, `/path/to/dir` and the like, in the command, arguments, URL, env or headers.",
	Quiet:   "References and empty values.",
	Why:     "The server starts and then fails on its first call, or does not start at all.",
	Advice:  "Put in the real value, as a reference if it is a secret.",
	entry: func(_ *Facts, s *inventory.Server) []Finding {
		var findings []Finding
		for _, value := range s.Values {
			if value.Role == client.Other || !secret.Placeholder(value.Text) {
				continue
			}
			remedy := "put in the real value"
			if v := s.Dialect().Variables; v.Spell(value.Name) != "" && v.In(value.Role) && secret.SensitiveName(value.Name) {
				remedy = referInstead(s, value, value.Name)
			}
			command := fillIn(s, value)
			if command != "" && value.Role == client.Env && secret.SensitiveName(value.Name) {
				remedy = "use your variable"
			}
			findings = append(findings, Finding{
				Subject: holder(value), Pos: value.Node.Pos, Message: holder(value) + " holds a placeholder", Remedy: remedy,
				Command: command,
			})
		}
		return oncePerSubject(findings)
	},
}

// fillIn is the command that puts the real value in a placeholder's place.
func fillIn(s *inventory.Server, value client.Value) string {
	switch {
	case value.Role == client.Env && secret.SensitiveName(value.Name):
		return onEntry(s, "set", "--env", value.Name)
	case value.Role == client.Env:
		return onEntry(s, "set", "--env", value.Name+"=VALUE")
	case value.Role == client.Command || value.Role == client.Folder || value.Role == client.Argument && strings.HasPrefix(value.Text, "/"):
		return onEntry(s, "set", "--path", value.Text+"=NEW")
	case value.Role == client.Argument && slices.Contains(s.Launch.Args, value.Text):
		return onEntry(s, "set", "--remove-arg", value.Text, "--add-arg", "VALUE")
	case value.Role == client.URL:
		return onEntry(s, "set", "--url", "URL")
	}
	return ""
}
