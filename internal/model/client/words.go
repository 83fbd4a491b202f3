package client

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/document"
)

// Words is the command and its arguments.
func (e *Entry) Words() []string { return append([]string{e.Command}, e.Args...) }

// A gap is some words that an entry is seen without, and their place.
type gap struct {
	at    int
	words []string
}

// Without is the entry without some words in the midst of its command line, or at its start. Respell keeps them.
func (e *Entry) Without(at, count int) *Entry {
	short, words := *e, e.Words()
	short.gap = gap{at, slices.Clone(words[at : at+count])}
	words = slices.Delete(words, at, at+count)
	short.Command, short.Args, short.Values = words[0], words[1:], nil
	arguments := 0
	for _, value := range e.Values {
		place := 0
		if value.Role == Argument {
			arguments++
			place = arguments
		}
		switch {
		case value.Role != Command && value.Role != Argument:
		case at <= place && place < at+count:
			continue
		case at == 0 && place == count:
			value.Role = Command
		}
		short.Values = append(short.Values, value)
	}
	return &short
}

// ReplaceWords gives the edits that put other words in place of some. The rest keep their bytes, and the entry its form.
func (e *Entry) ReplaceWords(at, count int, fresh ...string) []document.Edit {
	var nodes []*document.Node
	for i, word := range e.Words() {
		node := e.Word(i - 1).Node
		if i == 0 || node.Text != word {
			node = document.NewString(word)
		}
		nodes = append(nodes, node)
	}
	nodes = slices.Replace(nodes, at, at+count, document.NewStrings(fresh).Items...)
	if list, isList := e.commandList(); isList {
		return []document.Edit{document.Set(list, document.NewList(nodes...))}
	}
	return []document.Edit{
		document.Set(e.RouteTo(e.Word(-1).Node), document.NewString(nodes[0].Text)),
		document.Set(e.ArgsRoute(), document.NewList(nodes[1:]...)),
	}
}

// ArgsRoute leads to the list that holds the arguments, or would.
func (e *Entry) ArgsRoute() document.Route {
	parent, isList := e.commandList()
	if isList {
		return parent
	}
	return parent.To("args")
}

// commandList leads to what holds the command, and reports whether that is a list.
func (e *Entry) commandList() (parent document.Route, isList bool) {
	route := e.RouteTo(e.Word(-1).Node)
	parent = route[:max(len(route)-1, len(e.Route))]
	return parent, e.Node.At(parent[len(e.Route):]).Is(document.List)
}
