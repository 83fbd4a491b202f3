package cli

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/feature/edit"
)

// The exit codes, which are the same in every output format.
const (
	exitOK         = 0
	exitFailed     = 1
	exitUsage      = 2
	exitUnfinished = 3
)

// exitWith ends a command whose output already says why.
type exitWith int

func (e exitWith) Error() string { return "exit " + strconv.Itoa(int(e)) }

var usagef = host.Mistakef

// exitCode prints an error and picks the code. Any error of no special type means that the command could not finish.
func (a *app) exitCode(cmd *cobra.Command, err error) int {
	if err == nil {
		return exitOK
	}
	if silent, ok := errors.AsType[exitWith](err); ok {
		return int(silent)
	}
	a.warn("%v", err)
	if _, refused := errors.AsType[*edit.Refusal](err); refused {
		return exitFailed
	}
	if _, misused := errors.AsType[*host.Mistake](err); misused {
		fmt.Fprintf(a.Stderr, "Run %q for help.\n", cmd.CommandPath()+" --help")
		return exitUsage
	}
	return exitUnfinished
}

// warn tells the user something on stderr, masked.
func (a *app) warn(format string, args ...any) {
	lead, style := "mcpvet: ", a.Stderr.Style
	if !a.Stderr.IsTerminal {
		// A log is searched, so its lines stay whole.
		style.Width = math.MaxInt32
	}
	for line := range strings.Lines(secret.Mask(fmt.Sprintf(format, args...))) {
		fmt.Fprint(a.Stderr, tty.Defuse(style.Wrap(lead, "  ", secret.Printable(strings.TrimSpace(line)))))
		lead = "  "
	}
}

func (a *app) warnEach(notes []string) {
	for _, note := range notes {
		a.warn("%s", note)
	}
}
