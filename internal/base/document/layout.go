package document

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// span is a range of bytes in the decoded text.
type span struct{ start, end int }

// form is how a value is written down.
type form uint8

const (
	inline    form = iota // a scalar, or a list or map between brackets
	unread                // JSON that the splicer has no need to look into; Text is a digest of it
	block                 // a YAML list or map laid out by indentation
	pair                  // a YAML map without braces in a bracketed list
	alias                 // a YAML alias; its children are those of the anchor
	table                 // a TOML table with a header, or the root; the span ends with its last own line
	implicit              // a TOML table that only longer headers mention
	dotted                // a TOML table made by dotted keys
	tables                // a TOML array of tables
	asLine                // a new value that TOML is to write after its key
	asSection             // a new value that TOML is to write under a header
)

// layout is what the splicer needs to know about where a value stands.
type layout struct {
	span
	key span
	// lead is where the whole member begins: its key, the first part of a dotted key, or a YAML dash.
	lead int
	form form
	// merged marks a member that a YAML merge key brought in, and shared a value that an alias points to.
	merged, shared bool
	// dateIn is the syntax in which a string is a date, or JSON for none.
	dateIn Syntax
	rare   *rareLayout
}

// rareLayout is kept apart so that ordinary nodes stay small.
type rareLayout struct {
	// hidden holds members that are written in a map and are not among its fields: repeats and merge keys.
	hidden []Field
	// mentions holds the further places where TOML spells this value's key.
	mentions []span
}

func (l *layout) extra() *rareLayout {
	if l.rare == nil {
		l.rare = &rareLayout{}
	}
	return l.rare
}

// locator turns offsets into positions. It goes on from the last answer, so a whole file costs one pass.
type locator struct {
	text                 []byte
	offset, line, column int
}

func (l *locator) at(offset int) Pos {
	offset = min(offset, len(l.text))
	if offset < l.offset {
		*l = locator{text: l.text}
	}
	passed := l.text[l.offset:offset]
	if breaks := bytes.Count(passed, []byte{'\n'}); breaks > 0 {
		l.line, l.column = l.line+breaks, 0
		passed = passed[bytes.LastIndexByte(passed, '\n')+1:]
	}
	for _, b := range passed {
		if utf8.RuneStart(b) {
			l.column++
		}
	}
	l.offset = offset
	return Pos{l.line + 1, l.column + 1}
}

func errorAt(text []byte, offset int, cause string) *Error {
	return &Error{Pos: (&locator{text: text}).at(offset), Cause: cause}
}

// dropRepeats keeps the last of each repeated key in a finished map, and records the others.
func (d *Document) dropRepeats(n *Node, route Route) {
	if len(n.Fields) < 2 {
		return
	}
	last := make(map[string]int)
	for i, field := range n.Fields {
		last[field.Key] = i
	}
	if len(last) == len(n.Fields) {
		return
	}
	first := make(map[string]Pos)
	winners := make([]Field, 0, len(last))
	for i, field := range n.Fields {
		if pos, seen := first[field.Key]; seen {
			d.Duplicates = append(d.Duplicates, Duplicate{Route: route.To(field.Key), First: pos, Pos: field.Pos})
		} else {
			first[field.Key] = field.Pos
		}
		if last[field.Key] == i {
			winners = append(winners, field)
		} else {
			n.extra().hidden = append(n.extra().hidden, field)
		}
	}
	n.Fields = winners
}

// selection is the part of a map to build, by key, with "*" for any other. Nil selects everything.
type selection map[string]selection

func selecting(routes []Route) selection {
	if len(routes) == 0 || slices.ContainsFunc(routes, func(r Route) bool { return len(r) == 0 }) {
		return nil
	}
	below := map[string][]Route{}
	for _, route := range routes {
		below[route[0]] = append(below[route[0]], route[1:])
	}
	s := make(selection, len(below))
	for key, rest := range below {
		if key != "*" {
			rest = append(rest, below["*"]...)
		}
		s[key] = selecting(rest)
	}
	return s
}

// under gives the selection within one member, and whether that member is wanted at all.
func (s selection) under(key string) (rest selection, wanted bool) {
	rest, wanted = s[key]
	if !wanted {
		rest, wanted = s["*"]
	}
	return rest, wanted || s == nil
}

func (s selection) covers(route Route) bool {
	if len(route) == 0 {
		return true
	}
	rest, wanted := s.under(route[0])
	return wanted && rest.covers(route[1:])
}

// prune copies what is selected of a finished tree.
func (s selection) prune(n *Node) *Node {
	if s == nil || !n.Is(Map) {
		return n
	}
	pruned := *n
	pruned.Fields = nil
	for _, field := range n.Fields {
		if rest, wanted := s.under(field.Key); wanted {
			field.Value = rest.prune(field.Value)
			pruned.Fields = append(pruned.Fields, field)
		}
	}
	return &pruned
}
