package advisories

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mcpvet/mcpvet/internal/model/advisory"
)

const largestRecord = 32 << 20

// A value is a record, or OSV's answer to a query, or else a file that people may take for one.
type value struct {
	advisory.Record
	Vulns  []advisory.Record `json:"vulns"`
	Schema any               `json:"schema"`
}

// eachRecord reads records that follow one another, alone or in lists, and holds only one at a time. The text is opened
// a second time to find the line of a fault.
func eachRecord(open func() (io.ReadCloser, error), take func(advisory.Record) error) error {
	file, err := open()
	if err != nil {
		return err
	}
	defer file.Close()
	limited := &io.LimitedReader{R: asUTF8(file), N: largestRecord}
	decoder := jsontext.NewDecoder(limited, jsontext.AllowInvalidUTF8(true))
	for isEmpty := true; ; isEmpty = false {
		limited.N = largestRecord
		kind := decoder.PeekKind()
		start := decoder.InputOffset() + int64(len(decoder.UnreadBuffer())-len(bytes.TrimLeft(decoder.UnreadBuffer(), ", \t\r\n")))
		var v value
		if kind == ']' || kind == '[' && decoder.StackDepth() == 0 {
			_, err = decoder.ReadToken()
		} else {
			err = json.UnmarshalDecode(decoder, &v)
			if err == nil {
				err = v.each(take)
			}
		}
		switch {
		case err == nil:
		case limited.N == 0:
			return fmt.Errorf("line %d: a record is larger than %d MiB", lineAt(open, start), largestRecord>>20)
		case errors.Is(err, io.EOF) && isEmpty:
			return errors.New("the file is empty")
		case errors.Is(err, io.EOF):
			return nil
		default:
			return explain(err, open, start)
		}
	}
}

func (v value) each(take func(advisory.Record) error) error {
	if schema, _ := v.Schema.(string); strings.HasPrefix(schema, "mcpvet.report/") {
		return errors.New("this is a report; to ask OSV about its packages, name it without --from")
	}
	if v.Vulns == nil {
		return take(v.Record)
	}
	for _, r := range v.Vulns {
		if len(r.Affected) == 0 && r.Withdrawn == "" {
			return errors.New("this answer of OSV's names its records, and does not hold them")
		}
		if err := take(r); err != nil {
			return err
		}
	}
	return nil
}

// asUTF8 reads past a byte order mark, and converts the UTF-16 that PowerShell writes.
func asUTF8(file io.Reader) io.Reader {
	text := bufio.NewReaderSize(file, 16)
	if first, _ := text.Peek(1); len(first) == 0 || first[0] < 0xEF {
		return text
	}
	return transform.NewReader(text, unicode.BOMOverride(transform.Nop))
}

// explain words a fault in the value that starts at an offset. It quotes none of the text.
func explain(err error, open func() (io.ReadCloser, error), at int64) error {
	cause := err.Error()
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	mismatch, isMismatch := errors.AsType[*json.SemanticError](err)
	switch {
	case errors.Is(err, zip.ErrChecksum), errors.Is(err, zip.ErrFormat), strings.Contains(cause, "flate: "):
		return errors.New("the zip file is damaged")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the file is cut short")
	case errors.Is(err, jsontext.ErrDuplicateName) && isSyntax:
		at, cause = syntax.ByteOffset, "a key is there twice"
	case isSyntax:
		at, cause = syntax.ByteOffset, "this is not valid JSON"
	case isMismatch:
		at, cause = mismatch.ByteOffset, "a value is not of the type that OSV's format has there"
	}
	return fmt.Errorf("line %d: %s", lineAt(open, at), cause)
}

func lineAt(open func() (io.ReadCloser, error), offset int64) (line int) {
	file, err := open()
	if err != nil {
		return 1
	}
	defer file.Close()
	text := bufio.NewReader(io.LimitReader(asUTF8(file), offset))
	for line = 1; ; {
		switch _, err := text.ReadSlice('\n'); {
		case err == nil:
			line++
		case !errors.Is(err, bufio.ErrBufferFull):
			return line
		}
	}
}
