package document

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlReader assembles the parser's expressions into tables. The parser leaves repeated keys to its caller.
type tomlReader struct {
	text    []byte
	places  locator
	members map[tomlMember]*Node
}

type tomlMember struct {
	parent *Node
	key    string
}

// tomlKey is one part of a dotted key.
type tomlKey struct {
	span
	name string
	pos  Pos
}

func (d *Document) parseTOML(text []byte) *Error {
	comments, deep := surveyTOML(text)
	if deep >= 0 {
		return errorAt(text, deep, tooDeep)
	}
	d.keepComments(text, comments)
	r := tomlReader{text: text, places: locator{text: text}, members: map[tomlMember]*Node{}}
	root := &Node{Kind: Map, Pos: Pos{1, 1}, layout: layout{form: table}}
	current, depth := root, 1
	var parser unstable.Parser
	for parser.Reset(text); parser.NextExpression(); {
		d.Root = root
		var failure *Error
		if expression := parser.Expression(); expression.Kind == unstable.KeyValue {
			current.end, failure = r.keyValue(current, expression, depth)
		} else {
			current, depth, failure = r.header(root, expression)
		}
		if failure != nil {
			return failure
		}
	}
	if failed, ok := errors.AsType[*unstable.ParserError](parser.Error()); ok {
		// The highlight is a slice of the text, so its capacity tells where it starts.
		return explainTOML(text, max(0, min(cap(text)-cap(failed.Highlight), len(text))), failed.Message)
	}
	return nil
}

// surveyTOML lists the comments. deep is where brackets or a dotted key pass the limit, or -1: the parser would spend memory on them.
func surveyTOML(text []byte) (comments []span, deep int) {
	for i, brackets, dots := 0, 0, 0; i < len(text); i++ {
		switch text[i] {
		case '#':
			end := lineEnd(text, i)
			comments, i = append(comments, span{i, end}), end-1
		case '"', '\'':
			i = tomlStringEnd(text, i) - 1
		case '[', '{':
			brackets++
		case ']', '}':
			brackets = max(0, brackets-1)
		case '.':
			dots++
		case '\n', '=', ',':
			dots = 0
		}
		if brackets > maxDepth || dots > maxDepth {
			return nil, i
		}
	}
	return comments, -1
}

func tomlStringEnd(text []byte, start int) int {
	quote := text[start : start+1]
	if byteAt(text, start+1) == quote[0] && byteAt(text, start+2) == quote[0] {
		quote = text[start : start+3]
	}
	for i := start + len(quote); i < len(text); i++ {
		if text[i] == '\\' && quote[0] == '"' {
			i++
		} else if bytes.HasPrefix(text[i:], quote) && (len(quote) == 1 || byteAt(text, i+3) != quote[0]) {
			return i + len(quote)
		}
	}
	return len(text)
}

func rawSpan(n *unstable.Node) span { return span{int(n.Raw.Offset), int(n.Raw.Offset + n.Raw.Length)} }

func (r *tomlReader) keys(n *unstable.Node) []tomlKey {
	var keys []tomlKey
	for parts := n.Key(); parts.Next(); {
		where := rawSpan(parts.Node())
		keys = append(keys, tomlKey{where, string(parts.Node().Data), r.places.at(where.start)})
	}
	return keys
}

func (r *tomlReader) add(parent *Node, key tomlKey, value *Node) {
	value.key = key.span
	r.members[tomlMember{parent, key.name}] = value
	parent.Fields = append(parent.Fields, Field{Key: key.name, Pos: key.pos, Value: value})
}

// enter finds a member, or makes it in the given form.
func (r *tomlReader) enter(parent *Node, key tomlKey, kind Kind, fresh form) *Node {
	n := r.members[tomlMember{parent, key.name}]
	if n != nil {
		n.extra().mentions = append(n.extra().mentions, key.span)
		return n
	}
	n = &Node{Kind: kind, Pos: key.pos, layout: layout{form: fresh}}
	r.add(parent, key, n)
	return n
}

