package catalog

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/store"
)

const (
	fileKind    = "catalog"
	fileVersion = 1
)

// file is the user's overlay, or a whole catalog. Of an embedded entry the overlay keeps only what was looked up,
// so that it does not hide the rest of what a later mcpvet knows.
type file struct {
	Schema string            `json:"schema"`
	Tools  []json.RawMessage `json:"tools"`
	// Pins and Figures are by the name of an embedded entry.
	Pins    map[string]pin     `json:"pins,omitempty"`
	Figures map[string]Figures `json:"figures,omitempty"`
	// Hashes are by target, for versions that no entry pins.
	Hashes map[string]string `json:"hashes,omitempty"`

	rows []row
	// members is the whole file, for the sake of what we do not know.
	members map[string]json.RawMessage
}

// pin holds for as long as the embedded entry pins what it replaces.
type pin struct {
	Release
	Replaces string `json:"replaces"`
}

type row struct {
	entry Entry
	text  json.RawMessage
}

// read takes up the file as it is now.
func (c *Catalog) read() (*file, error) {
	f := &file{Pins: map[string]pin{}, Figures: map[string]Figures{}, Hashes: map[string]string{}}
	found, err := f.load(c.path)
	switch {
	case err != nil:
		return nil, err
	case c.standalone && !found:
		return nil, fmt.Errorf("%s does not exist", c.path)
	case c.standalone && f.members["tools"] == nil:
		return nil, fmt.Errorf(`%s is not a catalog: it has no "tools" list`, c.path)
	}
	for name, into := range map[string]any{"tools": &f.Tools, "pins": &f.Pins, "figures": &f.Figures, "hashes": &f.Hashes} {
		if text := f.members[name]; text != nil && string(text) != "null" && json.Unmarshal(text, into) != nil {
			return nil, fmt.Errorf("%s: %q is not in the catalog's format", c.path, name)
		}
	}
	for i, text := range f.Tools {
		var e Entry
		err := json.Unmarshal(text, &e)
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			err = wrongType(wrong)
		}
		err = cmp.Or(err, e.complete())
		if err != nil {
			return nil, fmt.Errorf("%s: entry %d: %w", c.path, i+1, err)
		}
		f.rows = append(f.rows, row{e, text})
	}
	return f, c.build(f)
}

func wrongType(wrong *json.UnmarshalTypeError) error {
	if wrong.Field == "" {
		return errors.New("it is not an object")
	}
	wanted := map[reflect.Kind]string{
		reflect.Int: "a whole number", reflect.Float64: "a number", reflect.Bool: "true or false", reflect.String: "text", reflect.Slice: "a list",
	}[wrong.Type.Kind()]
	return fmt.Errorf("%q has the wrong type; it takes %s", wrong.Field[strings.LastIndexByte(wrong.Field, '.')+1:], cmp.Or(wanted, "an object"))
}

// load also takes a bare {"tools": [...]}, which other programs write without our "schema".
func (f *file) load(path string) (found bool, err error) {
	found, err = store.Load(path, fileKind, fileVersion, &f.members)
	if err == nil {
		return found, nil
	}
	text, errText := document.ReadText(path)
	// Our own parser bounds the nesting, and its error is the one in err.
	_, errSyntax := document.Parse([]byte(text), document.JSON, document.Route{"schema"})
	if errText != nil || errSyntax != nil {
		return true, err
	}
	plain, errSyntax := hujson.Standardize([]byte(text + "\n"))
	switch {
	case errSyntax != nil:
		return true, err
	case json.Unmarshal(plain, &f.members) != nil:
		return true, fmt.Errorf(`%s is not a catalog: write {"tools": [...]}`, path)
	case f.members["schema"] != nil:
		return true, err
	}
	return true, nil
}

// update gives an embedded entry with what has been looked up since.
func (f *file) update(e Entry) Entry {
	if p, found := f.Pins[e.Name]; found && p.Replaces == e.InstallCmd {
		// What was held against the embedded release says nothing of this one.
		if p.Version != e.Version {
			e.Withdrawn = ""
		}
		e.Release = p.Release
	}
	if figures, found := f.Figures[e.Name]; found {
		e.Figures = newest(e.Figures, figures)
		e.rate()
	}
	return e
}

// set changes the row's entry, and keeps the members that we do not know.
func (r *row) set(e Entry) (err error) {
	before, errBefore := r.entry.MarshalJSON()
	after, errAfter := e.MarshalJSON()
	var unknown, known map[string]json.RawMessage
	if err := errors.Join(errBefore, errAfter, json.Unmarshal(r.text, &unknown), json.Unmarshal(before, &known), json.Unmarshal(after, &known)); err != nil {
		return err
	}
	maps.DeleteFunc(unknown, func(name string, _ json.RawMessage) bool { return known[name] != nil })
	r.entry = e
	r.text, err = withMembers(after, unknown)
	return err
}

func (f *file) write(path string) error {
	slices.SortStableFunc(f.rows, func(a, b row) int { return compareEntries(a.entry, b.entry) })
	f.Schema, f.Tools = store.Schema(fileKind, fileVersion), []json.RawMessage{}
	for _, r := range f.rows {
		f.Tools = append(f.Tools, r.text)
	}
	for _, known := range []string{"schema", "tools", "pins", "figures", "hashes"} {
		delete(f.members, known)
	}
	text, err := store.Encode(f, "")
	if err != nil {
		return err
	}
	text, err = withMembers(text, f.members)
	if err != nil {
		return err
	}
	return store.Save(path, text, 0o600)
}

// withMembers adds members at the end of a JSON object that has some already.
func withMembers(object []byte, members map[string]json.RawMessage) (json.RawMessage, error) {
	if len(members) == 0 {
		return object, nil
	}
	more, err := store.Encode(members, "")
	if err != nil {
		return nil, err
	}
	return slices.Concat(object[:len(object)-1], []byte(","), more[1:]), nil
}
