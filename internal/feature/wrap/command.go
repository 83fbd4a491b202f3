package wrap

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
)

// mark stands for a value while a command is read to see where values end up.
const mark = "mcpvetvalue"

var (
	errChoosesProgram = errors.New("a value may not choose the program")
	errReadAsCode     = errors.New("a value would be read as code; hand it to a script as an argument, or write {{text}} for braces")
)

func (t *tool) parseCommand(m host.Machine, line string) error {
	words, err := launch.SplitOn(m.OS, line)
	switch {
	case err != nil || len(words) == 0:
		return errors.New("it must be one command with its quotes closed, as no shell runs it; put a pipeline in a script")
	case strings.Contains(words[0], "="):
		return errors.New("no shell sets variables here; start the command with env")
	case slices.Contains([]string{"cd", "export", "source", "."}, words[0]):
		return fmt.Errorf("%s is part of a shell, and none runs here; put it in a script", words[0])
	}
	t.subject = filepath.Base(words[0])
	for i, word := range words {
		parts, err := t.parseTemplate(anchor(m, word, i == 0))
		if err != nil {
			return err
		}
		if t.namesFlag(parts) {
			return fmt.Errorf("in %s a value would choose the flag; write --flag={value} or -f {value}", word)
		}
		t.Command = append(t.Command, parts)
	}
	if err := t.checkCommand(t.Command); err != nil {
		return err
	}
	return t.allowOmissions()
}

// checkCommand refuses a command in which a value would be run.
func (t *tool) checkCommand(command []template) error {
	var marked []string
	for i, parts := range command {
		// A number is no code.
		standIn := "1"
		if i == 0 || slices.ContainsFunc(parts, t.isText) {
			standIn = mark
		}
		marked = append(marked, parts.with(standIn))
	}
	for i := range marked {
		// find starts a second command.
		if i == 0 || marked[i-1] == "-exec" || marked[i-1] == "-execdir" {
			if err := checkValues(marked[i:]); err != nil {
				return err
			}
		}
	}
	return nil
}

// anchor makes a word absolute if it is in the home folder, or names a file here: a client starts the server anywhere.
func anchor(m host.Machine, word string, isProgram bool) string {
	if rest, atHome := strings.CutPrefix(word, "~/"); atHome {
		return m.Home + string(filepath.Separator) + rest
	}
	if isProgram {
		if strings.ContainsAny(word, `/\`) {
			return m.Abs(word)
		}
	} else if info, err := os.Stat(m.Abs(word)); err == nil && info.Mode().IsRegular() && isScript(word) {
		return m.Abs(word)
	}
	return word
}

// isScript leaves other names alone, since in git log -- go.mod the file is that of the client's project.
func isScript(word string) bool {
	return strings.HasPrefix(word, "./") ||
		slices.Contains([]string{".sh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".awk", ".jar"}, filepath.Ext(word))
}

func hasValue(text string) bool { return strings.Contains(text, mark) }

// checkValues refuses a command whose marks stand where they would be run.
func checkValues(words []string) error {
	l := launch.Parse(words[0], words[1:])
	program := unversioned(l.Program)
	switch {
	case hasValue(words[0]) || hasValue(l.Program) || l.Package != nil && hasValue(l.Package.Spec):
		return errChoosesProgram
	case l.Script != nil && hasValue(l.Script.Text), slices.ContainsFunc(words, hasValue) && (usesShell(unversioned(words[0])) || usesShell(program)):
		return errReadAsCode
	case slices.Contains([]string{"awk", "gawk", "mawk", "sed"}, program):
		for i, arg := range l.Args {
			if hasValue(arg) && (i > 0 && l.Args[i-1] == "-e" || arg == firstOperand(l.Args, "-v", "-F")) {
				return errReadAsCode
			}
		}
	case slices.Contains([]string{"sh", "bash", "zsh", "dash", "node", "python", "perl", "ruby", "php", "xargs"}, program):
		if l.Script == nil && hasValue(firstOperand(l.Args)) {
			return errChoosesProgram
		}
	}
	return nil
}

// unversioned is a program's name without the version of python3.12.
func unversioned(program string) string {
	return strings.TrimRight(launch.ProgramName(program), "0123456789.")
}

// firstOperand is the first argument that is neither a flag nor the value of one of those given.
func firstOperand(args []string, withValue ...string) string {
	for i, arg := range args {
		if !strings.HasPrefix(arg, "-") && (i == 0 || !slices.Contains(withValue, args[i-1])) {
			return arg
		}
	}
	return ""
}

// usesShell knows the programs that join their arguments into a line for a shell.
func usesShell(name string) bool {
	return slices.Contains([]string{"ssh", "su", "watch", "eval", "parallel", "cmd", "powershell"}, name)
}

func (t *tool) isText(p part) bool { return p.param != "" && t.Params[p.param].Type == "string" }

// namesFlag reports a text value in the name of a flag, as in --{x}. A number, as in -n{count:int}, names none.
func (t *tool) namesFlag(parts template) bool {
	if !strings.HasPrefix(parts.with("x"), "-") {
		return false
	}
	for _, p := range parts {
		if strings.Contains(p.text, "=") {
			break
		}
		if t.isText(p) {
			return true
		}
	}
	return false
}
