package wrap

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"github.com/mcpvet/mcpvet/internal/base/store"
)

// template is one argument or a URL: fixed text, and the places where values go.
type template []part

// part is text or a parameter's name. onlyWith adds no text, and ties its word to an optional parameter.
type part struct{ text, param, onlyWith string }

type param struct {
	Type        string `json:"type"`
	Description string `json:"description,omitempty"`
}

func (p part) MarshalJSON() ([]byte, error) {
	switch {
	case p.param != "":
		return json.Marshal(map[string]string{"param": p.param})
	case p.onlyWith != "":
		return json.Marshal(map[string]string{"onlyWith": p.onlyWith})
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

// parseTemplate reads {name} and {name:type}, with a closing ? if optional, and declares those parameters.
// {{name}} is the text {name}, and braces around what looks like no placeholder are text too.
func (t *tool) parseTemplate(word string) (template, error) {
	var parts template
	var text strings.Builder
	for word != "" {
		inside, after, closed := strings.Cut(word[1:], "}")
		spec, optional := strings.CutSuffix(inside, "?")
		name, kind, typed := strings.Cut(spec, ":")
		opens := word[0] == '{' && closed
		// Within a word, as in awk's BEGIN{n=0}, name=value is a program's own.
		isWholeValue := (text.Len() == 0 || strings.HasSuffix(text.String(), "=")) && (after == "" || after[0] == '&')
		switch {
		case opens && strings.HasPrefix(inside, "{") && strings.HasPrefix(after, "}") && (isName(inside[1:], "_-:?") || hasType(inside[1:]) || hasDefault(inside[1:])):
			text.WriteString(inside + "}")
			word = after[1:]
		case opens && isName(name, "_-") && (!typed || isName(kind, "")):
			if err := t.declare(name, kind, optional); err != nil {
				return nil, err
			}
			if text.Len() > 0 {
				parts = append(parts, part{text: text.String()})
			}
			parts, word = append(parts, part{param: name}), after
			text.Reset()
		case word[0] == '{' && !strings.HasSuffix(text.String(), "{") && (resemblesPlaceholder(inside) || isWholeValue && hasDefault(inside)):
			return nil, fmt.Errorf("%s is no placeholder; write {name}, {name:int} or {name:int?}, with letters, digits, _ and -, "+
				"and describe it with --describe", strings.TrimSuffix(word, after))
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

// resemblesPlaceholder tells a slip from the braces of jq, awk, JSON, a pattern or a Go template.
func resemblesPlaceholder(inside string) bool {
	name := strings.TrimSuffix(inside, ":")
	foreign := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.?", r)
	}
	return hasType(inside) || strings.ContainsFunc(name, unicode.IsLetter) && name[0] != '.' && !strings.ContainsFunc(name, foreign)
}

// hasType finds one word, a colon and the name of a type, whatever follows.
func hasType(inside string) bool {
	name, rest, _ := strings.Cut(inside, ":")
	rest = strings.TrimSpace(rest)
	kind := strings.TrimSuffix(rest, strings.TrimLeftFunc(rest, unicode.IsLetter))
	// An unknown type is told from a filter of jq's by what follows it.
	tail := rest[len(kind):]
	isTyped := schemaType(kind) != "" || kind == "list" || kind == "array" || kind != "" && (strings.HasPrefix(tail, "??") || isDefault(tail))
	return isTyped && !strings.ContainsAny(strings.TrimSpace(name), `{"' `)
}

// isDefault finds = and a plain value.
func isDefault(text string) bool {
	value, assigns := strings.CutPrefix(strings.TrimPrefix(text, "?"), "=")
	return assigns && isName("x"+value, "_-.")
}

// hasDefault finds name=value.
func hasDefault(inside string) bool {
	name, _, _ := strings.Cut(inside, "=")
	return isName(name, "_-") && isDefault(inside[len(name):])
}

// schemaType is "" for a word that names no type.
func schemaType(kind string) string {
	switch kind {
	case "int":
		return "integer"
	case "bool":
		return "boolean"
	case "string", "integer", "number", "boolean":
		return kind
	}
	return ""
}

func (t *tool) declare(name, kind string, optional bool) error {
	earlier, declared := t.Params[name]
	now := cmp.Or(schemaType(kind), earlier.Type, "string")
	switch {
	case kind != "" && schemaType(kind) == "":
		return fmt.Errorf("{%s:%s} has no known type; the types are string, int, number and bool", name, kind)
	case declared && earlier.Type != now:
		return fmt.Errorf("{%s} has two types", name)
	case declared && optional != t.isOptional(name):
		return fmt.Errorf("{%s} is optional in one place and required in another", name)
	case optional && !declared:
		t.Optional = append(t.Optional, name)
	}
	t.Params[name] = param{Type: now}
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
