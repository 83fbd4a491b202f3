package document

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Syntax is the language of a file.
type Syntax uint8

// The syntaxes. JSON includes JSONC: comments and trailing commas are read, and noted in the Document.
const (
	JSON Syntax = iota
	TOML
	YAML
)

// SyntaxOf tells the syntax by a path's extension. It is JSON by default.
func SyntaxOf(path string) Syntax {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".toml":
		return TOML
	case ".yaml", ".yml":
		return YAML
	}
	return JSON
}

const (
	maxSize  = 256 << 20
	maxDepth = 200

	tooLarge = "the file is larger than 256 MiB"
	tooDeep  = "nested more than 200 deep"
)

// Document is a parsed file, with the traits that some clients refuse.
type Document struct {
	// Absent is set where it stands for a file that is not there.
	Absent bool
	// Root is nil, and Empty true, for a file with nothing but white space and comments.
	Root              *Node
	Syntax            Syntax
	BOM, UTF16, Empty bool
	// Comment and TrailingComma are the first of each in JSON, and zero if there is none.
	Comment, TrailingComma Pos
	// Duplicates are the repeated keys of JSON and YAML, in file order. In TOML a repeat is an error.
	Duplicates []Duplicate
	// Forgiven is the first error that ReadLoosely read past.
	Forgiven *Error

	// text is kept only where it has comments.
	text     []byte
	comments []span
}

// Duplicate is a key that stands at Pos and already stood at First. The last one wins.
type Duplicate struct {
	Route      Route
	First, Pos Pos
}

// Error says why a file cannot be read. Pos is zero when there is no place, and Cause never quotes the source.
type Error struct {
	Pos   Pos
	Cause string
}

func (e *Error) Error() string {
	if e.Pos.Line == 0 {
		return e.Cause
	}
	return fmt.Sprintf("line %d: %s", e.Pos.Line, e.Cause)
}

// Read parses the file at path. Its errors are those of ReadFile and Parse.
func Read(path string, syntax Syntax, keep ...Route) (*Document, error) {
	data, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(data, syntax, keep...)
}

// Parse reads a document; every error is an *Error. Given routes to keep, in which "*" matches any key,
// it still checks the whole text, but the tree holds only those values and the maps that lead to them.
func Parse(data []byte, syntax Syntax, keep ...Route) (*Document, error) {
	if len(data) > maxSize {
		return nil, &Error{Cause: tooLarge}
	}
	text, err := DecodeText(data)
	if err != nil {
		return nil, err
	}
	kept := selecting(keep)
	doc, err := parseText(text, syntax, kept, false)
	if err != nil {
		return nil, err
	}
	enc := encodingOf(data)
	doc.BOM, doc.UTF16 = enc != plainUTF8, enc.isUTF16()
	if syntax != JSON {
		doc.Root = kept.prune(doc.Root)
	}
	doc.Duplicates = slices.DeleteFunc(doc.Duplicates, func(d Duplicate) bool { return !kept.covers(d.Route) })
	slices.SortFunc(doc.Duplicates, func(a, b Duplicate) int {
		return cmp.Or(a.Pos.Line-b.Pos.Line, a.Pos.Column-b.Pos.Column)
	})
	return doc, nil
}

// parseText reads decoded text. Only JSON heeds the selection; with outline, what it passes over stays as unread nodes.
func parseText(text []byte, syntax Syntax, keep selection, outline bool) (*Document, error) {
	doc := &Document{Syntax: syntax}
	var failure *Error
	switch syntax {
	case TOML:
		failure = doc.parseTOML(text)
	case YAML:
		failure = doc.parseYAML(text)
	default:
		failure = doc.parseJSON(text, keep, outline)
	}
	if failure != nil {
		return nil, cmp.Or(conflictMarker(text), failure)
	}
	doc.Empty = doc.Root == nil
	return doc, nil
}

// conflictMarker explains a broken file better than the place where its parser happened to stop.
func conflictMarker(text []byte) *Error {
	const marker, cause = "<<<<<<<", "a merge conflict is unresolved: keep one side and delete the markers"
	if bytes.HasPrefix(text, []byte(marker)) {
		return errorAt(text, 0, cause)
	}
	if i := bytes.Index(text, []byte("\n"+marker)); i >= 0 {
		return errorAt(text, i+1, cause)
	}
	return nil
}
