package rule

import (
	"cmp"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var hardcodedSecret = Rule{
	ID: "hardcoded-secret", Severity: Critical, Traits: Secret,
	Summary: "holds a token or password",
	Fires:   "A token of a known shape (OpenAI, Anthropic, GitHub, AWS, Slack, Google, Stripe and many more) or a password in a URL, anywhere in an entry or in a comment. It is high for a literal under a secret-like name in a comment, and low for a key that is public by design, such as a JSON web token with the role `anon`, and for a default password on loopback.",
	Quiet:   "References, placeholders and digests.",
	Why:     "Configs get committed, synced and pasted into chats, and agents read them.",
	Advice:  "Take it out of the file with `mcpvet secret move`, or refer to a variable. Rotate it either way.",
	entry: func(facts *Facts, s *inventory.Server) []Finding {
		var findings []Finding
		for _, values := range [][]client.Value{s.Values, {{Text: s.Name, Node: s.Node}}} {
			for _, value := range values {
				if finding, found := worstSecret(facts, s, value); found {
					findings = append(findings, finding)
				}
			}
		}
		return findings
	},
	file: func(_ *Facts, file *inventory.File) []Finding {
		var findings []Finding
		for _, ofKind := range lists.GroupBy(file.Commented, subjectOfComment) {
			// The findings of one subject are hidden or declined together, so one edit serves them all.
			literals := map[string]bool{}
			for _, c := range ofKind {
				finding := inComment(c)
				if finding.Severity != Low && file.Owned() && !file.Named {
					literals[c.Literal] = true
					finding.Edits, finding.Remedy = redaction(file, literals), "run mcpvet secret move, which takes it out of the comment, and rotate it"
				}
				findings = append(findings, finding)
			}
		}
		return findings
	},
}

func redaction(file *inventory.File, literals map[string]bool) []document.Edit {
	return []document.Edit{document.Redact(file.Routes()[0], func(remark string) (parts [][2]int) {
		for _, c := range secret.InComment(remark) {
			if literals[remark[c.Start:c.End]] {
				parts = append(parts, [2]int{c.Start, c.End})
			}
		}
		return parts
	})}
}

func subjectOfComment(c inventory.CommentedSecret) string {
	return "a comment with " + cmp.Or(c.Name, c.Kind, "a literal secret")
}

func inComment(c inventory.CommentedSecret) Finding {
	const instead = "delete it from the comment"
	kind := cmp.Or(c.Kind, "a literal secret")
	finding := Finding{
		Subject: subjectOfComment(c), Pos: c.Pos, Message: "a comment holds " + kind,
		Remedy: "rotate it, then " + instead, Secret: secretOf(kind, c.Literal),
	}
	if c.Kind == "" {
		finding.Severity, finding.Message = High, finding.Message+" as "+c.Name
	}
	if reason := excuseAmong(hostsIn(c.Word), usersBeside(c.Word, c.Literal), c.Name, c.Literal); reason != "" {
		return excused(finding, reason, instead)
	}
	return finding
}

// worstSecret reports the first secret in a value that has no excuse, or else the last.
func worstSecret(facts *Facts, s *inventory.Server, value client.Value) (finding Finding, found bool) {
	for _, match := range secret.Find(value.Text) {
		literal, instead := value.Text[match.Start:match.End], referInstead(s, value, value.Name)
		remedy, moves := moveOr(facts, s, value, instead)
		if moves {
			remedy += ", and rotate it"
		} else {
			remedy = "rotate it, then " + remedy
		}
		finding = Finding{
			Subject: holder(value), Pos: value.Node.Pos, Message: holder(value) + " holds " + match.Kind,
			Remedy: remedy, Secret: secretOf(match.Kind, literal), Moves: moves,
		}
		finding.Edits, finding.Successor = swapForReference(facts, s, value, literal)
		finding.Command = dropDefault(s, value, literal)
		reason := excuse(s, value, cmp.Or(nameAt(s, value, match.Start), value.Name), literal)
		if reason == "" {
			return finding, true
		}
		finding, found = excused(finding, reason, instead), true
	}
	return finding, found
}

// nameAt is the name that a value, or the flag before it, gives the secret at that offset.
func nameAt(s *inventory.Server, value client.Value, offset int) string {
	_, literals := literalsIn(s, value)
	for _, l := range literals {
		if l.Start == offset {
			return l.Name
		}
	}
	return ""
}
