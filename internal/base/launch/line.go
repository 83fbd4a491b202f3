package launch

import (
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mcpvet/mcpvet/internal/base/host"
)

// The parser's own errors can quote the line, and with it a secret.
var (
	errTooLong   = errors.New("the command line is too long")
	errSyntax    = errors.New("the command line has an open quote or bracket")
	errNotSimple = errors.New("the command line needs a shell: it chains or redirects")
)

// Split cuts one simple command into words as a POSIX shell would, expanding
// nothing. A line that chains or redirects is an error.
func Split(line string) ([]string, error) {
	// After a program's name, NAME=value and "if" are words like any other.
	line = ": " + strings.TrimSpace(line)
	file, err := parseShell(line)
	if errors.Is(err, errTooLong) {
		return nil, err
	}
	if err != nil {
		return nil, errSyntax
	}
	stmt := file.Stmts[0]
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(file.Stmts) > 1 || len(stmt.Redirs) > 0 || stmt.Background {
		return nil, errNotSimple
	}
	var words []string
	for _, w := range call.Args[1:] {
		words = append(words, unquote(line, w.Parts, false))
	}
	return words, nil
}

// SplitOn is Split for a line that was written for that system. On Windows a backslash parts folders, and escapes
// nothing but a double quote.
func SplitOn(system, line string) ([]string, error) {
	if system != host.Windows {
		return Split(line)
	}
	var escaped strings.Builder
	var quote byte
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case quote != '\'' && strings.HasPrefix(line[i:], `\"`):
			escaped.WriteByte(c)
			i++
		case quote != '\'' && c == '\\':
			escaped.WriteByte(c)
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		}
		escaped.WriteByte(line[i])
	}
	return Split(escaped.String())
}

// Join writes words as one line that a POSIX shell reads back unchanged.
func Join(words []string) string {
	quoted := make([]string, len(words))
	for i, w := range words {
		quoted[i] = quote(w)
	}
	return strings.Join(quoted, " ")
}

func quote(text string) string {
	if text != "" && only(text, "@%+=:,./_-") {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func quoteUnlessOperator(text string) string {
	if isOperator(text) {
		return text
	}
	return quote(text)
}

// holdsCommandLine tells "npx -y server" from a path with spaces in it.
func holdsCommandLine(program string) bool {
	if !strings.ContainsAny(program, " \t\n") {
		return false
	}
	program = strings.TrimSpace(neutralise(program))
	if program != "" && (program[0] == '"' || program[0] == '\'') {
		inner, after, _ := strings.Cut(program[1:], program[:1])
		if after != "" {
			return true
		}
		program = inner
	}
	fields := strings.Fields(program)
	if len(fields) < 2 {
		return false
	}
	first, later := fields[0], fields[1:]
	if strings.HasPrefix(first, "<") || strings.HasPrefix(first, "{{") {
		return false // a placeholder
	}
	if slices.ContainsFunc(later, func(f string) bool {
		return isFlag(f) || isOperator(f) || isURL(f) || f[0] == '@' || isLocalPath(f) && !isReference(f)
	}) {
		return true
	}
	continues := strings.ContainsAny(later[len(later)-1], `/\`) || hasExtension(strings.ToLower(program), "exe cmd bat")
	if !strings.ContainsAny(first, `/\`) {
		return !continues || knownProgram(ProgramName(first)) || strings.Contains(first, "=")
	}
	if programEnd(fields) < len(fields) {
		return true
	}
	// "/opt/bin/server stdio" has no folder after its space, "/opt/my tools/server" has.
	return !strings.ContainsAny(strings.Join(later, ""), `/\`) && !continues && later[0] == strings.ToLower(later[0]) &&
		strings.Contains(first, "bin/")
}

// programEnd counts the fields that make up the path of a known program or an
// executable; all of them if there is none such.
func programEnd(fields []string) int {
	for i, field := range fields {
		if hasExtension(strings.ToLower(field), "exe cmd bat sh") ||
			strings.ContainsAny(field, `/\`) && field[len(field)-1] > 'Z' && knownProgram(field[strings.LastIndexAny(field, `/\`)+1:]) {
			return i + 1
		}
	}
	return len(fields)
}

func knownProgram(name string) bool {
	return startsLaunches(name) || isPython(name) || listed("node java ruby php env sudo cd wsl curl wget rm tsx cargo poetry", name)
}

// readUnsplit reads a command that holds a whole line. A client can start it
// only through a shell, so it is read as one would.
func (c *command) readUnsplit(words []word) {
	line := strings.TrimSpace(words[0].text)
	fields := strings.Fields(line)
	if end := programEnd(fields); end > 1 && end < len(fields) && isLocalPath(line) && !slices.ContainsFunc(fields[:end], isFlag) {
		words[0].text = `"` + strings.Join(fields[:end], " ") + `" ` + strings.Join(fields[end:], " ")
	}
	if strings.Contains(line, `:\`) || strings.Contains(fields[0], `\`) {
		c.readLoosely(firstAsWritten(words, quoteForWindows), batch)
	} else {
		c.readShell(firstAsWritten(words, quote))
	}
}
