package document

import "bytes"

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

// byteAt is the byte at offset, or zero outside the text.
func byteAt(text []byte, offset int) byte {
	if offset < 0 || offset >= len(text) {
		return 0
	}
	return text[offset]
}

// past gives the offset after the next occurrence of end, or the end of the text.
func past(text []byte, offset int, end string) int {
	if i := bytes.Index(text[offset:], []byte(end)); i >= 0 {
		return offset + i + len(end)
	}
	return len(text)
}

// lineEnd is where the line around offset ends, before its LF or CRLF.
func lineEnd(text []byte, offset int) int {
	i := bytes.IndexByte(text[offset:], '\n')
	switch {
	case i < 0:
		return len(text)
	case i > 0 && text[offset+i-1] == '\r':
		return offset + i - 1
	}
	return offset + i
}

// commentEnd is where a comment that starts at offset ends, and offset itself if none starts there.
func commentEnd(text []byte, offset int, syntax Syntax) int {
	first, second := byteAt(text, offset), byteAt(text, offset+1)
	switch {
	case syntax != JSON && first == '#', syntax == JSON && first == '/' && second == '/':
		return lineEnd(text, offset)
	case syntax == JSON && first == '/' && second == '*':
		return past(text, offset+2, "*/")
	}
	return offset
}

// skipTrivia passes white space and comments.
func skipTrivia(text []byte, offset int, syntax Syntax) int {
	for {
		for isSpace(byteAt(text, offset)) {
			offset++
		}
		end := commentEnd(text, offset, syntax)
		if end == offset {
			return offset
		}
		offset = end
	}
}

// skipSeparator passes white space, comments and one separator among them.
func skipSeparator(text []byte, offset int, separator byte, syntax Syntax) int {
	offset = skipTrivia(text, offset, syntax)
	if byteAt(text, offset) == separator {
		return skipTrivia(text, offset+1, syntax)
	}
	return offset
}

// quotedEnd is the offset after the double-quoted string that starts at offset.
func quotedEnd(text []byte, offset int) int {
	for offset++; offset < len(text); offset++ {
		switch text[offset] {
		case '\\':
			offset++
		case '"':
			return offset + 1
		}
	}
	return len(text)
}
