package known

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// A kind is the type of value that a client's parser wants under a key.
type kind struct {
	name string
	// outer is the kind of the value itself. The items of a list and the values of a map are strings, unless it is open.
	outer                         document.Kind
	open, nullable, nullableParts bool
	// parses narrows a number or a string.
	parses func(text string) bool
	// part replaces the string as the kind of each item or value, and fields gives one to each key of a map.
	part   *kind
	fields kinds
	// also admits values of another outer kind.
	also func(*document.Node) bool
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
	aCount = aNumber("a whole number above 0", func(n float64) bool { return n > 0 && n == math.Trunc(n) })
	aPort  = aNumber("a port number", func(n float64) bool { return n > 0 && n <= math.MaxUint16 && n == math.Trunc(n) })
	// anything is for a key that the client reads without a look at its type.
	anything = kind{also: func(*document.Node) bool { return true }}
)

func aNumber(name string, fits func(float64) bool) kind {
	return kind{name: name, outer: document.Number, parses: func(text string) bool {
		n, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
		return err == nil && !math.IsInf(n, 0) && fits(n)
	}}
}

func oneOf(words ...string) kind {
	parses := func(text string) bool { return slices.Contains(words, text) }
	return kind{name: "one of " + strings.Join(words, ", "), outer: document.String, parses: parses}
}

func aMapWith(fields kinds) kind { return kind{name: "a map", outer: document.Map, fields: fields} }

func (k kind) of(name string, part kind) kind {
	k.name, k.part = name, &part
	return k
}

func (k kind) or(also func(*document.Node) bool) kind {
	k.also = also
	return k
}

func (k kind) orNull() kind {
	k.nullable = true
	return k
}

func (k kind) withNulls() kind {
	k.nullable, k.nullableParts = true, true
	return k
}

func isA(outer document.Kind) func(*document.Node) bool {
	return func(node *document.Node) bool { return node.Is(outer) }
}

// A misfit is a value that the parser stops at. Its label names only keys that the client knows.
type misfit struct {
	node  *document.Node
	want  kind
	label string
}

// misfits lists the value, or else those of its parts, that the parser stops at.
func (k kind) misfits(node *document.Node, label string) []misfit {
	switch {
	case node == nil, k.nullable && node.Is(document.Null), k.also != nil && k.also(node):
		return nil
	case !node.Is(k.outer), k.parses != nil && !k.parses(node.Text):
		return []misfit{{node, k, label}}
	case k.open:
		return nil
	}
	var found []misfit
	part := *cmp.Or(k.part, &aString)
	part.nullable = part.nullable || k.nullableParts
	for _, item := range node.Elements() {
		found = append(found, part.misfits(item, "a value in "+label)...)
	}
	for _, field := range node.Members() {
		if want, known := k.fields[field.Key]; known {
			found = append(found, want.misfits(field.Value, strconv.Quote(field.Key)+" in "+label)...)
		} else if k.fields == nil {
			found = append(found, part.misfits(field.Value, "a value in "+label)...)
		}
	}
	return found
}

// retyped is the misfit as the type that was meant, or nil where that is not certain.
func (m misfit) retyped() *document.Node {
	var cured *document.Node
	switch text := m.node.Text; {
	case m.want.outer == document.Map && m.node.Is(document.List):
		cured = pairsAsMap(m.node.Items)
	case text == "":
	case m.want.outer == document.String:
		cured = document.NewString(text)
	case m.want.outer == document.Bool && (text == "true" || text == "false"):
		cured = document.NewBool(text == "true")
	case m.want.outer == document.Number && text[0] > '0' && strings.Trim(text, "0123456789") == "":
		cured = &document.Node{Kind: document.Number, Text: text}
	case m.want.outer == document.List && m.node.Is(document.String) && !strings.ContainsAny(text, " ,["):
		cured = document.NewStrings([]string{text})
	}
	if len(m.want.misfits(cured, "")) > 0 {
		return nil
	}
	return cured
}

// pairsAsMap reads a list of NAME=value. It gives nil for any other list.
func pairsAsMap(items []*document.Node) *document.Node {
	pairs := document.NewMap()
	for _, item := range items {
		name, value, paired := strings.Cut(item.Text, "=")
		if !paired || name == "" || strings.ContainsAny(name, " :") || pairs.Get(name) != nil {
			return nil
		}
		pairs.Fields = append(pairs.Fields, document.Field{Key: name, Value: document.NewString(value)})
	}
	return pairs
}

// fault describes a value of the wrong kind, with the edits that cure it where all of it can be cured.
func (k kind) fault(e *client.Entry, key string) (cause, remedy string, edits []document.Edit) {
	node := e.Node.Get(key)
	misfits := k.misfits(node, strconv.Quote(key))
	if len(misfits) == 0 {
		return "", "", nil
	}
	first := misfits[0]
	cause, remedy = first.label+" is not "+first.want.name, "make it "+first.want.name+", or remove it"
	switch cured := first.retyped(); {
	case node.Is(document.Null):
		return cause, remedy, []document.Edit{document.Delete(e.Route.To(key))}
	case cured.Is(document.String):
		remedy = "put it in quotes"
	case first.node == node && (cured.Is(document.Bool) || cured.Is(document.Number)):
		remedy = "write " + e.Pair(key, cured)
	}
	for _, misfit := range misfits {
		cured := misfit.retyped()
		if cured == nil {
			return cause, remedy, nil
		}
		edits = append(edits, document.Set(e.RouteTo(misfit.node), cured))
	}
	return cause, remedy, edits
}

// kinds is what a client's parser wants under each key that it knows.
type kinds map[string]kind

// check refuses each value of the wrong kind that has not been refused yet.
func (want kinds) check(e *client.Entry) {
	var faulty []string
	for _, field := range e.Node.Members() {
		if k, known := want[field.Key]; known && len(k.misfits(field.Value, "")) > 0 {
			faulty = append(faulty, field.Key)
		}
	}
	slices.Sort(faulty)
	for _, key := range faulty {
		if cause, remedy, edits := want[key].fault(e, key); !isRefused(e, key) {
			e.Refuse(key, cause, remedy, edits...)
			if first := want[key].misfits(e.Node.Get(key), "")[0].node; first != e.Node.Get(key) {
				e.Problems[len(e.Problems)-1].Pos = first.Pos
			}
		}
	}
}

// fit reports whether the parser takes every value of the entry.
func (want kinds) fit(e *client.Entry) bool {
	return len(aMapWith(want).misfits(e.Node, "")) == 0
}

// stopAt reports whether the parser itself fails on that key of the entry, before anything is started.
func (want kinds) stopAt(e *client.Entry, key string) bool {
	k, known := want[key]
	return !e.Node.Is(document.Map) || known && len(k.misfits(e.Node.Get(key), "")) > 0
}
