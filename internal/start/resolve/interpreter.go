package resolve

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
)

// An interpreter is what a script's first line says will run it. The zero value is that of a binary.
type interpreter struct {
	// name is a path, or else a program that env looks for on PATH.
	name string
	// unnamed is set for text without a #! line.
	unnamed bool
}

func (r *resolver) interpreterOf(program string) interpreter {
	found, known := r.interpreters[program]
	if !known && r.machine.OS != host.Windows && filepath.IsAbs(program) {
		found = readInterpreter(program)
		r.interpreters[program] = found
	}
	return found
}

func readInterpreter(program string) interpreter {
	head := readHead(program)
	line, isScript := strings.CutPrefix(head, "#!")
	if !isScript {
		return interpreter{unnamed: head != "" && !strings.Contains(head, "\x00")}
	}
	line, _, _ = strings.Cut(line, "\n")
	// To the kernel a carriage return is part of the name.
	words := strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' })
	switch {
	case len(words) == 2 && filepath.Base(words[0]) == "env" && words[1][0] != '-':
		return interpreter{name: words[1]}
	case len(words) > 0 && filepath.IsAbs(words[0]):
		return interpreter{name: words[0]}
	}
	return interpreter{}
}

// readHead gives as much of an executable file as the kernel looks at, or "".
func readHead(path string) string {
	if info, err := os.Stat(path); err != nil || info.Mode()&0o111 == 0 {
		return ""
	}
	head, _ := document.ReadHead(path, 256)
	return string(head)
}
