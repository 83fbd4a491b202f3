package secret

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Printable makes outside text safe for one line of a terminal. Characters
// that move the cursor, reorder text or cannot be seen become visible escapes;
// other scripts and emoji sequences stay as they are.
func Printable(text string) string {
	if all(text, func(c byte) bool { return ' ' <= c && c <= '~' }) {
		return text
	}
	var out strings.Builder
	previous := rune(0)
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		if r == blackFlag {
			size += flagTagsLength(text[i+size:])
		}
		next, _ := utf8.DecodeRuneInString(text[i+size:])
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, text[i])
			r = 0
		case !Invisible(r) || joins(previous, r, next):
			out.WriteString(text[i : i+size])
		default:
			out.WriteString(escape(r))
			r = 0
		}
		previous, i = r, i+size
	}
	return out.String()
}

const (
	blackFlag = 0x1F3F4
	nonJoiner = 0x200C
	joiner    = 0x200D
	textStyle = 0xFE0E
	emojiForm = 0xFE0F
	keycap    = 0x20E3
)

func escape(r rune) string {
	switch {
	case r == '\n':
		return `\n`
	case r == '\r':
		return `\r`
	case r == '\t':
		return `\t`
	case r < utf8.RuneSelf:
		return fmt.Sprintf(`\x%02x`, r)
	case r <= 0xFFFF:
		return fmt.Sprintf(`\u%04x`, r)
	}
	return fmt.Sprintf(`\U%08x`, r)
}

// joins reports whether an invisible character is doing its ordinary work:
// building an emoji, or shaping a script that needs joiners.
func joins(previous, r, next rune) bool {
	switch r {
	case textStyle, emojiForm:
		return pictograph(previous) || next == keycap && previous != 0 && previous < utf8.RuneSelf
	case joiner, nonJoiner:
		return r == joiner && (pictograph(previous) || previous == emojiForm) && pictograph(next) || shaped(previous) && shaped(next)
	}
	return false
}

func pictograph(r rune) bool {
	return r >= 0xA9 && unicode.In(r, unicode.So, unicode.Sk, unicode.Sm) || r == 0x203C || r == 0x2049 || r == 0x2139 || 0x1F300 <= r && r <= 0x1FAFF
}

// shaped covers the letters from Arabic to Sinhala.
func shaped(r rune) bool { return 0x620 <= r && r <= 0xDFF && !Invisible(r) }

// flagTagsLength measures the tags of the three flags that are spelled with
// them: England, Scotland and Wales. Any other tags are hidden text.
func flagTagsLength(text string) int {
	const tagBase, cancel = 0xE0000, "\U000E007F"
	for _, region := range [...]string{"gbeng", "gbsct", "gbwls"} {
		if tags := strings.Map(func(r rune) rune { return r + tagBase }, region) + cancel; strings.HasPrefix(text, tags) {
			return len(tags)
		}
	}
	return 0
}

// Invisible reports whether a character cannot be seen: it moves the cursor, reorders text or draws nothing.
func Invisible(r rune) bool {
	if r <= '~' {
		return r < ' '
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp,
		unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// PrintableJSON encodes a value and a newline. It spells out the characters that JSON allows raw and that a person
// cannot read, since JSON gets printed and reviewed too.
func PrintableJSON(value any, indent string) ([]byte, error) {
	var plain bytes.Buffer
	encoder := json.NewEncoder(&plain)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	printable := make([]byte, 0, plain.Len())
	for _, r := range plain.String() {
		if r <= '~' || (unicode.IsGraphic(r) && !Invisible(r)) {
			printable = utf8.AppendRune(printable, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			printable = fmt.Appendf(printable, `\u%04x`, unit)
		}
	}
	return printable, nil
}
