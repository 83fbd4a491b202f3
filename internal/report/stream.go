package report

import (
	"bufio"
	"bytes"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"
)

// rowsAtOnce bounds the memory that encoding takes, however many machines a report covers.
const rowsAtOnce = 512

// WriteJSON gives the same bytes as the package's WriteJSON, but never holds all of them.
func (r *Report) WriteJSON(w io.Writer) error {
	frame := *r
	frame.Files, frame.Servers, frame.Findings = []File{}, []Server{}, []Finding{}
	var text bytes.Buffer
	if err := WriteJSON(&text, &frame); err != nil {
		return err
	}
	head := text.Bytes()[:bytes.LastIndex(text.Bytes(), []byte(`"files": []`))]
	// The writer keeps its first error for Flush.
	out := bufio.NewWriter(w)
	_, _ = out.Write(head)
	if err := writeRows(out, `"files": [`, r.Files, "],\n  "); err != nil {
		return err
	}
	if err := writeRows(out, `"servers": [`, r.Servers, "],\n  "); err != nil {
		return err
	}
	if err := writeRows(out, `"findings": [`, r.Findings, "]\n}\n"); err != nil {
		return err
	}
	return out.Flush()
}

func writeRows[T any](out *bufio.Writer, before string, rows []T, after string) error {
	_, _ = out.WriteString(before)
	var texts [4]bytes.Buffer
	separator := ""
	for batch := range slices.Chunk(slices.Collect(slices.Chunk(rows, rowsAtOnce)), len(texts)) {
		var group errgroup.Group
		for i, chunk := range batch {
			texts[i].Reset()
			// The outer list indents the rows as they are in the report.
			group.Go(func() error { return WriteJSON(&texts[i], [][]T{chunk}) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
		for i := range batch {
			_, _ = out.WriteString(separator)
			_, _ = out.Write(texts[i].Bytes()[len("[\n  [") : texts[i].Len()-len("\n  ]\n]\n")])
			separator = ","
		}
	}
	if len(rows) > 0 {
		after = "\n  " + after
	}
	_, err := out.WriteString(after)
	return err
}
