package tooldef

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/mcpvet/mcpvet/internal/base/secret"
)

const (
	zeroWidthNonJoiner = 0x200C
	zeroWidthJoiner    = 0x200D
	keycap             = 0x20E3
	emojiSelector      = 0xFE0F
	blackFlag          = 0x1F3F4
	firstTag           = 0xE0000
	cancelTag          = 0xE007F
)

// Hidden finds characters that a model reads and a person does not see. Emoji sequences,
// and the joiners that scripts such as Persian and Hindi need, pass.
func Hidden(listing Listing) []Problem {
	var problems []Problem
	for _, text := range listing.Texts() {
		found := hiddenRunes([]rune(text.Value))
		if len(found) == 0 {
			continue
		}
		what := fmt.Sprintf("holds the invisible character U+%04X", found[0])
		if len(found) > 1 {
			what += fmt.Sprintf(" and %d more", len(found)-1)
		}
		problems = append(problems, Problem{Tool: text.Tool, Place: text.Place, What: what, Quote: spelledInTags(found)})
	}
	return problems
}

func hiddenRunes(text []rune) []rune {
	var found []rune
	for i := 0; i < len(text); i++ {
		if text[i] == blackFlag {
			i += regionTags(text[i+1:])
			continue
		}
		if !hiddenRune(text[i]) {
			continue
		}
		var before, after rune
		if i > 0 {
			before = text[i-1]
		}
		if i+1 < len(text) {
			after = text[i+1]
		}
		if !shapes(before, text[i], after) {
			found = append(found, text[i])
		}
	}
	return found
}

// hiddenRune leaves out line breaks, tabs, and the marks that Arabic draws around a number.
func hiddenRune(r rune) bool {
	return secret.Invisible(r) && !strings.ContainsRune("\n\r\t\u2028\u2029", r) &&
		!unicode.Is(unicode.Prepended_Concatenation_Mark, r)
}

// shapes reports whether an invisible character changes how its neighbours are drawn.
func shapes(before, r, after rune) bool {
	switch {
	case r == zeroWidthJoiner && (pictograph(before) || before == emojiSelector) && pictograph(after):
		return true
	case r == zeroWidthJoiner || r == zeroWidthNonJoiner:
		return joiningScript(before) && joiningScript(after)
	case r == emojiSelector || r == emojiSelector-1:
		return pictograph(before) || after == keycap
	}
	return unicode.Is(unicode.Variation_Selector, r) && unicode.Is(unicode.Han, before)
}

func pictograph(r rune) bool {
	return r > unicode.MaxASCII && (unicode.In(r, unicode.S, unicode.P) || r == 'ℹ' || r >= 0x1F000 && r <= 0x1FAFF)
}

func joiningScript(r rune) bool {
	return unicode.In(r, unicode.Arabic, unicode.Syriac, unicode.Devanagari, unicode.Bengali, unicode.Gurmukhi,
		unicode.Gujarati, unicode.Oriya, unicode.Tamil, unicode.Telugu, unicode.Kannada, unicode.Malayalam, unicode.Sinhala)
}

// regionTags is the length of the tags that turn a black flag into the flag of a region, such as Wales.
func regionTags(rest []rune) int {
	const longestCode = 6
	for i, r := range rest[:min(len(rest), longestCode+1)] {
		if r == cancelTag && i > 2 {
			return i + 1
		}
		if plain := r - firstTag; (plain < 'a' || plain > 'z') && (plain < '0' || plain > '9') {
			break
		}
	}
	return 0
}

// spelledInTags reads out tag characters, each of which mirrors an ASCII one.
func spelledInTags(runes []rune) string {
	var spelled strings.Builder
	for _, r := range runes {
		if r >= firstTag+' ' && r < cancelTag {
			spelled.WriteRune(r - firstTag)
		}
	}
	return spelled.String()
}
