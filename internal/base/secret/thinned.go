package secret

// thinned is a text without the bytes that a terminal or a logger may have put into a value.
type thinned struct {
	text  string
	bytes []byte
	// offsets says where each of the bytes stands in the text.
	offsets []int
}

// unwrap leaves out white space, colours and the sides of boxes.
func unwrap(text string) thinned { return thin(text, func(c byte) byte { return c }) }

// fold also leaves out quotes and what stands for a space, and gives small letters for capitals.
func fold(text string) thinned {
	return thin(text, func(c byte) byte {
		switch {
		case isQuote(c) || c == '\\' || c == '+':
			return 0
		case isUpper(c):
			return c | 0x20
		}
		return c
	})
}

// thin passes each byte that is no layout through keep, which gives 0 to leave it out.
func thin(text string, keep func(byte) byte) thinned {
	t := thinned{text, make([]byte, 0, len(text)), make([]int, 0, len(text))}
	for i := 0; i < len(text); i++ {
		switch c := keep(text[i]); {
		case c == '\x1b' && at(text, i+1) == '[':
			i = skip(text, i+2, func(c byte) bool { return isDigit(c) || c == ';' })
		case c == 0xE2 && (at(text, i+1) == 0x94 || at(text, i+1) == 0x95):
			i += 2 // a character that draws boxes
		case c > ' ' && c != '|':
			t.bytes, t.offsets = append(t.bytes, c), append(t.offsets, i)
		}
	}
	return t
}

// source is where a range of the bytes stands in the text.
func (t thinned) source(s span) span { return span{t.offsets[s.start], t.offsets[s.end-1] + 1} }
