package secret

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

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
