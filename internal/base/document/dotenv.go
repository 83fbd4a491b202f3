package document

import "strings"

// ReadDotEnv takes NAME=value lines and, like the clients, expands nothing in them.
func ReadDotEnv(path string) (map[string]string, error) {
	text, err := ReadText(path)
	variables := map[string]string{}
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		name, value, paired := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		name = strings.TrimSpace(name)
		if paired && name != "" && name[0] != '#' {
			variables[name] = unquoteVariable(strings.TrimSpace(value))
		}
	}
	return variables, err
}

func unquoteVariable(value string) string {
	if strings.IndexAny(value, "\"'`") == 0 {
		inner, _, closed := strings.Cut(value[1:], value[:1])
		if closed && value[0] == '"' {
			return strings.ReplaceAll(inner, `\n`, "\n")
		}
		if closed {
			return inner
		}
	}
	value, _, _ = strings.Cut(value, " #")
	return strings.TrimSpace(value)
}
