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
	if err != nil {
		return nil, err
	}
	for _, batch := range schedule(edits) {
		switch batch[0].pass() {
		case cutPass:
			text, err = cutAll(text, syntax, batch)
		case insertPass:
			text, err = insertAll(text, syntax, batch)
		case movePass:
			text, err = moveAll(text, syntax, batch)
		default:
			text, err = applyBatch(text, syntax, batch...)
		}
		if err != nil {
			return nil, err
		}
	}
	return enc.encode(text), nil
}

// applyBatch makes edits of one pass together.
func applyBatch(text []byte, syntax Syntax, edits ...Edit) ([]byte, error) {
	scope := selecting(Routes(edits...))
	doc, err := parseText(text, syntax, scope, true)
	if err != nil {
		return nil, err
	}
	want, err := intend(doc.Root, edits)
	if err == nil && syntax == TOML && want != nil {
		err = fitsTOML(want)
	}
	if err != nil {
		return nil, err
	}
	habits := styleOf(text, doc.Root, syntax)
	noTrailingComma := doc.TrailingComma == Pos{}
	// Each round makes splices that cannot disturb one another, and reads the result. A level needs at most three;
	// past that, the splices are not having the effect that we expect.
	lastRound := 3 * (max(levels(doc.Root), levels(want)) + 1)
	emptiedTOML := func() bool { return syntax == TOML && doc.Root == nil && isEmpty(want) }
	for round := 0; !Equal(doc.Root, want) && !emptiedTOML(); round++ {
		s := splicer{text: text, syntax: syntax, style: habits, root: doc.Root, finder: finder{}}
		switch {
		case edits[0].verb != renaming:
			s.reconcile(doc.Root, want, place{scope: scope})
		case round == 0:
			for _, edit := range edits {
				s.rename(edit)
			}
		}
		if s.err != nil {
			return nil, s.err
		}
		next := s.result()
		if bytes.Equal(next, text) || round > lastRound {
			return nil, errMismatch
		}
		text = next
		doc, err = parseText(text, syntax, scope, true)
		if err != nil {
			if failure, ok := errors.AsType[*Error](err); ok && failure.Cause == unknownAnchor {
				return nil, errAlias
			}
			return nil, errMismatch
		}
	}
	if noTrailingComma && doc.TrailingComma != (Pos{}) {
		// We would read it, and its client might not.
		return nil, errMismatch
	}
	return text, nil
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
