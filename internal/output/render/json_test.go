package render

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/output/report"
)

func TestAReportInPiecesIsTheSameJSON(t *testing.T) {
	for _, rows := range []int{0, 1, 100, 250} {
		r := &report.Report{
			Machine: ",\n  \"files\"", Machines: []report.Origin{{Machine: "a"}}, Files: []report.File{},
			Servers:  slices.Repeat([]report.Server{{Name: "a\n]\u202e", Args: []string{"-y"}}}, rows),
			Findings: make([]report.Finding, rows/2),
		}
		var whole, pieces strings.Builder
		if err := errors.Join(WriteJSON(&whole, r), WriteReportJSON(&pieces, r, View{})); err != nil {
			t.Fatal(err)
		}
		if whole.String() != pieces.String() {
			t.Errorf("%d rows: got\n%s\nwant\n%s", rows, &pieces, &whole)
		}
	}
}
