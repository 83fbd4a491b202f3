package report

import (
	"bufio"
	"bytes"
	"io"
)

// WriteJSON writes the report row by row, so that it never holds all of the text.
// A merged report has one row a line: indenting tens of thousands would take longer than encoding them.
func (r *Report) WriteJSON(w io.Writer) error {
	frame := *r
	frame.Files, frame.Servers, frame.Findings = []File{}, []Server{}, []Finding{}
	var text bytes.Buffer
	if err := WriteJSON(&text, &frame); err != nil {
		return err
	}
	head := text.Bytes()[:bytes.LastIndex(text.Bytes(), []byte(`"files": []`))]
	// The writer keeps its first error for Flush.
	out, indented := bufio.NewWriterSize(w, 64<<10), len(r.Machines) == 0
	_, _ = out.Write(head)
	if err := writeRows(out, `"files": [`, r.Files, "],\n  ", indented); err != nil {
		return err
	}
	if err := writeRows(out, `"servers": [`, r.Servers, "],\n  ", indented); err != nil {
		return err
	}
	if err := writeRows(out, `"findings": [`, r.Findings, "]\n}\n", indented); err != nil {
		return err
	}
	return out.Flush()
}

func writeRows[T any](out *bufio.Writer, before string, rows []T, after string, indented bool) error {
	var text bytes.Buffer
	encoder := newEncoder(&text)
	if indented {
		encoder.SetIndent("    ", "  ")
	}
	_, _ = out.WriteString(before)
	separator := "\n    "
	for i := range rows {
		text.Reset()
		text.WriteString(separator)
		if err := encoder.Encode(&rows[i]); err != nil {
			return err
		}
		_, _ = out.Write(bytes.TrimSuffix(text.Bytes(), []byte("\n")))
		separator = ",\n    "
	}
	if len(rows) > 0 {
		after = "\n  " + after
	}
	_, err := out.WriteString(after)
	return err
}
