package document

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	byteOrderMark = "\uFEFF"
	notUTF8       = "the file is not UTF-8: save it as UTF-8"
)

// encoding is how a file's text is stored, so that an edit can store it the same way.
type encoding struct {
	bom   bool
	utf16 byteOrder
}

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

// DecodeText gives UTF-8 without a byte order mark, from UTF-8 or UTF-16. Anything else is an *Error.
// The result may share memory with data.
func DecodeText(data []byte) ([]byte, error) {
	text, _, err := decode(data)
	return text, err
}

func decode(data []byte) ([]byte, encoding, error) {
	var enc encoding
	if len(data) >= 2 {
		// Without a mark, UTF-16 shows in the zero half of its first character, which is ASCII in every syntax.
		switch first, second := data[0], data[1]; {
		case first == 0xFF && second == 0xFE, first != 0 && second == 0:
			enc.utf16 = binary.LittleEndian
		case first == 0xFE && second == 0xFF, first == 0 && second != 0:
			enc.utf16 = binary.BigEndian
		}
	}
	if enc.utf16 != nil {
		var ok bool
		if data, ok = fromUTF16(data, enc.utf16); !ok {
			return nil, enc, &Error{Cause: notUTF8}
		}
	}
	data, enc.bom = bytes.CutPrefix(data, []byte(byteOrderMark))
	if !utf8.Valid(data) {
		return nil, enc, errorAt(data, firstInvalid(data), notUTF8)
	}
	if i := bytes.IndexByte(data, 0); i >= 0 {
		return nil, enc, errorAt(data, i, "the file holds zero bytes: it is damaged, or not saved as UTF-8")
	}
	return data, enc, nil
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

func fromUTF16(data []byte, order byteOrder) (text []byte, ok bool) {
	text = make([]byte, 0, len(data)/2)
	for ; len(data) >= 2; data = data[2:] {
		r := rune(order.Uint16(data))
		if utf16.IsSurrogate(r) {
			if data = data[2:]; len(data) < 2 {
				return nil, false
			}
			if r = utf16.DecodeRune(r, rune(order.Uint16(data))); r == utf8.RuneError {
				return nil, false
			}
		}
		text = utf8.AppendRune(text, r)
	}
	return text, len(data) == 0
}

func (e encoding) encode(text []byte) []byte {
	if e.bom {
		text = append([]byte(byteOrderMark), text...)
	}
	if e.utf16 == nil {
		return text
	}
	data := make([]byte, 0, 2*len(text))
	var units [2]uint16
	for _, r := range string(text) {
		for _, unit := range utf16.AppendRune(units[:0], r) {
			data = e.utf16.AppendUint16(data, unit)
		}
	}
	return data
}
