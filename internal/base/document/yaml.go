package document

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"
)

// An alias shares its anchor's nodes, but whoever walks the tree pays for each use. So each use is charged as if it were
// written out: its text, and valueWeight for every value, which allows a million values within the size of a file.
const valueWeight = 256

type yamlReader struct {
	doc     *Document
	cursor  yamlCursor
	anchors map[*yaml.Node]anchored
	route   Route
	// scalars are where a # opens no comment.
	scalars []span
	// weight is that of all values so far, aliased that of the aliases among them, and deepest the greatest depth.
	weight, aliased, deepest int
}

type anchored struct {
	value          *Node
	weight, height int
}

func (d *Document) parseYAML(text []byte) *Error {
	loader, err := yaml.NewLoader(bytes.NewReader(asVersion11(text)), yaml.WithPlugin(loaderlimits.New(loaderlimits.DepthValue(maxDepth))))
	var scalars []span
	for err == nil {
		var stream yaml.Node
		err = loader.Load(&stream)
		if err != nil || len(stream.Content) == 0 || isBlank(stream.Content[0]) {
			continue
		}
		top := stream.Content[0]
		if d.Root != nil {
			return &Error{Pos: yamlPos(top), Cause: "a second YAML document starts here: a config holds only one"}
		}
		reader := yamlReader{doc: d, cursor: yamlCursor{text: text}, anchors: map[*yaml.Node]anchored{}}
		var failure *Error
		d.Root, failure = reader.value(top, 0)
		if failure != nil {
			return failure
		}
		scalars = reader.scalars
	}
	if errors.Is(err, io.EOF) {
		d.keepComments(text, yamlComments(text, scalars))
		return nil
	}
	return yamlError(text, err)
}

var versionDirective = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[ \t]*(?:#.*)?\r?\n|%TAG.*\n)*%YAML[ \t]+1\.2\b`)
})

// asVersion11 keeps every offset. The library reads YAML 1.2, but refuses a file that says so.
func asVersion11(text []byte) []byte {
	end := len(versionDirective().Find(text))
	if end == 0 {
		return text
	}
	return slices.Concat(text[:end-1], []byte("1"), text[end:])
}

func yamlError(text []byte, err error) *Error {
	var failed *yaml.LoadError
	if !errors.As(err, &failed) {
		return &Error{Cause: explainYAML(nil, 0, err.Error())}
	}
	mark := failed.Mark
	// These are noticed only further on; the context is where the slip is.
	if failed.ContextMark.Line > 0 && (strings.Contains(failed.Message, "end of stream") || strings.Contains(failed.Message, "expected ':'")) {
		mark = failed.ContextMark
	}
	if mark.Line == 0 {
		return errorAt(text, mark.Index, explainYAML(nil, 0, failed.Message))
	}
	pos := Pos{mark.Line, max(mark.Column, 1)}
	return &Error{Pos: pos, Cause: explainYAML(text, (&yamlCursor{text: text}).seek(pos), failed.Message)}
}

func yamlPos(n *yaml.Node) Pos { return Pos{n.Line, n.Column} }

// isBlank reports whether nothing at all is written for a value.
func isBlank(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && n.Value == "" && n.Style == 0 && n.Anchor == ""
}

// value converts a node. A blank one has no place of its own, and is put at after.
func (r *yamlReader) value(source *yaml.Node, after int) (*Node, *Error) {
	n := &Node{Pos: yamlPos(source)}
	n.start = after
	if !isBlank(source) {
		n.start = r.cursor.seek(n.Pos)
	}
	n.lead, n.end = n.start, n.start
	weight, deepest := r.weight, r.deepest
	r.weight, r.deepest = weight+valueWeight+len(source.Value), len(r.route)
	var failure *Error
	switch source.Kind {
	case yaml.AliasNode:
		failure = r.expand(n, source)
	case yaml.ScalarNode:
		n.Kind, n.Text = yamlScalar(source)
		if source.ShortTag() == "!!timestamp" {
			n.dateIn = YAML
		}
		if !isBlank(source) {
			n.end = yamlScalarEnd(r.cursor.text, n.start, source)
			r.noteScalar(n, source)
		}
	default:
		failure = r.collection(n, source)
	}
	if source.Anchor != "" {
		r.anchors[source] = anchored{n, r.weight - weight, r.deepest - len(r.route)}
	}
	r.deepest = max(r.deepest, deepest)
	return n, failure
}

// noteScalar leaves out the first line of a block of text, which may end in a comment.
func (r *yamlReader) noteScalar(n *Node, source *yaml.Node) {
	where := n.span
	if source.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		where.start = min(lineEnd(r.cursor.text, where.start), where.end)
	}
	r.scalars = append(r.scalars, where)
}

