package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/output/report"
)

// view is how reports are shown on stdout.
func (a *app) view() report.View {
	return report.View{Style: a.Stdout.Style, Verbose: a.verbose, Path: a.Machine.Display}
}

// header stamps a JSON document of one kind.
func (a *app) header(kind string) report.Header {
	return report.NewHeader(kind, a.Version, a.Machine.Now())
}

func (a *app) print(text string) error {
	_, err := io.WriteString(a.Stdout, text)
	return err
}

// show prints a document as JSON or for a person.
func (a *app) show(asJSON bool, document interface{ Terminal(report.View) string }) error {
	if asJSON {
		return report.WriteJSON(a.Stdout, document)
	}
	return a.print(document.Terminal(a.view()))
}

func bindJSON(cmd *cobra.Command, into *bool) {
	cmd.Flags().BoolVar(into, "json", false, "print JSON")
}
