package cli

import (
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// view is how reports are shown on stdout.
func (a *app) view() render.View {
	return render.View{Style: a.Stdout.Style, Verbose: a.verbose, Path: a.Machine.Display}
}

// header stamps a JSON document of one kind.
func (a *app) header(kind string) report.Header {
	return report.NewHeader(kind, a.Version, a.Machine.Now())
}

func (a *app) print(text string) error {
	_, err := io.WriteString(a.Stdout, tty.Defuse(text))
	return err
}

// show prints a document as JSON or for a person.
func show[D any](a *app, document D, forPerson func(render.View, D) string) error {
	if a.json {
		return render.WriteJSON(a.Stdout, document)
	}
	return a.print(forPerson(a.view(), document))
}

// counter shows how far a job has come, on a terminal.
func (a *app) counter(doing string) func(done, total int) {
	a.Stderr.Progress(doing)
	return func(done, total int) { a.Stderr.Progress(fmt.Sprintf("%s %d/%d", doing, done, total)) }
}

// writeOutput writes the file that -o names, unless that is one of the inputs.
func (a *app) writeOutput(output string, content []byte, mode fs.FileMode, inputs []string) error {
	path := a.Machine.Abs(output)
	target, err := os.Stat(path)
	for _, input := range inputs {
		if read, _ := os.Stat(a.Machine.Abs(input)); err == nil && input != "" && os.SameFile(target, read) {
			return usagef("%s is one of the files that were read; choose another file for the report", output)
		}
	}
	if err == nil && !target.Mode().IsRegular() {
		// A device or a pipe is written to, never replaced.
		err = os.WriteFile(path, content, 0o600)
	} else {
		err = store.WriteFile(path, content, mode)
	}
	if err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	return nil
}