func yamlScalar(source *yaml.Node) (Kind, string) {
	switch source.ShortTag() {
	case "!!null":
		return Null, ""
	case "!!bool":
		return Bool, strings.ToLower(source.Value)
	case "!!int", "!!float":
		return Number, source.Value
	}
	return String, source.Value
}

func (r *yamlReader) expand(n *Node, source *yaml.Node) *Error {
	anchor, finished := r.anchors[source.Alias]
	r.weight, r.aliased, r.deepest = r.weight+anchor.weight, r.aliased+anchor.weight, len(r.route)+anchor.height
	switch {
	case !finished:
		return &Error{Pos: n.Pos, Cause: "an alias stands inside its own anchor"}
	case r.deepest > maxDepth:
		return &Error{Pos: n.Pos, Cause: tooDeep}
	case r.aliased > maxSize:
		return &Error{Pos: n.Pos, Cause: "aliases expand to more than a million values or 256 MiB"}
	}
	target := anchor.value
	target.shared = true
	n.Kind, n.Text, n.Items, n.Fields = target.Kind, target.Text, target.Items, target.Fields
	n.form, n.end = alias, min(n.start+1+len(source.Value), len(r.cursor.text))
	return nil
}

func (r *yamlReader) child(step string, source *yaml.Node, after int) (*Node, *Error) {
	r.route = append(r.route, step)
	n, failure := r.value(source, after)
	r.route = r.route[:len(r.route)-1]
	return n, failure
}

func (r *yamlReader) collection(n *Node, source *yaml.Node) *Error {
	r.deepest++
	if r.deepest > maxDepth {
		return &Error{Pos: n.Pos, Cause: tooDeep}
	}
	text := r.cursor.text
	content := skipTrivia(text, propertiesEnd(text, n.start), YAML)
	isMap := source.Kind == yaml.MappingNode
	switch {
	case source.Style&yaml.FlowStyle == 0:
		n.form, n.end = block, content
	case isMap && (byteAt(text, content) != '{' || len(source.Content) > 0 && yamlPos(source.Content[0]) == n.Pos):
		n.form = pair
	default:
		n.start, n.end = content, min(content+1, len(text))
	}
	read := r.items
	if isMap {
		read = r.members
	}
	failure := read(n, source.Content)
	if n.form == inline {
		n.end = min(skipSeparator(text, n.end, ',', YAML)+1, len(text))
	}
	return failure
}

func (r *yamlReader) items(list *Node, sources []*yaml.Node) *Error {
	list.Kind = List
	for i, source := range sources {
		dash := skipTrivia(r.cursor.text, list.end, YAML)
		item, failure := r.child(strconv.Itoa(i), source, min(dash+1, len(r.cursor.text)))
		if failure != nil {
			return failure
		}
		if list.form == block {
			item.lead = dash
		}
		list.Items, list.end = append(list.Items, item), item.end
	}
	return nil
}

func (r *yamlReader) members(n *Node, sources []*yaml.Node) *Error {
	n.Kind = Map
	var merges []Field
	for i := 0; i+1 < len(sources); i += 2 {
		key, failure := r.child("", sources[i], n.end)
		if failure != nil {
			return failure
		}
		name := sources[i].Value
		if key.form == alias {
			name = key.Text
		}
		if key.Is(List) || key.Is(Map) {
			// An unquoted {{ template }} reads as a map in a key. Its text keeps the rest of the file readable.
			name = string(r.cursor.text[key.start:max(key.start, key.end)])
		}
		after := key.end
		if colon := skipTrivia(r.cursor.text, after, YAML); byteAt(r.cursor.text, colon) == ':' {
			after = colon + 1
		}
		value, failure := r.child(name, sources[i+1], after)
		if failure != nil {
			return failure
		}
		value.key, value.lead, n.end = key.span, key.lead, value.end
		if field := (Field{Key: name, Pos: key.Pos, Value: value}); sources[i].ShortTag() == "!!merge" {
			merges = append(merges, field)
		} else {
			n.Fields = append(n.Fields, field)
		}
	}
	r.doc.dropRepeats(n, r.route)
	return merge(n, merges)
}

// merge adds what << keys bring. A map's own keys win, and then the earlier source.
func merge(n *Node, merges []Field) *Error {
	if len(merges) == 0 {
		return nil
	}
	n.extra().hidden = append(n.extra().hidden, merges...)
	present := n.ByKey()
	for _, from := range merges {
		sources := from.Value.Items
		if !from.Value.Is(List) {
			sources = []*Node{from.Value}
		}
		for _, source := range sources {
			if !source.Is(Map) {
				return &Error{Pos: from.Pos, Cause: "a << key needs a map, or a list of maps"}
			}
			for _, field := range source.Fields {
				if present[field.Key] == nil {
					borrowed := *field.Value
					borrowed.merged = true
					field.Value, present[field.Key] = &borrowed, &borrowed
					n.Fields = append(n.Fields, field)
				}
			}
		}
	}
	return nil
}
