package document

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Edit is one change to a document, made by Set, Delete, Append, Rename, Move, Insert, Cut, PlainUTF8,
// DropTrailingCommas, DropComments or Redact.
type Edit struct {
	verb    verb
	route   Route
	value   *Node
	key     string
	to      Route
	excerpt string
	find    func(string) [][2]int
}

type verb uint8

const (
	setting verb = iota
	deleting
	appending
	renaming
	moving
	inserting
	cutting
	recoding
	trimming
	uncommenting
	redacting
)

// Set makes value the value at route, and creates the maps that lead there. What is already equal stays as written,
// also within a string. The comments in a value of another kind move above it.
func Set(route Route, value *Node) Edit { return Edit{verb: setting, route: route, value: value} }

// Delete removes a map's member, with its repeats, or a list's item. An absent one is no error.
// A TOML table that existed only through that member goes with it. The comments above it and on its own line stay.
func Delete(route Route) Edit { return Edit{verb: deleting, route: route} }

// Append adds an item to the list at route, and creates the list if it is missing.
func Append(route Route, value *Node) Edit { return Edit{verb: appending, route: route, value: value} }

// Rename changes the last key of route, in place. The new key must be free.
func Rename(route Route, newKey string) Edit { return Edit{verb: renaming, route: route, key: newKey} }

// Routes lists where the edits act, as routes to keep.
func Routes(edits ...Edit) []Route {
	var routes []Route
	for _, edit := range edits {
		routes = append(routes, edit.route)
		if edit.verb == moving {
			routes = append(routes, edit.to)
		}
		if edit.verb == renaming && len(edit.route) > 0 {
			routes = append(routes, edit.route[:len(edit.route)-1].To(edit.key))
		}
	}
	return routes
}

// intent is the tree that edits ask for. It shares every untouched node with the parsed tree.
type intent struct {
	finder
	root *Node
	// copies may be changed. Until the last edit, a deleted member stays in them as a field without a value.
	copies map[*Node]bool
}

func newIntent(root *Node) *intent {
	return &intent{finder: finder{}, root: root, copies: map[*Node]bool{}}
}

// intend gives the tree that the edits make of root.
func intend(root *Node, edits []Edit) (*Node, error) {
	in := newIntent(root)
	for _, edit := range edits {
		if err := in.take(edit); err != nil {
			return nil, err
		}
	}
	for n := range in.copies {
		n.Fields = slices.DeleteFunc(n.Fields, func(f Field) bool { return f.Value == nil })
	}
	return in.root, nil
}

var errAlias = errors.New("the value is shared through a YAML anchor or alias: change it by hand")

func (in *intent) take(edit Edit) error {
	var err error
	if edit.verb == setting || edit.verb == appending {
		edit.value, err = bare(edit.value, len(edit.route))
		if err != nil {
			return err
		}
	} else if len(edit.route) == 0 {
		return errors.New("the whole document cannot be deleted or renamed")
	}
	in.root, err = in.change(in.root, edit, edit.route)
	return err
}

// bare copies a value without its layout, as it may come from another file.
func bare(n *Node, depth int) (*Node, error) {
	switch {
	case n == nil:
		return nil, errors.New("an edit lacks its value")
	case depth > maxDepth:
		return nil, errors.New(tooDeep)
	case !utf8.ValidString(n.Text):
		return nil, errors.New("a new value is not UTF-8")
	case n.Is(Number) && (n.Text == "" || strings.ContainsAny(n.Text, " \t\r\n,:#/\"'[]{}")):
		return nil, errors.New("a new number is malformed")
	}
	clone := &Node{Kind: n.Kind, Text: n.Text, Items: slices.Clone(n.Items), Fields: slices.Clone(n.Fields)}
	clone.dateIn = n.dateIn
	if n.form == asLine || n.form == asSection {
		clone.form = n.form
	}
	var err error
	for i := 0; i < len(n.Items) && err == nil; i++ {
		clone.Items[i], err = bare(n.Items[i], depth+1)
	}
	for i := 0; i < len(n.Fields) && err == nil; i++ {
		clone.Fields[i].Value, err = bare(n.Fields[i].Value, depth+1)
	}
	if err == nil && len(clone.ByKey()) < len(clone.Fields) {
		err = errors.New("a new map repeats a key")
	}
	return clone, err
}

