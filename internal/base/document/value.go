package document

import (
	"slices"
	"strconv"
)

// NewString makes a string for an edit.
func NewString(s string) *Node { return &Node{Kind: String, Text: s} }

// NewBool makes a boolean for an edit.
func NewBool(b bool) *Node { return &Node{Kind: Bool, Text: strconv.FormatBool(b)} }

// NewList makes a list for an edit.
func NewList(items ...*Node) *Node { return &Node{Kind: List, Items: items} }

// NewMap makes a map for an edit.
func NewMap(fields ...Field) *Node { return &Node{Kind: Map, Fields: fields} }

// NewStrings makes a list of strings for an edit.
func NewStrings(list []string) *Node {
	items := make([]*Node, len(list))
	for i, s := range list {
		items[i] = NewString(s)
	}
	return NewList(items...)
}

// Equal reports whether two values say the same. Positions and the order of keys do not count,
// numbers are compared as written, and an absent value equals only another.
func Equal(a, b *Node) bool {
	if a == nil || b == nil || a == b {
		return a == b
	}
	if a.Kind != b.Kind || a.Text != b.Text || len(a.Fields) != len(b.Fields) {
		return false
	}
	var byKey map[string]*Node
	for i, field := range a.Fields {
		other := b.Fields[i].Value
		if b.Fields[i].Key != field.Key {
			if byKey == nil {
				byKey = b.ByKey()
			}
			other = byKey[field.Key]
		}
		if !Equal(field.Value, other) {
			return false
		}
	}
	return slices.EqualFunc(a.Items, b.Items, Equal)
}
