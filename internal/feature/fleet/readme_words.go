package fleet

import (
	"slices"
	"strings"
)

// words gives the words of text in lower case, without markup, numbers or emoji.
func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return (r < 'a' || r > 'z') && r != '_' })
}

func hasAny(list []string, among string) bool {
	return slices.ContainsFunc(strings.Fields(among), func(word string) bool { return slices.Contains(list, word) })
}

// announcesTools tells "Available Tools" from "Development tools", "Adding tools" and a title like "Acme Tools Server".
func announcesTools(heading string, level int) bool {
	w := words(strings.ReplaceAll(heading, "工具", " tools "))
	if level == 1 {
		return onlyAnnounces(w)
	}
	named := slices.Contains(w, "tools") || slices.Contains(w, "tool") && (len(w) == 1 || hasAny(w, "list reference catalog overview available"))
	return named && !hasAny(w, "development developer dev build adding add creating writing related required disabling disabled filtering deprecated removed planned "+
		"configuring enabling support compatible")
}

func onlyAnnounces(w []string) bool {
	return slices.Contains(w, "tools") && !slices.ContainsFunc(w, func(word string) bool {
		return !hasAny([]string{word}, "tools available supported provided exposed included mcp the reference list")
	})
}

// isToolsLabel recognises a line that says no more than "Available tools:" or "It provides the following tools:".
func isToolsLabel(text string) bool {
	w := words(text)
	if onlyAnnounces(w) {
		return strings.HasPrefix(text, "**") || strings.HasSuffix(text, ":")
	}
	return strings.HasSuffix(text, ":") && len(w) <= 14 && announcesTools(text, 2) && !hasAny(w, "install installed need needs requires") &&
		(hasAny(w[len(w)-1:], "tools") && hasAny(w, "provides exposes offers implements") || hasAny(w[len(w)-1:], "available"))
}

// isAside recognises a heading or a label such as "Optional inputs:", under which names are not tools.
func isAside(text string) bool {
	label, _, _ := strings.Cut(text, ":")
	w := words(label)
	if len(w) == 0 || len(w) > 8 || strings.Contains(label, "`") || unquotedName(text) != "" || slices.Contains(w, "tools") {
		return false
	}
	last := w[len(w)-1:]
	return hasAny(last, "parameters parameter params arguments args inputs input options fields properties variables") ||
		len(w) <= 2 && hasAny(last, "returns output outputs response example examples usage notes note required optional") ||
		len(w) <= 2 && hasAny(last, "resources prompts") && (len(w) == 1 || hasAny(w, "available mcp"))
}

// isParameter recognises a name that a type follows: "`path` (string, optional)" or "`limit`: number".
func isParameter(text string) bool {
	_, rest, _ := strings.Cut(text, "`")
	_, rest, _ = strings.Cut(rest, "`")
	if len(leadingNames(text)) == 0 {
		return false
	}
	rest = strings.TrimLeft(rest, "*_ ")
	const types = "string str number int integer float boolean bool array object enum"
	if inside, bracketed := strings.CutPrefix(rest, "("); bracketed {
		w := words(upTo(inside, ")"))
		return len(w) > 0 && hasAny(w[:1], types+" required optional default")
	}
	w := words(rest)
	return len(w) > 0 && hasAny(w[:1], types) && (len(w) == 1 || hasAny(w[1:2], "required optional"))
}

// codeName reads a span of code as a name, which may be written as a call: search(query).
func codeName(code string) string { return upTo(strings.TrimSpace(code), "(") }

// codeNames lists the spans of code in text that could be tools.
func codeNames(text string) []string {
	var names []string
	spans := strings.Split(text, "`")
	for i := 1; i < len(spans)-1; i += 2 {
		if name := codeName(spans[i]); isToolName(name) {
			names = append(names, name)
		}
	}
	return names
}

