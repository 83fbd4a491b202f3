package document

import (
	"bytes"
	"errors"
	"slices"
)

var errMismatch = errors.New("this layout cannot be edited safely: make the change by hand")

// Apply makes the edits, in order, by splicing bytes. Everything else stays as it is, and new text follows the
// file's style. The result has been parsed again and found to say just what the edits ask; data is not modified.
// A file that does not parse gives an *Error.
func Apply(data []byte, syntax Syntax, edits ...Edit) ([]byte, error) {
	if len(data) > maxSize {
		return nil, &Error{Cause: tooLarge}
	}
	text, err := DecodeText(data)
	enc := encodingOf(data)
	if err == nil {
		text, enc, edits, err = makePlain(text, enc, syntax, edits)
	}
	if err != nil {
		return nil, err
	}
	if len(edits) == 0 {
		_, err = parseText(text, syntax, selection{}, false)
	}
	for len(edits) > 0 && err == nil {
		if edits[0].verb == moving {
			text, err = move(text, syntax, edits[0])
			edits = edits[1:]
			continue
		}
		// A rename goes alone, as it changes what the routes of its neighbours mean.
		count := slices.IndexFunc(edits, func(e Edit) bool { return e.verb == renaming || e.verb == moving })
		if count < 0 {
			count = len(edits)
		}
		text, count, err = applyBatch(text, syntax, edits[:max(count, 1)])
		edits = edits[count:]
	}
	if err != nil {
		return nil, err
	}
	return enc.encode(text), nil
}

// applyBatch makes as many of the edits as can go together, and says how many that was.
func applyBatch(text []byte, syntax Syntax, edits []Edit) (result []byte, count int, err error) {
	scope := selecting(Routes(edits...))
	doc, err := parseText(text, syntax, scope, true)
	if err != nil {
		return nil, 0, err
	}
	want := intent{root: doc.Root, copies: map[*Node]bool{}}
	for ; count < len(edits) && !want.moved; count++ {
		if err := want.take(edits[count]); err != nil {
			return nil, 0, err
		}
	}
	if syntax == TOML && want.root != nil {
		if err := fitsTOML(want.root); err != nil {
			return nil, 0, err
		}
	}
	habits := styleOf(text, doc.Root, syntax)
	noTrailingComma := doc.TrailingComma == Pos{}
	// Each round makes splices that cannot disturb one another, and reads the result. A level needs at most three;
	// past that, the splices are not having the effect that we expect.
	lastRound := 3 * (max(levels(doc.Root), levels(want.root)) + 1)
	emptiedTOML := func() bool { return syntax == TOML && doc.Root == nil && isEmpty(want.root) }
	for round := 0; !Equal(doc.Root, want.root) && !emptiedTOML(); round++ {
		s := splicer{text: text, syntax: syntax, style: habits}
		switch {
		case edits[0].verb != renaming:
			s.reconcile(doc.Root, want.root, place{scope: scope})
		case round == 0:
			s.rename(doc.Root, edits[0])
		}
		if s.err != nil {
			return nil, 0, s.err
		}
		next := s.result()
		if bytes.Equal(next, text) || round > lastRound {
			return nil, 0, errMismatch
		}
		text = next
		if doc, err = parseText(text, syntax, scope, true); err != nil {
			if failure, ok := errors.AsType[*Error](err); ok && failure.Cause == unknownAnchor {
				return nil, 0, errAlias
			}
			return nil, 0, errMismatch
		}
	}
	if noTrailingComma && doc.TrailingComma != (Pos{}) {
		// We would read it, and its client might not.
		return nil, 0, errMismatch
	}
	return text, count, nil
}

func levels(n *Node) int {
	below := 0
	for _, field := range n.Members() {
		below = max(below, levels(field.Value))
	}
	for _, item := range n.Elements() {
		below = max(below, levels(item))
	}
	return below + 1
}

// splicer collects one round of changes to a text.
type splicer struct {
	style
	text    []byte
	syntax  Syntax
	splices []splice
	err     error
}

type splice struct {
	span
	text string
}

func (s *splicer) put(start, end int, text string) {
	s.splices = append(s.splices, splice{span{start, end}, text})
}

func (s *splicer) insert(offset int, text string) { s.put(offset, offset, text) }

// result makes the splices. Removals may overlap; insertions at one offset keep their order.
func (s *splicer) result() []byte {
	slices.SortStableFunc(s.splices, func(a, b splice) int { return a.start - b.start })
	out, done, cutAtEnd := make([]byte, 0, len(s.text)+1024), 0, false
	for _, splice := range s.splices {
		out = append(out, s.text[done:max(done, splice.start)]...)
		out = append(out, bytes.ReplaceAll([]byte(splice.text), []byte("\n"), []byte(s.eol))...)
		done = max(done, splice.end)
		cutAtEnd = done == len(s.text) && splice.text == ""
	}
	if cutAtEnd && !bytes.HasSuffix(s.text, []byte("\n")) {
		return bytes.TrimRight(out, "\r\n")
	}
	return append(out, s.text[done:]...)
}

func (s *splicer) rename(root *Node, edit Edit) {
	parent, old := root, edit.route[len(edit.route)-1]
	for _, step := range edit.route[:len(edit.route)-1] {
		parent, _ = parent.step(step)
	}
	for _, field := range written(parent) {
		if field.Key != old {
			continue
		}
		keys := []span{field.Value.key}
		if field.Value.rare != nil {
			keys = append(keys, field.Value.rare.mentions...)
		}
		for _, key := range keys {
			s.put(key.start, key.end, s.requoted(key, edit.key, s.key(edit.key)))
		}
	}
}

// written lists a container's members as they stand in the text: with repeats, and without what a merge key brings.
func written(n *Node) []Field {
	var members []Field
	for _, item := range n.Items {
		members = append(members, Field{Value: item})
	}
	for _, field := range n.Fields {
		if !field.Value.merged {
			members = append(members, field)
		}
	}
	if n.rare != nil && len(n.rare.hidden) > 0 {
		members = append(members, n.rare.hidden...)
		slices.SortFunc(members, func(a, b Field) int { return a.Value.lead - b.Value.lead })
	}
	return members
}
