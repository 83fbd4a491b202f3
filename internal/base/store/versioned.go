package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/mcpvet/mcpvet/internal/base/document"
)

// Schema is the value of the "schema" key in a file of that kind and version.
func Schema(kind string, version int) string { return "mcpvet." + kind + "/" + strconv.Itoa(version) }

// Save writes value as indented JSON with WriteFile. The value carries its own "schema" key.
func Save(path string, value any, perm fs.FileMode) error {
	text, err := EncodeFile(value, "  ")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return WriteFile(path, text, perm)
}

// Encode is json.MarshalIndent without its escapes for <, > and &, which commands are full of. No indent gives one line.
func Encode(value any, indent string) (json.RawMessage, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes()), err
}

// EncodeFile is Encode with the line break that ends a file.
func EncodeFile(value any, indent string) ([]byte, error) {
	text, err := Encode(value, indent)
	return append(text, '\n'), err
}

// Load decodes a file of that kind, and of that version or an older one. An absent file is no error, and is not found.
// Errors name the file and never quote it.
func Load(path, kind string, version int, into any) (found bool, err error) {
	var text string
	err = whileHeld(func() (err error) {
		text, err = document.ReadText(path)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err == nil {
		err = Decode([]byte(text), kind, version, into)
	}
	if err != nil {
		return true, fmt.Errorf("%s: %w", path, err)
	}
	return true, nil
}

// ErrNewer is a file that is not damaged, and that this release cannot read.
var ErrNewer = errors.New("a newer mcpvet wrote it")

// Decode is Load for the bytes of a file.
func Decode(text []byte, kind string, version int, into any) error {
	doc, err := document.Parse(text, document.JSON, document.Route{"schema"})
	if err != nil {
		return err
	}
	if err := checkSchema(doc, kind, version); err != nil {
		return err
	}
	if doc.Comment.Line > 0 || doc.TrailingComma.Line > 0 {
		text, err = hujson.Standardize(append(text, '\n'))
		if err != nil {
			return errors.New("this is not valid JSON")
		}
	}
	var mismatch *json.UnmarshalTypeError
	switch err := json.Unmarshal(text, into); {
	case errors.As(err, &mismatch):
		line := 1 + bytes.Count(text[:min(int(mismatch.Offset), len(text))], []byte{'\n'})
		return &document.Error{Pos: document.Pos{Line: line, Column: 1}, Cause: "a value is of the wrong type"}
	case err != nil:
		return errors.New("a value, such as a date, is malformed")
	}
	return nil
}

func checkSchema(doc *document.Document, kind string, version int) error {
	if doc.Empty {
		return errors.New("the file is empty: restore or delete it")
	}
	digits, sameKind := strings.CutPrefix(doc.Root.Get("schema").Scalar(), "mcpvet."+kind+"/")
	switch written, err := strconv.Atoi(digits); {
	case !sameKind || err != nil || written < 1:
		return fmt.Errorf(`not a %s file: it lacks "schema": %q`, kind, Schema(kind, version))
	case written > version:
		return fmt.Errorf("%w (format %d, this one reads %d): upgrade mcpvet", ErrNewer, written, version)
	}
	return nil
}
