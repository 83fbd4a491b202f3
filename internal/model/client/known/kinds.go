package known

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// A kind is the type of value that a client's parser wants under a key.
type kind struct {
	name string
	// outer is the kind of the value itself. The items of a list and the values of a map are strings, unless it is open.
	outer                         document.Kind
	open, nullable, nullableParts bool
	// parses narrows a number.
	parses func(text string) bool
}

var (
	aString  = kind{name: "a string", outer: document.String}
	aSwitch  = kind{name: "true or false", outer: document.Bool}
	aList    = kind{name: "a list of strings", outer: document.List}
	aMap     = kind{name: "a map of names to strings", outer: document.Map}
	anyMap   = kind{name: "a map", outer: document.Map, open: true}
	anAmount = kind{name: "a whole number", outer: document.Number, parses: func(text string) bool {
		_, err := strconv.ParseUint(text, 0, 64)
		return err == nil
	}}
)

func (k kind) orNull() kind {
	k.nullable = true
	return k
}

func (k kind) withNulls() kind {
	k.nullable, k.nullableParts = true, true
	return k
}

// misfits lists the value, or else those of its parts, that the parser stops at.
func (k kind) misfits(node *document.Node) []*document.Node {
	switch {
	case node == nil, k.nullable && node.Is(document.Null):
		return nil
	case !node.Is(k.outer), k.parses != nil && !k.parses(node.Text):
		return []*document.Node{node}
	case k.open:
		return nil
	}
	parts := slices.Clone(node.Elements())
	for _, field := range node.Members() {
		parts = append(parts, field.Value)
	}
	return slices.DeleteFunc(parts, func(part *document.Node) bool {
		return part.Is(document.String) || k.nullableParts && part.Is(document.Null)
	})
}

// retyped is a misfit with its quotes added or taken off, or nil where that would not cure it.
func (k kind) retyped(node *document.Node, isPart bool) *document.Node {
	switch {
	case node.Text == "":
	case isPart || k.outer == document.String:
		return document.NewString(node.Text)
	case k.outer == document.Bool && (node.Text == "true" || node.Text == "false"):
		return document.NewBool(node.Text == "true")
	case k.outer == document.Number && k.parses(node.Text) && node.Text[0] > '0':
		return &document.Node{Kind: document.Number, Text: node.Text}
	}
	return nil
}

// fault describes a value of the wrong kind, with the edits that cure it where all of it can be cured.
func (k kind) fault(e *client.Entry, key string) (cause, remedy string, edits []document.Edit) {
	node := e.Node.Get(key)
	misfits := k.misfits(node)
	if len(misfits) == 0 {
		return "", "", nil
	}
	isPart := misfits[0] != node
	cause, remedy = strconv.Quote(key)+" is not "+k.name, "make it "+k.name+", or remove it"
	if isPart {
		cause, remedy = "a value in "+strconv.Quote(key)+" is not a string", "put it in quotes"
	}
	for _, misfit := range misfits {
		cured := k.retyped(misfit, isPart)
		if cured == nil {
			return cause, remedy, nil
		}
		edits = append(edits, document.Set(e.RouteTo(misfit), cured))
	}
	return cause, remedy, edits
}

// kinds is what a client's parser wants under each key that it knows.
type kinds map[string]kind

// check refuses each value of the wrong kind that has not been refused yet.
func (want kinds) check(e *client.Entry) {
	for _, key := range slices.Sorted(maps.Keys(want)) {
		if cause, remedy, edits := want[key].fault(e, key); cause != "" && !isRefused(e, key) {
			e.Refuse(key, cause, remedy, edits...)
		}
	}
}

// stopAt reports whether the parser itself fails on that key of the entry, before anything is started.
func (want kinds) stopAt(e *client.Entry, key string) bool {
	k, known := want[key]
	return !e.Node.Is(document.Map) || known && len(k.misfits(e.Node.Get(key))) > 0
}

func isRefused(e *client.Entry, key string) bool {
	return slices.ContainsFunc(e.Problems, func(p client.Problem) bool { return p.Stops() && p.Subject == key })
}

// withoutSubject withdraws what the shared checks say about a key that this client treats in its own way.
func withoutSubject(problems []client.Problem, key string) []client.Problem {
	return slices.DeleteFunc(problems, func(p client.Problem) bool { return p.Subject == key })
}

// refuseNested refuses an entry whose command or URL stands only in "transport", where one other client keeps it.
func refuseNested(e *client.Entry) {
	nested := e.Node.Get("transport")
	if cmp.Or(nested.Get("command"), nested.Get("url")) != nil && cmp.Or(e.Node.Get("command"), e.Node.Get("url")) == nil && !e.Refused() {
		e.Refuse("transport", `the settings are nested in "transport"`, "move them up into the entry")
	}
}

// refuseRemarks finds a text that stands among a file's servers as a comment, where the parser takes it for an entry.
func refuseRemarks(entries []*client.Entry) []client.Problem {
	isEntry := map[*document.Node]bool{}
	for _, e := range entries {
		isEntry[e.Node] = true
	}
	var problems []client.Problem
	for i, e := range entries {
		if e.Ignored || i > 0 && entries[i-1].Source == e.Source && !entries[i-1].Ignored {
			continue
		}
		for _, field := range e.Root.Get(e.Source.Routes()[0]...).Members() {
			if field.Value.Is(document.String) && !isEntry[field.Value] {
				problems = append(problems, client.Problem{
					Evidence: client.Confirmed, Subject: "remark", File: e.Source.File, Pos: field.Pos, Remedy: "remove it",
					Message: "a remark stands among the servers, so " + e.Source.Client.Name + " loads no server from this file",
				})
				break
			}
		}
	}
	return problems
}

// strictJSON is what a parser of plain JSON refuses.
var strictJSON = client.Rejects{
	Comments: client.Confirmed, TrailingComma: client.Confirmed, BOM: client.Confirmed, Effect: "loads no server from it",
}
