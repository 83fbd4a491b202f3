package client

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
)

// Style is a way to write a reference. Styles combine into sets.
type Style uint16

// The styles.
const (
	Braces     Style = 1 << iota // ${VAR}
	Defaulted                    // ${VAR:-default}
	Bare                         // $VAR
	EnvColon                     // ${env:VAR}
	CurlyEnv                     // {env:VAR}
	Percent                      // %VAR%
	Secrets                      // ${{ secrets.VAR }}
	Input                        // ${input:id}, ${user_config.key}: the client asks the user
	Editor                       // ${workspaceFolder}, ${userHome}
	Computed                     // ${command:id}, ${config:key}: the editor works it out
	File                         // ${file:path}
	CurlyFile                    // {file:path}
	Misspelled                   // $input:id, ${env.VAR}: no client's

	// Environment is every style that reads one of the user's variables.
	Environment = Braces | Defaulted | Bare | EnvColon | CurlyEnv | Percent
)

// Reference is a stand-in for a value, at bytes Start to End of a string.
type Reference struct {
	Style         Style
	Name, Default string
	Start, End    int
}

// References finds the references in a string, in every client's syntax.
func References(text string) []Reference { return references(text, false) }

func references(text string, bareAnywhere bool) []Reference {
	var found []Reference
	for i := 0; i < len(text); {
		next := strings.IndexAny(text[i:], "${%")
		if next < 0 {
			break
		}
		i += next
		ref, length := referenceAt(text, i)
		if length == 0 && bareAnywhere && text[i] == '$' && leadingName(text[i+1:]) != "" {
			ref = Reference{Style: Bare, Name: leadingName(text[i+1:])}
			length = len(ref.Name) + 1
		}
		if length > 0 && !secret.KeyPastedAt(text, i) {
			ref.Start, ref.End = i, i+length
			found = append(found, ref)
		}
		i += max(length, 1)
	}
	return found
}

// longestReference bounds the search for a closing brace, which keeps a long string linear.
const longestReference = 2048

func referenceAt(text string, i int) (Reference, int) {
	rest := text[i:min(len(text), i+longestReference)]
	switch {
	case strings.HasPrefix(rest, "${{"):
		inner, _, closed := strings.Cut(rest[3:], "}}")
		if _, name, _ := strings.Cut(strings.TrimSpace(inner), "."); closed && isName(name) {
			return Reference{Style: Secrets, Name: name}, len(inner) + 5
		}
	case strings.HasPrefix(rest, "${"):
		if end := closingBrace(rest); end > 0 {
			if ref := braced(rest[2:end]); ref.Style != 0 {
				return ref, end + 1
			}
		}
	case rest[0] == '{':
		inner, _, closed := strings.Cut(rest[1:], "}")
		if name, ok := strings.CutPrefix(inner, "env:"); ok && closed && isName(name) {
			return Reference{Style: CurlyEnv, Name: name}, len(inner) + 2
		}
		if name, ok := strings.CutPrefix(inner, "file:"); ok && closed {
			return Reference{Style: CurlyFile, Name: name}, len(inner) + 2
		}
	case i > 0 && strings.IndexByte(` =:"'/`, text[i-1]) < 0:
		// A $ or % inside a word is more likely part of a password or of an encoded URL.
	case rest[0] == '%':
		if name := leadingName(rest[1:]); len(name) > 2 && isUpper(name) && strings.HasPrefix(rest[1+len(name):], "%") {
			return Reference{Style: Percent, Name: name}, len(name) + 2
		}
	default:
		return unbraced(rest)
	}
	return Reference{}, 0
}

func braced(inner string) Reference {
	name := leadingName(inner)
	rest := inner[len(name):]
	switch {
	case slices.Contains(editorVariables, name) && (rest == "" || rest[0] == ':') || inner == "/":
		return Reference{Style: Editor, Name: inner}
	case slices.Contains(editorState, inner):
		return Reference{Style: Computed, Name: inner}
	case name == "":
		return Reference{}
	case rest == "":
		return Reference{Style: Braces, Name: name}
	case strings.HasPrefix(rest, ":-"):
		return Reference{Style: Defaulted, Name: name, Default: rest[2:]}
	}
	switch argument := rest[1:]; name + rest[:1] {
	case "env:":
		variable, fallback, _ := strings.Cut(argument, ":")
		return Reference{Style: EnvColon, Name: variable, Default: fallback}
	case "input:", "user_config.":
		return Reference{Style: Input, Name: argument}
	case "command:", "config:", "localEnv:", "containerEnv:", "extensionInstallFolder:":
		return Reference{Style: Computed, Name: inner}
	case "file:":
		return Reference{Style: File, Name: argument}
	case "env.", "ENV:", "secrets.", "secret:", "input.", "inputs.":
		return Reference{Style: Misspelled, Name: argument}
	}
	return Reference{}
}

func unbraced(rest string) (Reference, int) {
	name := leadingName(rest[1:])
	after := rest[1+len(name):]
	if (name == "input" || name == "env") && strings.HasPrefix(after, ":") {
		if argument := leadingName(after[1:]); argument != "" {
			return Reference{Style: Misspelled, Name: argument}, len(name) + len(argument) + 2
		}
	}
	if len(name) > 2 && isUpper(name) && (after == "" || strings.IndexByte(`/\ :"'@&`, after[0]) >= 0) {
		return Reference{Style: Bare, Name: name}, len(name) + 1
	}
	return Reference{}, 0
}

func closingBrace(text string) int {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '{':
			depth++
		case '}':
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}

var editorVariables = []string{
	"workspaceFolder", "workspaceRoot", "workspaceFolderBasename", "userHome", "pathSeparator", "cwd", "execPath",
}

// editorState lists what only a running editor knows. ${file} is left out, as shell scripts use that name too.
var editorState = []string{
	"fileWorkspaceFolder", "fileWorkspaceFolderBasename", "relativeFile", "relativeFileDirname", "fileDirname",
	"fileDirnameBasename", "fileExtname", "fileBasename", "fileBasenameNoExtension", "lineNumber", "columnNumber",
	"selectedText", "execInstallFolder",
}

func leadingName(text string) string {
	for i := range len(text) {
		c := text[i]
		if letter := c == '_' || c|0x20 >= 'a' && c|0x20 <= 'z'; !letter && (i == 0 || c < '0' || c > '9') {
			return text[:i]
		}
	}
	return text
}

func isName(text string) bool  { return text != "" && leadingName(text) == text }
func isUpper(name string) bool { return name == strings.ToUpper(name) }

// Replace rewrites each reference in a string.
func Replace(text string, with func(ref Reference, written string) string) string {
	return replace(text, References(text), with)
}

func replace(text string, refs []Reference, with func(ref Reference, written string) string) string {
	var out strings.Builder
	done := 0
	for _, ref := range refs {
		out.WriteString(text[done:ref.Start])
		out.WriteString(with(ref, text[ref.Start:ref.End]))
		done = ref.End
	}
	return out.String() + text[done:]
}
