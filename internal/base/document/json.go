package document

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

// hujson builds a tree of the whole text, many times its size, so a larger file is blanked without it.
const largestHujsonInput = 1 << 20

// parseJSON streams the text as strict JSON. Only a file that turns out to be JSONC pays for more:
// its comments and trailing commas are blanked, which keeps every offset, and it is streamed again.
func (d *Document) parseJSON(text []byte, keep selection, outline bool) *Error {
	failure := d.streamJSON(text, text, keep, outline)
	if failure == nil {
		return nil
	}
	blanked, comments, comma, deep := surveyJSON(text)
	switch {
	case deep >= 0:
		return errorAt(text, deep, tooDeep)
	case len(comments) == 0 && comma < 0:
		return failure
	}
	*d = Document{Syntax: JSON}
	d.keepComments(text, comments)
	if len(comments) > 0 {
		d.Comment = (&locator{text: text}).at(comments[0].start)
	}
	if comma >= 0 {
		d.TrailingComma = (&locator{text: text}).at(comma)
	}
	if len(text) > largestHujsonInput || len(bytes.TrimLeft(blanked, " \t\r\n")) == 0 {
		return d.streamJSON(text, blanked, keep, outline)
	}
	// hujson overwrites its input, and wants a line break after a last comment.
	strict, err := hujson.Standardize(slices.Concat(text, []byte{'\n'}))
	if err != nil {
		return explainJSON(text, hujsonOffset(text, err))
	}
	return d.streamJSON(text, strict, keep, outline)
}

// hujsonOffset recovers the place of an error, which hujson gives only in words.
func hujsonOffset(text []byte, err error) int {
	var line, column, offset int
	if _, err := fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column); err != nil {
		return 0
	}
	for range line - 1 {
		offset = past(text, offset, "\n")
	}
	return min(offset+column-1, len(text))
}

// surveyJSON lists the comments, and finds the first trailing comma and bracket past the depth limit, each -1 if there is none.
// It also gives a copy of the text with spaces for comments and trailing commas.
func surveyJSON(text []byte) (blanked []byte, comments []span, comma, deep int) {
	blanked, comma = bytes.Clone(text), -1
	blank := func(start, end int) {
		for i := start; i < end; i++ {
			blanked[i] = ' '
		}
	}
	var previous byte
	for i, depth := 0, 0; i < len(text); i++ {
		switch text[i] {
		case ' ', '\t', '\r', '\n':
			continue
		case '"':
			i = quotedEnd(text, i) - 1
		case '/':
			if end := commentEnd(text, i, JSON); end > i {
				if isClosed(text[i:end]) {
					comments = append(comments, span{i, end})
					blank(i, end)
				}
				i = end - 1
				continue
			}
		case ',':
			next := byteAt(text, skipTrivia(text, i+1, JSON))
			last, first := next == '}' || next == ']', previous == '{' || previous == '['
			if last && !first {
				blank(i, i+1)
				if comma < 0 {
					comma = i
				}
			}
		case '{', '[':
			depth++
			if depth > maxDepth {
				return nil, comments, comma, i
			}
		case '}', ']':
			depth--
		}
		previous = text[i]
	}
	return blanked, comments, comma, -1
}

var errTooDeep = errors.New(tooDeep)

type jsonReader struct {
	doc     *Document
	strict  []byte
	decoder *jsontext.Decoder
	places  locator
	route   Route
	outline bool
}

func (d *Document) streamJSON(text, strict []byte, keep selection, outline bool) *Error {
	if len(bytes.TrimLeft(strict, " \t\r\n")) == 0 {
		return nil
	}
	// A bytes.Buffer is read in place. Invalid UTF-8 here means half a surrogate pair, which JavaScript writes and reads.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(strict), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	reader := jsonReader{doc: d, strict: strict, decoder: decoder, places: locator{text: text}, outline: outline}
	root, err := reader.value(keep)
	offset := int(decoder.InputOffset())
	var syntactic *jsontext.SyntacticError
	switch {
	case errors.Is(err, errTooDeep):
		return errorAt(text, offset-1, tooDeep)
	case errors.As(err, &syntactic):
		return explainJSON(text, int(syntactic.ByteOffset))
	case err != nil, len(bytes.TrimLeft(strict[offset:], " \t\r\n")) > 0:
		return explainJSON(text, skipTrivia(text, offset, JSON))
	}
	d.Root = root
	return nil
}

// next is where the coming token starts.
func (r *jsonReader) next() int {
	offset := int(r.decoder.InputOffset())
	for c := byteAt(r.strict, offset); isSpace(c) || c == ',' || c == ':'; c = byteAt(r.strict, offset) {
		offset++
	}
	return offset
}

func (r *jsonReader) token() (jsontext.Token, error) {
	token, err := r.decoder.ReadToken()
	if r.decoder.StackDepth() > maxDepth {
		return token, errTooDeep
	}
	return token, err
}

func (r *jsonReader) value(keep selection) (*Node, error) {
	n := &Node{}
	n.start = r.next()
	n.lead, n.Pos = n.start, r.places.at(n.start)
	token, err := r.token()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		n.Kind, err = Map, r.members(n, keep)
	case '[':
		n.Kind, err = List, r.items(n)
	case '"':
		n.Kind, n.Text = String, token.String()
	case '0':
		n.Kind, n.Text = Number, token.String()
	case 't', 'f':
		n.Kind, n.Text = Bool, token.String()
	}
	n.end = int(r.decoder.InputOffset())
	return n, err
}

func (r *jsonReader) child(step string, keep selection) (*Node, error) {
	r.route = append(r.route, step)
	n, err := r.value(keep)
	r.route = r.route[:len(r.route)-1]
	return n, err
}

func (r *jsonReader) items(list *Node) error {
	for r.decoder.PeekKind() != ']' {
		item, err := r.child(strconv.Itoa(len(list.Items)), nil)
		if err != nil {
			return err
		}
		list.Items = append(list.Items, item)
	}
	_, err := r.token()
	return err
}

func (r *jsonReader) members(object *Node, keep selection) error {
	for {
		start := r.next()
		token, err := r.token()
		if err != nil {
			return err
		}
		if token.Kind() == '}' {
			r.doc.dropRepeats(object, r.route)
			return nil
		}
		field, key := Field{Key: token.String()}, span{start, int(r.decoder.InputOffset())}
		if rest, wanted := keep.under(field.Key); wanted {
			field.Pos = r.places.at(start)
			field.Value, err = r.child(field.Key, rest)
		} else {
			field.Value, err = r.skip()
		}
		if err != nil {
			return err
		}
		if field.Value != nil {
			field.Value.key, field.Value.lead = key, start
			object.Fields = append(object.Fields, field)
		}
	}
}

// skip checks a value without building it.
func (r *jsonReader) skip() (*Node, error) {
	start, depth := r.next(), r.decoder.StackDepth()
	for first := true; first || r.decoder.StackDepth() > depth; first = false {
		if _, err := r.token(); err != nil {
			return nil, err
		}
	}
	if !r.outline {
		return nil, nil
	}
	end := int(r.decoder.InputOffset())
	digest := strconv.FormatUint(uint64(crc32.ChecksumIEEE(r.strict[start:end])), 36)
	return &Node{Text: digest, layout: layout{span: span{start, end}, form: unread}}, nil
}
