// Package render shows the documents of package report in each format. It knows no feature.
// Whatever reaches a format has been masked, and each format escapes it in its own way.
package render

import (
	"io"

	"github.com/mcpvet/mcpvet/internal/base/secret"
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
