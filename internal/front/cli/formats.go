package cli

import (
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// format is one way to write a report for a machine or a document. Each has a flag of its name.
type format struct {
	name, usage string
	endings     []string
	write       func(io.Writer, *report.Report, render.View) error
}

var formats = []format{
	{"json", "print JSON", []string{".json"}, render.WriteReportJSON},
	{"jsonl", "print JSON Lines, one row an entry", []string{".jsonl", ".ndjson"}, render.WriteJSONL},
	{"md", "print Markdown", []string{".md"}, func(w io.Writer, r *report.Report, v render.View) error {
		_, err := io.WriteString(w, v.Markdown(r))
		return err
	}},
	{"html", "print one self-contained HTML page", []string{".html", ".htm"}, render.WriteHTML},
	{"sarif", "print SARIF 2.1.0, for code scanning", []string{".sarif", ".sarif.json"}, render.WriteSARIF},
	{"cyclonedx", "print a CycloneDX 1.6 bill of materials", []string{".cdx.json", "bom.json"}, render.WriteCycloneDX},
}

// formatChoice holds one flag for each format, and -o.
type formatChoice struct {
	flags  []bool
	output string
}

func (c *formatChoice) bind(cmd *cobra.Command) {
	c.flags = make([]bool, len(formats))
	var names []string
	for i, f := range formats {
		cmd.Flags().BoolVar(&c.flags[i], f.name, false, f.usage)
		names = append(names, f.name)
	}
	cmd.MarkFlagsMutuallyExclusive(names...)
}

func (c *formatChoice) bindOutput(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&c.output, "output", "o", "", "write to `FILE`, not to stdout")
}

// chosen is the format that a flag asks for, else the one that the output's name ends like, else nil.
func (c *formatChoice) chosen() *format {
	if i := slices.Index(c.flags, true); i >= 0 {
		return &formats[i]
	}
	// Backwards, since several endings end like JSON's.
	for i, f := range slices.Backward(formats) {
		if slices.ContainsFunc(f.endings, func(ending string) bool { return strings.HasSuffix(strings.ToLower(c.output), ending) }) {
			return &formats[i]
		}
	}
	return nil
}