// own gives a container that may be changed: a new one for an absent or null value, else a copy, made once.
func (in *intent) own(n *Node, fresh Kind) *Node {
	if in.copies[n] {
		return n
	}
	clone := Node{Kind: fresh}
	if n != nil && n.Kind != Null {
		clone = *n
		clone.Items, clone.Fields = slices.Clone(n.Items), slices.Clone(n.Fields)
	}
	in.copies[&clone] = true
	return &clone
}

// change gives what n becomes when the edit acts at rest below it. Nil means that it goes.
func (in *intent) change(n *Node, edit Edit, rest Route) (*Node, error) {
	if len(rest) == 0 && edit.verb == setting {
		return edit.value, nil
	}
	if len(rest) == 0 && edit.verb == deleting {
		return nil, nil
	}
	here := edit.route[:len(edit.route)-len(rest)]
	vacant := n == nil || n.Kind == Null
	if len(rest) == 0 {
		if !vacant && n.Kind != List {
			return nil, fmt.Errorf("%s is not a list", describe(here, n))
		}
		list := in.own(n, List)
		list.Items = append(list.Items, edit.value)
		return list, refuseAlias(n)
	}
	child, index := in.step(n, rest[0])
	switch {
	case child == nil && edit.verb == deleting:
		return n, nil
	case child == nil && edit.verb == renaming:
		return nil, errors.New("the key to rename does not exist")
	case child == nil && !vacant && n.Kind != Map:
		return nil, fmt.Errorf("%s is not a map", describe(here, n))
	case len(rest) == 1 && edit.verb == renaming:
		return in.rename(n, index, edit.key)
	}
	changed, err := in.change(child, edit, rest[1:])
	if err != nil || changed == child || !in.copies[changed] && Equal(changed, child) {
		return n, err
	}
	return in.put(in.own(n, Map), index, rest[0], changed, edit), refuseAlias(n)
}

func (in *intent) put(parent *Node, index int, key string, value *Node, edit Edit) *Node {
	switch {
	case parent.Is(List) && value == nil:
		parent.Items = slices.Delete(parent.Items, index, index+1)
	case parent.Is(List):
		parent.Items[index] = value
	case value == nil:
		delete(in.index(parent), key)
		parent.Fields[index].Value = nil
	case index < 0:
		in.index(parent)[key] = len(parent.Fields)
		parent.Fields = append(parent.Fields, Field{Key: key, Value: value})
	default:
		parent.Fields[index].Value = value
	}
	needsMembers := parent.form == implicit || parent.form == dotted || parent.form == tables
	if edit.verb == deleting && needsMembers && len(parent.Items)+len(in.index(parent)) == 0 {
		return nil
	}
	return parent
}

func (in *intent) rename(n *Node, index int, key string) (*Node, error) {
	switch _, taken := in.step(n, key); {
	case !n.Is(Map):
		return nil, errors.New("an item of a list has no key to rename")
	case taken >= 0 && taken != index:
		return nil, errors.New("the new key already exists")
	case n.Fields[index].Value.merged:
		return nil, errAlias
	}
	parent := in.own(n, Map)
	delete(in.index(parent), parent.Fields[index].Key)
	parent.Fields[index].Key, in.index(parent)[key] = key, index
	return parent, refuseAlias(n)
}

func refuseAlias(n *Node) error {
	if n != nil && (n.form == alias || n.merged || n.shared) {
		return errAlias
	}
	return nil
}

func describe(route Route, n *Node) string {
	name := "the document"
	if len(route) > 0 {
		name = strconv.Quote(route[len(route)-1])
	}
	if n.Pos.Line == 0 {
		return name
	}
	return fmt.Sprintf("line %d: %s", n.Pos.Line, name)
}

func isContainer(n *Node) bool { return n.Is(Map) || n.Is(List) }

func isEmpty(n *Node) bool { return len(n.Fields)+len(n.Items) == 0 }
