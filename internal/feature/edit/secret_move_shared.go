package edit

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// assignVariable names the variable that stands for a value in a shared file. One that holds something else now is
// passed over, so that a checkout's server gains no secret of the user's.
func (m *mover) assignVariable(s *inventory.Server, l rule.Literal) {
	for attempt := 0; m.variables[l.Text()] == ""; attempt++ {
		name := s.Dialect().Variables.Visible(numbered(l.Names(s), attempt))
		if m.isFree(name, l.Text()) {
			m.variables[l.Text()] = name
		}
	}
}

func (m *mover) isFree(variable, value string) bool {
	for other, name := range m.variables {
		if name == variable && other != value {
			return false
		}
	}
	return m.machine.Getenv(variable) == "" || m.machine.Getenv(variable) == value
}

// toReferences gives a project's entry its client's own references, and says so in words.
func (m *mover) toReferences(s *inventory.Server, literals []rule.Literal) (words string, err error) {
	now := m.asPlanned(s)
	var edits []document.Edit
	for _, same := range byValue(literals) {
		own := m.referenceEdits(now, same)
		if own == nil {
			return "", refusef("its file is shared with others, and %s would fill in no reference there as it is set up", s.Client.Name)
		}
		edits = append(edits, own...)
	}
	names := calledIn(literals, m.variables)
	listed := strings.Join(names, ", ")
	words = s.Label() + ": refer to " + listed + " in " + m.machine.Display(s.File.File)
	switch {
	case asksForInputs(s):
		edits = append(edits, declareInputs(now, names)...)
		words += "; you will be asked for the value"
	case s.Client.InTerminal:
		words += "; export that, to keep it working"
	default:
		words += "; start the app from a shell that exports that, to keep it working"
	}
	if err := m.apply(s.Source, edits...); err != nil {
		return "", &Refusal{err.Error()}
	}
	m.notef("%s has been in a shared file, so rotate it; the old value stays as %s %s", listed, strings.Join(calledIn(literals, m.keys), ", "), m.wayToValue())
	return words, nil
}

func (m *mover) wayToValue() string {
	if m.storeName == secret.InFile {
		return "in the file store, which age -d -i secrets.key secrets.age prints in " + m.machine.Display(m.machine.StateDir())
	}
	return "in the keychain, whose own app shows it"
}

// referenceEdits rewrites one value. It gives nil where the client has no way to say that.
func (m *mover) referenceEdits(s *inventory.Server, literals []rule.Literal) []document.Edit {
	first, v := literals[0], s.Dialect().Variables
	switch value := first.In; {
	case asksForInputs(s):
		return s.Rewrite(value, respelled(literals, func(text string) string { return "${input:" + m.variables[text] + "}" }))
	case v.Spell("X") != "" && v.In(value.Role) && v.Expands&client.Secrets == 0:
		return s.Rewrite(value, respelled(literals, func(text string) string { return v.Spell(m.variables[text]) }))
	case value.Role == client.Header && (value.Text == first.Text() || value.Text == "Bearer "+first.Text()):
		return s.ForwardInstead(value, m.variables[first.Text()])
	case value.Role == client.Env && value.Text == first.Text() && m.isFree(value.Name, value.Text):
		// Such a client passes a variable on only under its own name.
		m.variables[value.Text] = value.Name
		return s.ForwardInstead(value, value.Name)
	}
	return nil
}

// asksForInputs reports whether the client can ask for a value and keep it, which needs no shell.
func asksForInputs(s *inventory.Server) bool {
	return s.Dialect().Variables.Expands&client.Input != 0 && len(s.Route) == 2 && s.Route[0] == "servers" && s.Source.ParkedFrom == nil
}

func declareInputs(s *inventory.Server, ids []string) (edits []document.Edit) {
	for _, id := range ids {
		if slices.ContainsFunc(s.Root.Get("inputs").Elements(), func(input *document.Node) bool { return input.Get("id").Scalar() == id }) {
			continue
		}
		edits = append(edits, document.Append(document.Route{"inputs"}, document.NewMap(
			document.Field{Key: "id", Value: document.NewString(id)},
			document.Field{Key: "type", Value: document.NewString("promptString")},
			document.Field{Key: "description", Value: document.NewString(id)},
			document.Field{Key: "password", Value: document.NewBool(true)},
		)))
	}
	return edits
}
