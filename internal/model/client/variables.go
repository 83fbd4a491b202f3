package client

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
)

// Variables is what a client expands in an entry.
type Variables struct {
	Expands Style
	// OnWindows adds styles there.
	OnWindows Style
	// Others is how sure we are that every other style is passed on as text.
	Others Evidence
	// Doubtful lists the styles about which we have only reports.
	Doubtful Style
	// Only limits expansion to some roles. Nil means all of them.
	Only []Role
	// Tilde is set where a leading ~ in the command, an argument or a folder becomes the home folder.
	Tilde bool
	// InCommand adds styles in the command, and TildeInCommand a leading ~ there alone.
	InCommand      Style
	TildeInCommand bool
	// TildeInFolder adds a leading ~ in the working folder.
	TildeInFolder bool
	// BareAnywhere is set where $name counts in any case of letters, and inside a word too.
	BareAnywhere bool
	// Unset is what becomes of a reference to a variable that is not set.
	Unset Unset
	// Private lists the variables that the client keeps to itself: neither a reference nor a server sees them.
	Private []string
	// KeepsEmpty is set where a default stands in only for an unset variable, and not for an empty one.
	KeepsEmpty bool
	// OwnFirst is set where the command line and the folder take the entry's own variables before the user's.
	OwnFirst bool
	// ParsesURLFirst is set where a URL must be a valid one before its references are filled in.
	ParsesURLFirst bool
	// Again is a second pass over each variable and header, once its references are filled in.
	Again func(m host.Machine, text string) string
	// EditorNames limits the Editor style to some names. Nil means all of them.
	EditorNames []string
	// OwnOnly is set where only the variables that the entry sets or forwards are filled in.
	OwnOnly bool
	// Approval says how the user lets the client fill in a variable, where it fills in no other.
	Approval string
	// Substitutes is set where $(command) in a value runs when the config loads.
	Substitutes bool
}

// Unset is the fate of a reference to an unset variable. The zero value is that we do not know it.
type Unset uint8

// The fates.
const (
	StaysAsText Unset = iota + 1
	Vanishes
)

// Spell writes a reference to one of the user's variables, or gives "" where the client expands none.
func (v Variables) Spell(name string) string {
	switch {
	case v.Expands&EnvColon != 0:
		return "${env:" + name + "}"
	case v.Expands&CurlyEnv != 0:
		return "{env:" + name + "}"
	case v.Expands&Braces != 0:
		return "${" + name + "}"
	case v.Expands&Secrets != 0:
		return "${{ secrets." + name + " }}"
	}
	return ""
}

// Visible is the name itself, or another to export the value under where the client keeps that one to itself.
func (v Variables) Visible(name string) string {
	if slices.Contains(v.Private, name) {
		return "MCP_" + name
	}
	return name
}

// In reports whether the client expands anything in values of that role.
func (v Variables) In(role Role) bool { return v.Only == nil || slices.Contains(v.Only, role) }

// TildeIn reports whether a leading ~ becomes the home folder in values of that role.
func (v Variables) TildeIn(role Role) bool {
	return v.Tilde && (role == Command || role == Argument || role == Folder) || v.TildeInCommand && role == Command ||
		v.TildeInFolder && role == Folder
}

// Knows reports whether a client that expands the Editor style has that name in it.
func (v Variables) Knows(name string) bool {
	return v.EditorNames == nil || slices.Contains(v.EditorNames, name)
}

// Expands reports whether the entry's client fills in that reference.
func (e *Entry) Expands(ref Reference, role Role, os string) bool {
	v := e.Dialect().Variables
	styles := v.Expands
	if os == host.Windows {
		styles |= v.OnWindows
	}
	if !v.In(role) || ref.Style == Editor && !v.Knows(ref.Name) || v.OwnOnly && e.variable(ref.Name) == nil || role == URL && e.RefusesURL() {
		styles = 0
	}
	if role == Command {
		styles |= v.InCommand
	}
	_, provided := e.Provided[ref.Name]
	return provided && ref.Style&(Braces|Editor|Input) != 0 || styles&ref.Style != 0
}

// RefusesURL reports whether the client gives up on the URL before it would fill in a reference.
func (e *Entry) RefusesURL() bool {
	if !e.Dialect().Variables.ParsesURLFirst {
		return false
	}
	scheme, rest, _ := strings.Cut(e.URL, "://")
	site := host.Authority(rest)
	_, port, _ := strings.Cut(site[strings.LastIndexAny(site, "@]")+1:], ":")
	return strings.Contains(scheme, "$") || strings.Trim(port, "0123456789") != ""
}

// References finds those in one of the entry's values, with the ones that only its client takes for such.
func (e *Entry) References(text string) []Reference {
	v := e.Dialect().Variables
	found := references(text, v.BareAnywhere)
	for i, ref := range found {
		if v.NamesOpenFile(ref) {
			found[i].Style = Computed
		}
	}
	return found
}

// NamesOpenFile reports whether a reference is an editor's ${file}, which anywhere else is a variable like any other.
func (v Variables) NamesOpenFile(ref Reference) bool {
	return ref.Style == Braces && ref.Name == "file" && v.Expands&Editor != 0 && v.Knows(ref.Name)
}

// variable finds one that the entry sets or forwards. What it sets comes first.
func (e *Entry) variable(name string) (found *Value) {
	for value := range e.With(Env) {
		if value.Name == name && (found == nil || value.From == "") {
			found = &value
		}
	}
	return found
}

// Precondition says what the user must do, beside writing a reference, for the client to fill it in. It may be "".
func (e *Entry) Precondition(name string) string {
	switch d := e.Dialect(); {
	case d.Variables.OwnOnly && e.variable(name) == nil:
		return "list " + name + " under " + d.Forward.Env
	case d.Variables.Approval != "" && !slices.Contains(e.ApprovedVariables, name):
		return "approve " + name + " " + d.Variables.Approval
	}
	return ""
}

// Rewrite gives the edits that put a text with references in a value's place. It gives none where the user would
// have to approve one first, as the server would get the reference itself until then.
func (e *Entry) Rewrite(value Value, text string) []document.Edit {
	d := e.Dialect()
	edits := []document.Edit{document.Set(e.RouteTo(value.Node), document.NewString(text))}
	for _, ref := range References(text) {
		switch {
		case e.Precondition(ref.Name) == "":
		case d.Variables.OwnOnly:
			edits = append(edits, document.Append(e.Route.To(d.Forward.Env), document.NewString(ref.Name)))
		default:
			return nil
		}
	}
	return edits
}

// NamesProject reports whether a reference is the client's own word for the project's folder.
func (c *Client) NamesProject(ref Reference) bool {
	return ref.Name != "" && (ref.Name == c.ProjectVariable || ref.Name == c.ProjectAlias)
}
