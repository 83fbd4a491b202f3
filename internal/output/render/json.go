// Package render shows the documents of package report in each format. It knows no feature.
// Whatever reaches a format has been masked, and each format escapes it in its own way.
package render

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// WriteJSON writes an indented document.
func WriteJSON(w io.Writer, document any) error {
	return writeJSON(w, document, "  ")
}

func writeJSON(w io.Writer, document any, indent string) error {
	text, err := secret.PrintableJSON(document, indent)
	if err == nil {
		_, err = w.Write(text)
	}
	return err
}

// WriteReportJSON writes what WriteJSON would, but a few rows at a time. The merged report of a thousand machines
// would take several times the memory at once.
func WriteReportJSON(w io.Writer, r *report.Report, _ View) error {
	frame := *r
	frame.Files, frame.Servers, frame.Findings = nil, nil, nil
	text, err := secret.PrintableJSON(&frame, "  ")
	head, _, _ := strings.Cut(string(text), ",\n  \"files\"")
	out := bufio.NewWriter(w) // it keeps its first error for Flush
	fmt.Fprint(out, head)
	err = cmp.Or(err, writeRows(out, "files", r.Files), writeRows(out, "servers", r.Servers), writeRows(out, "findings", r.Findings))
	fmt.Fprint(out, "\n}\n")
	return cmp.Or(err, out.Flush())
}

// writeRows adds a list to the report's object.
func writeRows[T any](out *bufio.Writer, name string, rows []T) error {
	fmt.Fprintf(out, ",\n  %q: [", name)
	separator, end := "", "]"
	for some := range slices.Chunk(rows, 100) {
		text, err := secret.PrintableJSON(some, "  ")
		if err != nil {
			return err
		}
		items := strings.TrimSuffix(string(text[1:]), "\n]\n")
		fmt.Fprint(out, separator, strings.ReplaceAll(items, "\n", "\n  "))
		separator, end = ",", "\n  ]"
	}
	fmt.Fprint(out, end)
	return nil
}
