package document

import (
	"fmt"
	"strings"
	"unicode"
)

// bracketed writes a value on one line or, spread, with a line for each member below a line indented by indent.
func (s *splicer) bracketed(n *Node, indent string, spread bool) string {
	if !isContainer(n) {
		return s.scalar(n, true)
	}
	open, closing, padding := "{", "}", s.padding
	if n.Is(List) {
		open, closing, padding = "[", "]", ""
	}
	if isEmpty(n) {
		return open + closing
	}
	spread = spread && !s.oneLine && (n.Is(Map) || s.spreadLists || !isFlat(n))
	members := s.memberTexts(n.Kind, nil, written(n), indent+s.unit, spread)
	if !spread {
		return open + padding + strings.Join(members, s.comma) + padding + closing
	}
	inner := "\n" + indent + s.unit
	return open + inner + strings.Join(members, ","+inner) + s.lastComma + "\n" + indent + closing
}

// memberTexts writes members for brackets. dots are the TOML keys that go before those of a map.
func (s *splicer) memberTexts(parent Kind, dots Route, members []Field, indent string, spread bool) (texts []string) {
	for _, member := range members {
		text := s.bracketed(member.Value, indent, spread && s.syntax == JSON)
		if parent == Map {
			text = s.dottedKey(dots.To(member.Key)) + s.assign + text
		}
		texts = append(texts, text)
	}
	return texts
}

func (s *splicer) scalar(n *Node, inBrackets bool) string {
	switch {
	case n.Is(Null):
		return "null"
	case !n.Is(String), s.isDate(n), s.syntax == YAML && !s.quoted && isPlainYAML(n.Text, inBrackets):
		return n.Text
	}
	return quote(n.Text)
}

func (s *splicer) isDate(n *Node) bool { return n.dateIn != JSON && n.dateIn == s.syntax }

func (s *splicer) key(key string) string {
	bareTOML := key != "" && !strings.ContainsFunc(key, func(r rune) bool { return !isLetter(r) && !isDigit(r) && r != '_' && r != '-' })
	if s.syntax == TOML && bareTOML || s.syntax == YAML && isPlainYAML(key, true) {
		return key
	}
	return quote(key)
}

func (s *splicer) dottedKey(keys Route) string {
	parts := make([]string, len(keys))
	for i, key := range keys {
		parts[i] = s.key(key)
	}
	return strings.Join(parts, ".")
}

// requoted writes text in the quotes of the string that it replaces, where those can hold it.
func (s *splicer) requoted(old span, text, otherwise string) string {
	switch byteAt(s.text, old.start) {
	case '"':
		return quote(text)
	case '\'':
		if !strings.Contains(text, "'") && !strings.ContainsFunc(text, needsEscape) {
			return "'" + text + "'"
		}
	}
	return otherwise
}

// quote uses only the escapes that JSON, TOML and YAML share.
func quote(text string) string {
	var out strings.Builder
	out.WriteByte('"')
	for _, r := range text {
		switch short := strings.IndexRune("\"\\\n\r\t", r); {
		case short >= 0:
			out.WriteString(`\` + `"\nrt`[short:short+1])
		case needsEscape(r):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String() + `"`
}

func needsEscape(r rune) bool {
	return unicode.IsControl(r) || strings.ContainsRune("\u2028\u2029\uFEFF\uFFFE\uFFFF", r)
}

func isLetter(r rune) bool { return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' }

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

// isPlainYAML reports whether text is a string without quotes to every YAML reader, those of YAML 1.1 too.
func isPlainYAML(text string, inBrackets bool) bool {
	switch strings.ToLower(text) {
	case "", "null", "true", "false", "yes", "no", "on", "off", "y", "n":
		return false
	}
	start := strings.TrimPrefix(strings.TrimPrefix(text, "-"), "-")
	likeWordOrPath := start != "" && (isLetter(rune(start[0])) || strings.IndexAny(start, "/$") == 0 || strings.HasPrefix(start, "./"))
	if !likeWordOrPath {
		return false
	}
	allowed := "_-./@=+$ "
	if !inBrackets {
		allowed += ":{}"
	}
	return !strings.HasSuffix(text, " ") && !strings.Contains(text+" ", ": ") &&
		!strings.ContainsFunc(text, func(r rune) bool { return !isLetter(r) && !isDigit(r) && !strings.ContainsRune(allowed, r) })
}
