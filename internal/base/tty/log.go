package tty

import "strings"

// Defuse puts a backslash into what a CI runner would obey: :: at the start of a line, and ##[ or ##vso[ anywhere.
// It takes text that is laid out, since wrapping decides what starts a line.
func Defuse(text string) string {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "##[", `##\[`), "##vso[", `##vso\[`)
	if !strings.Contains(text, "::") {
		return text
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			line = strings.Replace(line, "::", `\::`, 1)
		}
		out.WriteString(line)
	}
	return out.String()
}
