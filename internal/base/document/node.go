// Package document reads JSON, JSONC, TOML and YAML into one tree with positions, and edits them by splicing bytes.
// Its errors name a place and a cause, and never quote the source, which may hold secrets.
package document

import "strconv"

// Kind is the type of a value.
type Kind uint8

// The kinds of value. TOML and YAML dates are strings.
const (
	Null Kind = iota
	Bool
	Number
	String
	List
	Map
)

// Pos is a place in a file. Both count from 1, and columns count characters.
type Pos struct {
	Line, Column int
}

// Route leads from the root to a value: keys of maps, and decimal indexes of lists.
type Route []string

// To returns a new route that goes on from r.
func (r Route) To(steps ...string) Route {
	return append(r[:len(r):len(r)], steps...)
}

// Node is one value. Its methods accept a nil node, which stands for an absent value.
type Node struct {
	Kind Kind
	Pos  Pos
	// Text is a string's content, a number as written, or "true" or "false".
	Text  string
	Items []*Node
	// Fields are in file order. Of repeated keys only the last is kept, as in JavaScript.
	Fields []Field

	layout
}

// Field is one member of a map. Pos is where its key stands.
type Field struct {
	Key   string
	Pos   Pos
	Value *Node
}

// Get follows map keys down from n, and returns nil where one is absent.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		field, _ := n.Field(key)
		n = field.Value
	}
	return n
}

// At follows a route down from n, also through lists.
func (n *Node) At(route Route) *Node {
	for _, step := range route {
		i, err := strconv.Atoi(step)
		if err == nil && i >= 0 && i < len(n.Elements()) {
			n = n.Items[i]
		} else {
			n = n.Get(step)
		}
	}
	return n
}

// Field finds a member of a map.
func (n *Node) Field(key string) (Field, bool) {
	for _, field := range n.Members() {
		if field.Key == key {
			return field, true
		}
	}
	return Field{}, false
}

// ByKey indexes the members of a map.
func (n *Node) ByKey() map[string]*Node {
	values := make(map[string]*Node, len(n.Members()))
	for _, field := range n.Members() {
		values[field.Key] = field.Value
	}
	return values
}

// Is reports whether n is present and of that kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// IsTrue reports whether n is the boolean true.
func (n *Node) IsTrue() bool { return n.Is(Bool) && n.Text == "true" }

// IsFalse reports whether n is the boolean false.
func (n *Node) IsFalse() bool { return n.Is(Bool) && n.Text == "false" }

// Scalar is the text of a string, number or boolean, and "" for anything else.
func (n *Node) Scalar() string {
	if n == nil {
		return ""
	}
	return n.Text
}

// Members lists the fields of a map, and nothing for anything else.
func (n *Node) Members() []Field {
	if n == nil {
		return nil
	}
	return n.Fields
}

// Elements lists the items of a list, and nothing for anything else.
func (n *Node) Elements() []*Node {
	if n == nil {
		return nil
	}
	return n.Items
}

// Len counts the fields of a map or the items of a list, and is 0 for anything else.
func (n *Node) Len() int { return len(n.Members()) + len(n.Elements()) }

// Strings lists the scalar items of a list.
func (n *Node) Strings() []string {
	var texts []string
	for _, item := range n.Elements() {
		if item.Is(String) || item.Is(Number) || item.Is(Bool) {
			texts = append(texts, item.Text)
		}
	}
	return texts
}

// MapTexts copies a value, with another text in each string.
func (n *Node) MapTexts(text func(*Node) string) *Node {
	if n.Is(String) {
		return NewString(text(n))
	}
	if !isContainer(n) {
		return n
	}
	copied := &Node{Kind: n.Kind}
	for _, item := range n.Items {
		copied.Items = append(copied.Items, item.MapTexts(text))
	}
	for _, field := range n.Fields {
		copied.Fields = append(copied.Fields, Field{Key: field.Key, Value: field.Value.MapTexts(text)})
	}
	return copied
}
