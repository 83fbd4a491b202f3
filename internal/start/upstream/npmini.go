package upstream

import (
	"encoding/json"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
)

// listGap parts the items of a list, as in npm's own variables.
const listGap = "\n\n"

// parseNPMRC reads the settings before the first section as npm's ini package does. Keys of logins are in lower case.
func parseNPMRC(text string) map[string]string {
	settings := map[string]string{}
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\r' || r == '\n' }) {
		if strings.HasPrefix(line, "[") && strings.HasSuffix(strings.TrimSpace(line), "]") {
			break
		}
		key, value, hasValue := strings.Cut(line, "=")
		key, isList := strings.CutSuffix(iniText(key), "[]")
		value = iniText(value)
		if !hasValue {
			value = "true"
		}
		if strings.HasPrefix(key, "//") && !strings.Contains(key, "${") {
			key = strings.ToLower(key)
		}
		if isList && settings[key] != "" {
			value = settings[key] + listGap + value
		}
		// A comment leaves no key, or only the part before it.
		if key != "" && !strings.ContainsAny(strings.TrimSpace(line)[:1], ";#") {
			settings[key] = value
		}
	}
	return settings
}

// iniText takes quoted text whole, and ends any other at a ; or # that has no backslash before it.
func iniText(text string) string {
	text = strings.TrimSpace(text)
	if last := len(text) - 1; last > 0 && text[0] == text[last] && (text[0] == '"' || text[0] == '\'') {
		if text[0] == '\'' {
			text = text[1:last]
		}
		_ = json.Unmarshal([]byte(text), &text) // what is no JSON string stays as it is
		return text
	}
	var plain strings.Builder
	for i := 0; i < len(text) && text[i] != ';' && text[i] != '#'; i++ {
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte(`\;#`, text[i+1]) >= 0 {
			i++
		}
		plain.WriteByte(text[i])
	}
	// npm would keep the quotes before a comment, and fail on them.
	return strings.Trim(strings.TrimSpace(plain.String()), `"`)
}

// expand fills in ${NAME} where it is set, and ${NAME?} in any case. A backslash before it keeps it as it is.
func expand(m host.Machine, value string) string {
	before, rest, opened := strings.Cut(value, "${")
	name, after, closed := strings.Cut(rest, "}")
	if !opened || !closed {
		return value
	}
	bare, isOptional := strings.CutSuffix(name, "?")
	filled, isSet := m.LookupEnv(bare)
	slashes := len(before) - len(strings.TrimRight(before, `\`))
	if slashes%2 == 1 || !isSet && !isOptional {
		filled = "${" + name + "}"
	}
	return before[:len(before)-(slashes+1)/2] + filled + expand(m, after)
}
