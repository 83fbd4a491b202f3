package document

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const notUTF8 = "the file is not UTF-8: save it as UTF-8"

// encoding is how a file's text is stored, so that an edit can store it the same way. Its value is the byte order mark.
type encoding string

const (
	plainUTF8   encoding = ""
	markedUTF8  encoding = "\xEF\xBB\xBF"
	utf16Little encoding = "\xFF\xFE"
	utf16Big    encoding = "\xFE\xFF"
)

// ReadText gives a text file as UTF-8 without a byte order mark. Its errors are those of ReadFile and DecodeText.
func ReadText(path string) (string, error) {
	data, err := ReadFile(path)
	if err != nil {
		return "", err
	}
	text, err := DecodeText(data)
	return string(text), err
}

// DecodeText gives UTF-8 without a byte order mark, from UTF-8 or from UTF-16 with its mark. Anything else is an *Error.
// The result may share memory with data.
func DecodeText(data []byte) (text []byte, err error) {
	text = data
	// Without a mark the decoder would only copy, and some configs have tens of megabytes.
	if enc := encodingOf(data); enc != plainUTF8 {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
		// The decoder replaces what is broken in UTF-16, which an edit would then write back.
		if err != nil || !bytes.Equal(enc.encode(text), data) {
			return nil, &Error{Cause: notUTF8}
		}
	}
	if !utf8.Valid(text) {
		return nil, errorAt(text, firstInvalid(text), notUTF8)
	}
	if i := bytes.IndexByte(text, 0); i >= 0 {
		return nil, errorAt(text, i, "the file holds zero bytes: if it is not damaged, save it as UTF-8")
	}
	return text, nil
}

func firstInvalid(data []byte) int {
	for i := 0; ; {
		r, size := utf8.DecodeRune(data[i:])
		if r == utf8.RuneError && size <= 1 {
			return i
		}
		i += size
	}
}

func encodingOf(data []byte) encoding {
	for _, enc := range []encoding{markedUTF8, utf16Little, utf16Big} {
		if bytes.HasPrefix(data, []byte(enc)) {
			return enc
		}
	}
	return plainUTF8
}

func (e encoding) isUTF16() bool { return e == utf16Little || e == utf16Big }

func (e encoding) encode(text []byte) []byte {
	if e.isUTF16() {
		order := unicode.BigEndian
		if e == utf16Little {
			order = unicode.LittleEndian
		}
		text, _ = unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().Bytes(text) // UTF-16 holds every character
	}
	return append([]byte(e), text...)
}
