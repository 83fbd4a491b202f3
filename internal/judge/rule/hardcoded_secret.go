package rule

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var hardcodedSecret = Rule{
	ID: "hardcoded-secret", Severity: Critical, Traits: Secret,
	Summary: "holds a token or password",
	Fires:   "A token of a known shape (OpenAI, Anthropic, GitHub, AWS, Slack, Google, Stripe and many more) or a password in a URL, anywhere in an entry.",
	Quiet:   "References, placeholders and digests.",
	Why:     "Configs get committed, synced and pasted into chats, and agents read them.",
	Advice:  "Rotate the secret, keep the new one in a variable, and refer to that.",
	entry: func(facts *Facts, s *inventory.Server) []Finding {
		var findings []Finding
		for _, value := range append(s.Values[:len(s.Values):len(s.Values)], client.Value{Text: s.Name, Node: s.Node}) {
			if matches := secret.Find(value.Text); len(matches) > 0 {
				findings = append(findings, Finding{
					Subject: holder(value), Pos: value.Node.Pos, Message: holder(value) + " holds " + matches[0].Kind,
					Remedy: "rotate it, then " + referInstead(s, value, value.Name),
					Edits:  swapForReference(facts.Machine, s, value, value.Text[matches[0].Start:matches[0].End]),
				})
			}
		}
		return findings
	},
}

// referInstead says how this client takes a value from a variable.
func referInstead(s *inventory.Server, value client.Value, name string) string {
	d := s.Dialect()
	variable := cmp.Or(value.From, VariableFor(s, value, name))
	reference := d.Variables.Spell(variable)
	switch {
	case reference != "" && d.Variables.In(value.Role):
		return "write " + strconv.Quote(value.Scheme()+reference)
	case value.Role == client.Header && d.Forward.Bearer != "" && strings.HasPrefix(value.Text, "Bearer "):
		return "write " + s.Pair(d.Forward.Bearer, variable)
	case value.Role == client.Header && d.Forward.Headers != "":
		return fmt.Sprintf("write %s = { %q = %q }", d.Forward.Headers, value.Name, variable)
	case value.Role == client.Env && d.Forward.Env != "":
		return "write " + s.Pair(d.Forward.Env, []string{variable})
	case d.Forward.Env != "":
		return "have the server read it from a variable, and write " + s.Pair(d.Forward.Env, []string{variable})
	case d.StdioOnly || s.Transport == client.Stdio:
		return `start the server through a secret manager, such as "op run --"`
	}
	return "sign in through the client, or keep this file private"
}

// VariableFor suggests the variable that should hold a value: its own name in env, else one made from the server's.
func VariableFor(s *inventory.Server, value client.Value, name string) string {
	if value.Role == client.Env || name == strings.ToUpper(name) && strings.Contains(name, "_") {
		return name
	}
	ending := "TOKEN"
	if value.Role == client.Header && !strings.EqualFold(value.Name, "Authorization") {
		ending = cmp.Or(strings.TrimPrefix(upperSnake(value.Name), "X_"), ending)
	}
	return cmp.Or(upperSnake(s.Key), "MCP") + "_" + ending
}

func upperSnake(name string) string {
	return strings.Trim(strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return unicode.ToUpper(r)
		}
		return '_'
	}, secret.Mask(name)), "_0123456789")
}
