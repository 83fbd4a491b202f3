package change

import (
	"strings"
	"unicode"

	"github.com/mcpvet/mcpvet/internal/base/secret"
)

// comment shows prose, but not a setting that was commented out or what follows a word such as "password".
func (m *masker) comment(line string) string {
	body := strings.TrimLeft(line, "#/* \t")
	marker := line[:len(line)-len(body)]
	words := strings.Fields(body)
	if len(words) > 0 && m.besideSecret || len(words) == 1 && m.inCode {
		return marker + secret.Hidden
	}
	cut := strings.IndexAny(body, ":=\"`[{")
	if strings.HasPrefix(body, "-") || strings.HasPrefix(body, "'") {
		cut = 0
	}
	offset := 0
	for _, word := range words {
		start := offset + strings.Index(body[offset:], word)
		offset = start + len(word)
		if cut >= 0 && offset > cut {
			break
		}
		if isOpaque(word) {
			cut = start
		} else if name := strings.TrimFunc(word, unicode.IsPunct); word[0] == '-' || secret.SensitiveName(name) || strings.EqualFold(name, "key") {
			cut = offset
		}
	}
	m.inCode = cut >= 0
	if !m.inCode || cut == len(body) {
		return m.known.Mask(line)
	}
	return strings.TrimSpace(m.known.Mask(marker+body[:cut])) + " " + secret.Hidden
}

// isOpaque reports whether a word of a comment mixes letters and digits, as passwords do and prose does not.
func isOpaque(word string) bool {
	return len(word) >= 6 && strings.ContainsFunc(word, unicode.IsDigit) && strings.ContainsFunc(word, unicode.IsLetter)
}