func repeated(what string, key tomlKey, first *Node) *Error {
	return &Error{Pos: key.pos, Cause: fmt.Sprintf("this %s is already defined on line %d", what, first.Pos.Line)}
}

// header opens the table that a [header] or [[header]] names, and gives its depth.
func (r *tomlReader) header(root *Node, expression *unstable.Node) (*Node, int, *Error) {
	keys := r.keys(expression)
	last, n, depth, brackets := keys[len(keys)-1], root, len(keys)+1, 1
	for _, key := range keys[:len(keys)-1] {
		n = r.enter(n, key, Map, implicit)
		switch n.form {
		case inline:
			return nil, 0, repeated("key", key, n)
		case tables:
			n, depth = n.Items[len(n.Items)-1], depth+1
		}
	}
	if expression.Kind == unstable.ArrayTable {
		list := r.enter(n, last, List, tables)
		if list.form != tables {
			return nil, 0, repeated("key", last, list)
		}
		n, depth, brackets = &Node{Kind: Map}, depth+1, 2
		list.Items = append(list.Items, n)
	} else {
		n = r.enter(n, last, Map, implicit)
		if n.form != implicit {
			return nil, 0, repeated("table", last, n)
		}
	}
	if depth > maxDepth {
		return nil, 0, &Error{Pos: last.pos, Cause: tooDeep}
	}
	n.form, n.Pos = table, last.pos
	n.start = bytes.LastIndexByte(r.text[:keys[0].start], '[') + 1 - brackets
	n.lead, n.end = n.start, past(r.text, last.end, "]")+brackets-1
	return n, depth, nil
}

// keyValue adds one key = value to a table at the given depth, and gives the offset at which it ends.
func (r *tomlReader) keyValue(parent *Node, expression *unstable.Node, depth int) (int, *Error) {
	keys := r.keys(expression)
	last := keys[len(keys)-1]
	depth += len(keys) - 1
	if depth > maxDepth {
		return 0, &Error{Pos: last.pos, Cause: tooDeep}
	}
	for _, key := range keys[:len(keys)-1] {
		parent = r.enter(parent, key, Map, dotted)
		if parent.form != dotted {
			return 0, repeated("key", key, parent)
		}
	}
	if first := r.members[tomlMember{parent, last.name}]; first != nil {
		return 0, repeated("key", last, first)
	}
	value, failure := r.value(expression.Value(), skipSeparator(r.text, last.end, '=', TOML), depth+1)
	if failure != nil {
		return 0, failure
	}
	value.lead = keys[0].start
	r.add(parent, last, value)
	return value.end, nil
}

// value is told where it starts, as the parser keeps no range for arrays and inline tables.
func (r *tomlReader) value(source *unstable.Node, start, depth int) (*Node, *Error) {
	n := &Node{Pos: r.places.at(start), layout: layout{span: span{start, rawSpan(source).end}, lead: start}}
	switch source.Kind {
	case unstable.Array:
		n.Kind = List
	case unstable.InlineTable:
		n.Kind = Map
	case unstable.Bool:
		n.Kind = Bool
	case unstable.Integer, unstable.Float:
		n.Kind = Number
	case unstable.String:
		n.Kind = String
	default:
		n.Kind, n.dateIn = String, TOML
	}
	if !isContainer(n) {
		n.Text = string(source.Data)
		return n, nil
	}
	if depth > maxDepth {
		return nil, &Error{Pos: n.Pos, Cause: tooDeep}
	}
	offset := start + 1
	for children := source.Children(); children.Next(); {
		var failure *Error
		if n.Kind == Map {
			offset, failure = r.keyValue(n, children.Node(), depth)
			if failure != nil {
				return nil, failure
			}
			continue
		}
		item, failure := r.value(children.Node(), skipSeparator(r.text, offset, ',', TOML), depth+1)
		if failure != nil {
			return nil, failure
		}
		n.Items, offset = append(n.Items, item), item.end
	}
	n.end = skipSeparator(r.text, offset, ',', TOML) + 1
	return n, nil
}
