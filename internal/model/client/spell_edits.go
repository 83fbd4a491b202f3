package client

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
)

// NewEntry is the whole entry for a spelling, with whatever else its client wants in one.
func (s *Source) NewEntry(name string, spelling Spelling) *document.Node {
	d := s.Speaks()
	entry := document.NewMap()
	if d.Listed {
		entry.Fields = append(entry.Fields, document.Field{Key: "name", Value: document.NewString(name)})
	}
	entry.Fields = append(entry.Fields, spelling.Fields...)
	if d.Extras != nil {
		for _, extra := range d.Extras(name) {
			if entry.Get(extra.Key) == nil {
				entry.Fields = append(entry.Fields, extra)
			}
		}
	}
	return entry
}

// Insertion gives the edits that add an entry to a document that has none of that name.
func (s *Source) Insertion(doc *document.Document, name string, entry *document.Node) []document.Edit {
	d, route := s.Speaks(), s.Routes()[0]
	edits := s.Preamble(doc, name)
	if shape, found := Shape(doc.Root); found && len(shape) == 0 && doc.Root.Get(route...) == nil && s.Bare {
		route = nil
	}
	if d.Listed {
		return append(edits, document.Append(route, entry))
	}
	return append(edits, document.Set(route.To(name), entry))
}

// Preamble gives the edits that a new file needs before its first entry.
func (s *Source) Preamble(doc *document.Document, name string) (edits []document.Edit) {
	if d := s.Speaks(); d.Preamble != nil && len(doc.Root.Members()) == 0 {
		for _, field := range d.Preamble(name) {
			edits = append(edits, document.Set(document.Route{field.Key}, field.Value))
		}
	}
	return edits
}

// launchKeys say what an entry runs, in any client's words. All other keys are one client's own settings.
func (d *Dialect) launchKeys() []string {
	keys := slices.Concat(typeKeys, launchKeys, []string{d.Forward.Env, d.Forward.Headers, d.Forward.Bearer})
	return slices.DeleteFunc(keys, func(key string) bool { return key == "" })
}

// Alignment gives the edits that make the entry run what a spelling says, and leave its client's own settings alone.
// Where two forms mean the same, the entry keeps its own.
func (e *Entry) Alignment(spelling Spelling, transport Transport) []document.Edit {
	d := e.Dialect()
	want := document.NewMap(slices.Clone(spelling.Fields)...)
	if transport == e.Transport && !slices.ContainsFunc(e.Problems, func(p Problem) bool { return p.Fault == Invalid }) {
		e.keepForm(want)
	}
	var edits []document.Edit
	for _, field := range want.Fields {
		switch have := e.Node.Get(field.Key); {
		case document.Equal(have, field.Value):
		case field.Key == d.HeadersIn:
			edits = append(edits, document.Set(e.Route.To(field.Key, d.headersKey()), field.Value.Get(d.headersKey())))
		default:
			edits = append(edits, document.Set(e.Route.To(field.Key), field.Value))
		}
	}
	stale := d.launchKeys()
	if transport != Stdio {
		stale = append(stale, "cwd", "envFile")
	}
	for _, key := range stale {
		have := e.Node.Get(key)
		isEmpty := (have.Is(document.Map) || have.Is(document.List)) && have.Len() == 0
		if have != nil && want.Get(key) == nil && (!isEmpty || transport != e.Transport) {
			edits = append(edits, document.Delete(e.Route.To(key)))
		}
	}
	if d.HeadersIn != "" && want.Get(d.HeadersIn) == nil && e.Node.Get(d.HeadersIn, d.headersKey()) != nil {
		edits = append(edits, document.Delete(e.Route.To(d.HeadersIn, d.headersKey())))
	}
	return edits
}

// Matches reports whether the entry already runs what a spelling says, the values that the user added by hand aside.
func (e *Entry) Matches(spelling Spelling, transport Transport) bool {
	plain := *e
	plain.Node = document.NewMap(slices.Clone(e.Node.Members())...)
	for i, field := range plain.Node.Fields {
		if d := e.Dialect(); field.Value.Is(document.Map) && (field.Key == d.envKey() || field.Key == d.headersKey()) {
			byHand := func(f document.Field) bool { return slices.Contains(spelling.byHand, f.Key) }
			plain.Node.Fields[i].Value = document.NewMap(slices.DeleteFunc(slices.Clone(field.Value.Fields), byHand)...)
		}
	}
	return len(plain.Alignment(spelling, transport)) == 0
}

// keepForm changes a wanted entry to use this sound one's type and URL key, and to lack an empty "args" as it does.
func (e *Entry) keepForm(want *document.Node) {
	d := e.Dialect()
	want.Fields = slices.DeleteFunc(want.Fields, func(field document.Field) bool {
		return field.Key == d.typeKey() || field.Key == "args" && len(field.Value.Items) == 0 && e.Node.Get("args") == nil
	})
	for _, key := range typeKeys {
		if word := e.Node.Get(key); word.Is(document.String) {
			want.Fields = append(want.Fields, document.Field{Key: key, Value: word})
		}
	}
	for url := range e.With(URL) {
		for i, field := range want.Fields {
			if slices.Contains(d.urlKeys(), field.Key) && e.Node.Get(url.Name) != nil {
				want.Fields[i].Key = url.Name
			}
		}
	}
	// Quoting a number or a boolean would change nothing for a client that takes them.
	for _, field := range want.Get(d.envKey()).Members() {
		if have := e.Node.Get(d.envKey(), field.Key); have != nil && !have.Is(document.Null) && have.Text == field.Value.Text {
			*field.Value = *have
		}
	}
}

// ForwardInstead gives the edits that replace an env or header value with one of the user's variables, in a client
// that forwards variables by name. It gives none where the client has no way to.
func (e *Entry) ForwardInstead(value Value, variable string) []document.Edit {
	forward := e.Dialect().Forward
	var add document.Edit
	switch {
	case value.Role == Env && forward.Env != "" && variable == value.Name && !forward.FromKeyring:
		if slices.Contains(e.Node.Get(forward.Env).Strings(), variable) {
			return []document.Edit{document.Delete(e.RouteTo(value.Node))}
		}
		add = document.Append(e.Route.To(forward.Env), document.NewString(variable))
	case e.ForwardsAsBearer(value):
		add = document.Set(e.Route.To(forward.Bearer), document.NewString(variable))
	case value.Role == Header && forward.Headers != "" && !strings.HasPrefix(value.Text, "Bearer "):
		add = document.Set(e.Route.To(forward.Headers, value.Name), document.NewString(variable))
	default:
		return nil
	}
	return []document.Edit{add, document.Delete(e.RouteTo(value.Node))}
}

// ForwardsAsBearer reports whether ForwardInstead would name the value's variable as that of the bearer token.
func (e *Entry) ForwardsAsBearer(value Value) bool {
	return value.Role == Header && e.Dialect().Forward.Bearer != "" && strings.EqualFold(value.Name, "Authorization") && strings.HasPrefix(value.Text, "Bearer ")
}
