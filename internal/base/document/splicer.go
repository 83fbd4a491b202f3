package document

import (
	"bytes"
	"slices"
	"strings"
)

// splicer collects one round of changes to a text.
type splicer struct {
	style
	text   []byte
	syntax Syntax
	// root is the text's tree, as far as scope selects it.
	root    *Node
	scope   selection
	finder  finder
	splices []splice
	// closing goes after the last line.
	closing string
	err     error
	// These are worked out on first use: where lines start, and the comments.
	starts []int
	found  []span
}

// splice is new text for a range. Its line breaks become those of the line where it starts.
type splice struct {
	span
	text string
}

// fixedBreak in a splice is a line feed that stays one. No text holds this byte.
const fixedBreak = "\x00"

// openText reads a text, in JSON only as far as the routes need.
func openText(text []byte, syntax Syntax, routes []Route) (*splicer, error) {
	scope := selecting(routes)
	doc, err := parseText(text, syntax, scope, true)
	if err != nil {
		return nil, err
	}
	return &splicer{text: text, syntax: syntax, style: styleOf(text, doc.Root, syntax), root: doc.Root, scope: scope, finder: finder{}}, nil
}

func (s *splicer) at(route Route) *Node { return s.finder.follow(s.root, route) }

func (s *splicer) put(start, end int, text string) {
	s.splices = append(s.splices, splice{span{start, end}, text})
}

func (s *splicer) insert(offset int, text string) {
	if text != "" {
		s.put(offset, offset, text)
	}
}

// result is the new text. If the old one has no final line break, a cut at its end leaves none either.
func (s *splicer) result() []byte {
	s.insert(lineEnd(s.text, len(bytes.TrimRight(s.text, " \t\r\n"))), s.closing)
	s.closing = ""
	out := s.spliced()
	cutAtEnd := slices.ContainsFunc(s.splices, func(c splice) bool { return c.end == len(s.text) && c.start < c.end })
	if cutAtEnd && !bytes.HasSuffix(s.text, []byte("\n")) {
		return bytes.TrimRight(out, "\r\n")
	}
	return out
}

// spliced makes the splices. Removals may overlap; insertions at one offset keep their order.
func (s *splicer) spliced() []byte {
	slices.SortStableFunc(s.splices, func(a, b splice) int { return a.start - b.start })
	out, done := make([]byte, 0, len(s.text)+len(s.text)/8), 0
	for _, splice := range s.splices {
		out = append(out, s.text[done:max(done, splice.start)]...)
		text := strings.ReplaceAll(splice.text, "\n", s.eolAt(splice.start))
		out = append(out, strings.ReplaceAll(text, fixedBreak, "\n")...)
		done = max(done, splice.end)
	}
	return append(out, s.text[done:]...)
}

// sameMeaning gives the result, and whether it says just what the text does.
func (s *splicer) sameMeaning() ([]byte, bool) {
	result := s.result()
	doc, err := parseText(result, s.syntax, s.scope, true)
	return result, err == nil && Equal(doc.Root, s.root)
}

func (s *splicer) rename(edit Edit) {
	members := []*Node{s.at(edit.route)}
	if parent := s.at(edit.route.parent()); parent.rare != nil {
		for _, repeat := range parent.rare.hidden {
			if repeat.Key == edit.route[len(edit.route)-1] {
				members = append(members, repeat.Value)
			}
		}
	}
	for _, member := range members {
		keys := []span{member.key}
		if member.rare != nil {
			keys = append(keys, member.rare.mentions...)
		}
		for _, key := range keys {
			s.put(key.start, key.end, s.requoted(key, edit.key, s.key(edit.key)))
		}
	}
}
