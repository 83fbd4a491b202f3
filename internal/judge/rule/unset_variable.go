package rule

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var unsetVariable = Rule{
	ID: "unset-variable", Severity: Low, Traits: MayBreak,
	Summary:      "refers to a variable that is not set here",
	Fires:        "A reference to a variable that mcpvet's own environment lacks.",
	Quiet:        "A reference with a default, an entry with an `envFile`, and every entry under `--project-only` or in a named file.",
	Why:          "The server gets an empty value, or the reference itself.",
	Advice:       "Export the variable wherever the client starts.",
	SharedRemedy: "export each where the client starts",
	entry: func(facts *Facts, s *inventory.Server) []Finding {
		var findings []Finding
		for _, value := range s.Values {
			for _, name := range Unset(facts.Inventory, s, value) {
				findings = append(findings, Finding{
					Subject: name, Pos: value.Node.Pos, Message: name + " is not set", Remedy: "export " + name + " where the client starts",
				})
			}
		}
		return oncePerSubject(findings)
	},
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
		if ref.Style&client.Environment == 0 || !meant {
			continue
		}
		setsIt := func(other client.Value) bool { return other.Role == client.Env && other.Name == ref.Name }
		if _, known := s.Lookup(inv.Machine, ref); !known && (!expandedLater(s, value, ref) || !slices.ContainsFunc(s.Values, setsIt)) {
			names = append(names, ref.Name)
		}
	}
	return names
}
