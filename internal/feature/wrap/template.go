package wrap

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/store"
)

// template is one argument or a URL: fixed text, and the places where values go.
type template []part

// part is text or a parameter's name.
type part struct{ text, param string }

type param struct {
	Type string `json:"type"`
}

func (p part) MarshalJSON() ([]byte, error) {
	if p.param != "" {
		return json.Marshal(map[string]string{"param": p.param})
	}
	return store.Encode(p.text, "")
}

// with puts one text in the place of every value.
func (parts template) with(value string) string {
	var out strings.Builder
	for _, p := range parts {
		out.WriteString(p.text)
		if p.param != "" {
			out.WriteString(value)
		}
	}
	return out.String()
}

// parseTemplate reads {name} and {name:type}, and declares those parameters. {{name}} is the text {name},
// and braces around anything but a name are text too.
func (t *tool) parseTemplate(word string) (template, error) {
	var parts template
	var text strings.Builder
	for word != "" {
		inside, after, closed := strings.Cut(word[1:], "}")
		name, kind, typed := strings.Cut(inside, ":")
		opens := word[0] == '{' && closed
		switch {
		case opens && strings.HasPrefix(inside, "{") && strings.HasPrefix(after, "}") && isName(inside[1:], "_-:"):
			text.WriteString(inside + "}")
			word = after[1:]
		case opens && isName(name, "_-") && (!typed || isName(kind, "")):
			if err := t.declare(name, kind); err != nil {
				return nil, err
			}
			if text.Len() > 0 {
				parts = append(parts, part{text: text.String()})
			}
			parts, word = append(parts, part{param: name}), after
			text.Reset()
		case word[0] == '{' && !strings.HasSuffix(text.String(), "{") && isName(inside, "_-.?"):
			return nil, fmt.Errorf("{%s is no placeholder; write {name} or {name:int}, with letters, digits, _ and -", inside)
		default:
			text.WriteByte(word[0])
			word = word[1:]
		}
	}
	if text.Len() > 0 || parts == nil {
		parts = append(parts, part{text: text.String()})
	}
	return parts, nil
}

func (t *tool) declare(name, kind string) error {
	earlier, declared := t.Params[name]
	switch kind {
	case "":
		kind = earlier.Type
		if !declared {
			kind = "string"
		}
	case "int":
		kind = "integer"
	case "bool":
		kind = "boolean"
	case "string", "integer", "number", "boolean":
	default:
		return fmt.Errorf("{%s:%s} has no known type; the types are string, int, number and bool", name, kind)
	}
	if declared && earlier.Type != kind {
		return fmt.Errorf("{%s} has two types", name)
	}
	t.Params[name] = param{kind}
	return nil
}

// isName reports whether text is a letter and then at most 63 letters, digits or marks of that punctuation.
func isName(text, punctuation string) bool {
	for i, c := range text {
		letter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		if !letter && (i == 0 || (c < '0' || c > '9') && !strings.ContainsRune(punctuation, c)) {
			return false
		}
	}
	return text != "" && len(text) <= 64
}
