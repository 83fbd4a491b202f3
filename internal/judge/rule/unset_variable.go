package rule

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var unsetVariable = Rule{
	ID: "unset-variable", Severity: Low, Traits: MayBreak,
	Summary:      "refers to a variable that is not set here",
	Fires:        "A reference to a variable that mcpvet's own environment lacks, and a `$` in a literal that the client takes for one.",
	Quiet:        "A reference with a default, an entry with an `envFile`, and every entry under `--project-only` or in a named file.",
	Why:          "The server gets an empty value, or the reference itself.",
	Advice:       "Export the variable wherever the client starts.",
	SharedRemedy: "export each where the client starts",
	entry: func(facts *Facts, s *inventory.Server) []Finding {
		var findings []Finding
		for _, value := range s.Values {
			for _, name := range Unset(facts.Inventory, s, value) {
				finding := whyUnset(s, name)
				finding.Subject, finding.Pos = name, value.Node.Pos
				findings = append(findings, finding)
			}
			if losesDollar(facts, s, value) {
				findings = append(findings, Finding{
					Subject: holder(value) + " $", Pos: value.Node.Pos, Remedy: `write \\$ for a dollar sign`, OwnRemedy: true,
					Message: s.Client.Name + " takes a $ in " + holder(value) + " for the start of a variable, and leaves that out as unset",
				})
			}
		}
		return oncePerSubject(findings)
	},
}

func whyUnset(s *inventory.Server, name string) Finding {
	switch v := s.Dialect().Variables; {
	case name == s.Client.ProjectVariable:
		return Finding{
			Message: s.Client.Name + " sets " + name + " for the server, but does not fill it in here",
			Remedy:  `write "${` + name + `:-.}", as the server starts in the project`, OwnRemedy: true,
		}
	case slices.Contains(v.Private, name):
		return Finding{Message: s.Client.Name + " keeps " + name + " to itself, even where it is set", Remedy: exportVisibly(s, name), OwnRemedy: true}
	}
	return Finding{Message: name + " is not set", Remedy: "export " + name + " where the client starts"}
}

// losesDollar reports whether the client cuts a piece out of a literal, such as a password. That piece is never named.
func losesDollar(facts *Facts, s *inventory.Server, value client.Value) bool {
	if !facts.CanCheck(s) || len(client.References(value.Text)) > 0 {
		return false
	}
	return slices.ContainsFunc(s.References(value.Text), func(ref client.Reference) bool {
		filled, _ := s.Expand(facts.Machine, value.Role, value.Text[max(ref.Start-1, 0):ref.End])
		_, known := s.Lookup(facts.Machine, value.Role, ref)
		return !known && !strings.HasSuffix(filled, "$"+ref.Name)
	})
}

// Unset lists the variables that a value needs and that this machine lacks.
func Unset(inv *inventory.Inventory, s *inventory.Server, value client.Value) []string {
	d := s.Dialect()
	if !inv.CanCheck(s) || s.EnvFile != "" || value.Role == client.Helper || d.Forward.FromKeyring {
		return nil
	}
	if value.From != "" {
		if _, set := inv.Machine.LookupEnv(value.From); set {
			return nil
		}
		return []string{value.From}
	}
	var names []string
	for _, ref := range client.References(value.Text) {
		// In the wrong syntax it is unset all the same, and correcting that must bring up nothing new.
		meant := s.Expands(ref, value.Role, inv.Machine.OS) ||
			value.Role != client.Other && !expandedLater(s, value, ref) && (d.Variables.Spell(ref.Name) != "" || d.Forward.Env != "")
		if ref.Style&client.Environment == 0 || !meant || d.Variables.NamesOpenFile(ref) {
			continue
		}
		setsIt := func(other client.Value) bool { return other.Role == client.Env && other.Name == ref.Name }
		isServers := ref.Name == s.Client.ProjectVariable || slices.ContainsFunc(s.Values, setsIt)
		if _, known := s.Lookup(inv.Machine, value.Role, ref); !known && (!expandedLater(s, value, ref) || !isServers) {
			names = append(names, ref.Name)
		}
	}
	return names
}
