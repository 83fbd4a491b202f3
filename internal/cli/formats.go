package cli

import (
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/report"
)

// format is one way to write a report for a machine or a document. Each has a flag of its name.
type format struct {
	name, usage, extension string
	write                  func(io.Writer, *report.Report, report.View) error
}

var formats = []format{
	{"json", "print JSON", ".json", func(w io.Writer, r *report.Report, _ report.View) error { return report.WriteJSON(w, r) }},
	{"md", "print Markdown", ".md", func(w io.Writer, r *report.Report, v report.View) error {
		_, err := io.WriteString(w, r.Markdown(v))
		return err
	}},
}

// formatChoice holds one flag for each format.
type formatChoice []bool

func (c *formatChoice) bind(cmd *cobra.Command) {
	*c = make([]bool, len(formats))
	var names []string
	for i, f := range formats {
		cmd.Flags().BoolVar(&(*c)[i], f.name, false, f.usage)
		names = append(names, f.name)
	}
	cmd.MarkFlagsMutuallyExclusive(names...)
}

// chosen is the format that a flag asks for, or nil.
func (c *formatChoice) chosen() *format {
	if i := slices.Index(*c, true); i >= 0 {
		return &formats[i]
	}
	return nil
}
