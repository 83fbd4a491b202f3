package client

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
)

// Settings lists the keys of the entry that are its client's own, and do not say what it runs.
func (e *Entry) Settings() []document.Field {
	launching := e.Dialect().launchKeys()
	return slices.DeleteFunc(slices.Clone(e.Node.Members()), func(field document.Field) bool { return slices.Contains(launching, field.Key) })
}

// SpellArgs writes some of a server's arguments as the entry's client wants them. The edits let it fill them in.
func (e *Entry) SpellArgs(m host.Machine, args []string) (spelled []string, edits []document.Edit, notes []string, err error) {
	w := speller{source: e.Source, d: e.Dialect(), machine: m}
	for _, arg := range args {
		spelled = append(spelled, w.required(Argument, arg))
	}
	w.noteApproval()
	return spelled, e.forwardReferred(w.referred), w.Notes, w.err
}

// forwardReferred lists the variables for a client that fills in only those.
func (e *Entry) forwardReferred(names []string) []document.Edit {
	var edits []document.Edit
	for _, name := range names {
		if d := e.Dialect(); d.Variables.OwnOnly && e.variable(name) == nil {
			edits = append(edits, document.Append(e.Route.To(d.Forward.Env), document.NewString(name)))
		}
	}
	return edits
}

// SetVariable gives the edits that set one variable, whose text is written as in a Portable.
func (e *Entry) SetVariable(m host.Machine, setting Setting) (edits []document.Edit, notes []string, err error) {
	d := e.Dialect()
	w := speller{source: e.Source, d: d, machine: m}
	w.env([]Setting{setting})
	w.noteApproval()
	if w.Incomplete() {
		return nil, nil, fmt.Errorf("%s expands no variable that we know of, so %s needs your hand", e.Source.Client.Name, setting.Name)
	}
	want := document.NewMap(w.Fields...).Get(d.envKey(), setting.Name)
	isSet := false
	for _, value := range slices.Backward(e.Values) {
		if value.Role != Env || value.Name != setting.Name {
			continue
		}
		isWantedForm := (value.From == "") == (want != nil) && !value.Unread
		isSet = isSet || isWantedForm
		switch {
		case !isWantedForm:
			edits = append(edits, e.deletion(value))
		case want != nil && (value.Node.Is(document.Null) || value.Text != want.Text):
			edits = append(edits, document.Set(e.RouteTo(value.Node), want))
		}
	}
	switch {
	case isSet:
	case want != nil:
		edits = append(edits, document.Set(e.Route.To(e.EnvKey(), setting.Name), want))
	default:
		edits = append(edits, document.Append(e.Route.To(d.Forward.Env), document.NewString(setting.Name)))
	}
	others := slices.DeleteFunc(w.referred, func(name string) bool { return name == setting.Name })
	return append(edits, e.forwardReferred(others)...), w.Notes, nil
}

// UnsetVariable gives the edits that take a variable away, whether it is set or forwarded.
func (e *Entry) UnsetVariable(name string) []document.Edit {
	var edits []document.Edit
	for _, value := range slices.Backward(e.Values) {
		if value.Role == Env && value.Name == name {
			edits = append(edits, e.deletion(value))
		}
	}
	return edits
}

// deletion removes a variable. An item of a list of forwarded ones may be a map, which goes whole.
func (e *Entry) deletion(variable Value) document.Edit {
	route := e.RouteTo(variable.Node)
	if depth := len(e.Route); len(route) > depth+2 && route[depth] == e.Dialect().Forward.Env {
		route = route[:depth+2]
	}
	return document.Delete(route)
}

// SetLimit is the edit that writes a time limit, rounded up to the key's unit.
func (e *Entry) SetLimit(key LimitKey, limit time.Duration) document.Edit {
	count := int64((limit + key.Unit - 1) / key.Unit)
	return document.Set(e.Route.To(key.Name), &document.Node{Kind: document.Number, Text: strconv.FormatInt(count, 10)})
}

// OfferOnly gives the edits that make the entry's own lists offer just some tools. hide names the others, for a client
// that has no list of what to keep.
func (e *Entry) OfferOnly(keep, hide []string) []document.Edit {
	d := e.Dialect()
	var edits []document.Edit
	if d.DenyKey != "" {
		edits = DeleteItems(e.Node, e.Route, d.DenyKey, func(item string) bool {
			alone := Filter{Deny: []string{item}, Admits: e.Filter.Admits}
			return slices.ContainsFunc(keep, func(tool string) bool { return !alone.Permits(tool) })
		})
	}
	if d.AllowKey == "" {
		for _, tool := range hide {
			if !slices.Contains(e.Filter.Deny, tool) {
				edits = append(edits, document.Append(e.Route.To(d.DenyKey), document.NewString(tool)))
			}
		}
		return edits
	}
	if !slices.Equal(slices.Sorted(slices.Values(e.Filter.Allow)), slices.Sorted(slices.Values(keep))) {
		edits = append(edits, document.Set(e.Route.To(d.AllowKey), document.NewStrings(keep)))
	}
	return edits
}

// OfferAll gives the edits that lift the entry's own lists.
func (e *Entry) OfferAll() []document.Edit {
	d := e.Dialect()
	var edits []document.Edit
	if len(e.Filter.Deny) > 0 {
		edits = append(edits, document.Delete(e.Route.To(d.DenyKey)))
	}
	if e.Filter.allows("") {
		return edits
	}
	if usual := e.Source.NewEntry(e.Key, Spelling{}).Get(d.AllowKey); usual != nil {
		return append(edits, document.Set(e.Route.To(d.AllowKey), usual))
	}
	return append(edits, document.Delete(e.Route.To(d.AllowKey)))
}

// DeleteItems gives the edits that take some items out of the list under a key of the parent, which stands at route.
func DeleteItems(parent *document.Node, route document.Route, key string, goes func(item string) bool) []document.Edit {
	var edits []document.Edit
	for i, item := range slices.Backward(parent.Get(key).Elements()) {
		if goes(item.Text) {
			edits = append(edits, document.Delete(route.To(key, strconv.Itoa(i))))
		}
	}
	return edits
}