// leadingNames gives the spans of code that a line starts with: "`a`, `b` - …", "Files: `a`, `b`" or "Read (`a`): …".
// What its description quotes is left out.
func leadingNames(text string) []string {
	spans := strings.Split(text, "`")
	var names []string
	end := 1
	for ; end < len(spans)-1 && (end == 1 || onlyJoins(spans[end-1])); end += 2 {
		names = append(names, codeName(spans[end]))
	}
	if len(names) == 0 || len(words(spans[0])) == 0 {
		return names
	}
	lead, rest := strings.TrimRight(spans[0], "*_[ "), strings.Join(spans[end-1:], "")
	inBrackets := strings.HasSuffix(lead, "(") && strings.HasPrefix(rest, ")") && !strings.Contains(lead, ":")
	// A dash sets names off only from a title in bold: after a plain word it starts a description.
	dashed := strings.HasPrefix(lead, "**") && strings.HasSuffix(strings.TrimRight(lead, "-–— "), "**") && !strings.HasSuffix(lead, "**")
	afterCategory := (strings.HasSuffix(lead, ":") || dashed) && len(words(upTo(rest, "("))) == 0 && !isAside(lead)
	if len(words(lead)) <= 5 && unquotedName(text) == "" && (inBrackets || afterCategory) {
		return names
	}
	return nil
}

// onlyJoins recognises what stands between two names of a list, where the first may carry a remark: "(beta), ".
func onlyJoins(between string) bool {
	if _, after, closed := strings.Cut(between, "),"); closed && strings.HasPrefix(strings.TrimLeft(between, "* "), "(") {
		between = after
	}
	w := words(between)
	return !strings.ContainsAny(between, "(:-–—") && (len(w) == 0 || len(w) == 1 && hasAny(w, "and or br"))
}

// unquotedName is the identifier that a line starts with in place of a title, as in "**read_file**" or "read_file: …".
func unquotedName(text string) string {
	text = strings.ReplaceAll(text, `\_`, "_")
	plain := strings.TrimLeft(text, "0123456789.) ")
	name := strings.TrimLeft(plain, "*[")
	rest := strings.TrimLeft(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")
	marked := len(name) < len(plain) && strings.IndexAny(rest, "*]") == 0
	name = name[:len(name)-len(rest)]
	if name != "" && name[0] >= 'a' && name[0] <= 'z' && (marked || rest == "" || strings.Contains(name, "_")) {
		return name
	}
	return ""
}

// toolColumn finds the column titled "Tool" or "Tool name". Beside "Version", it lists programs to install.
func toolColumn(titles []string) int {
	if hasAny(words(strings.Join(titles, " ")), "version parameter") {
		return -1
	}
	return slices.IndexFunc(titles, func(title string) bool {
		w := words(strings.NewReplacer("_", " ", "工具", " tool ").Replace(title))
		return hasAny(w, "tool tools") && (len(w) == 1 || len(w) == 2 && hasAny(w, "name names id mcp available function"))
	})
}

// nameColumn finds the first column that starts with code, in a table of a Tools section that is not about parameters.
func nameColumn(rows [][]string) int {
	titled := func(word string) bool {
		return slices.ContainsFunc(rows[0], func(title string) bool {
			w := words(title)
			return slices.Equal(w, []string{word}) || slices.Equal(w, []string{word, "value"})
		})
	}
	if hasAny(words(rows[0][0]), "parameter parameters param argument arguments field property option variable flag input value toolset") ||
		titled("default") || titled("type") && titled("required") {
		return -1
	}
	for column, title := range rows[0] {
		if column > 0 && (isAside(title) || hasAny(words(title), "description")) {
			break
		}
		if slices.ContainsFunc(rows[1:], func(row []string) bool { return column < len(row) && len(leadingNames(row[column])) > 0 }) {
			if next := rows[1][min(column+1, len(rows[1])-1)]; isParameter("`name` " + next) {
				return -1
			}
			return column
		}
	}
	return -1
}
