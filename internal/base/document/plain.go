package document

import (
	"bytes"
	"slices"
)

// PlainUTF8 stores the text as UTF-8 without a byte order mark. Like DropTrailingCommas it changes no value and acts
// on the whole file; near only tells Routes which part the edit is made for.
func PlainUTF8(near Route) Edit { return Edit{verb: recoding, route: near} }

// DropTrailingCommas removes each comma before a closing bracket in JSON.
func DropTrailingCommas(near Route) Edit { return Edit{verb: trimming, route: near} }

// DropComments removes every comment in JSON, and each line that held nothing else.
func DropComments(near Route) Edit { return Edit{verb: uncommenting, route: near} }

// makePlain makes the edits that change no value, and gives the others.
func makePlain(text []byte, enc encoding, syntax Syntax, edits []Edit) ([]byte, encoding, []Edit, error) {
	var others []Edit
	for _, edit := range edits {
		switch {
		case edit.verb == recoding:
			enc = plainUTF8
		case edit.verb == redacting:
			var err error
			text, err = redact(text, syntax, edit.find)
			if err != nil {
				return nil, enc, nil, err
			}
		case edit.verb != trimming && edit.verb != uncommenting:
			others = append(others, edit)
		case syntax == JSON:
			// Taking the comma out of [,] would make a broken file look sound.
			if _, err := parseText(text, syntax, selection{}, false); err != nil {
				return nil, enc, nil, err
			}
			if edit.verb == trimming {
				text = withoutTrailingCommas(text)
			} else {
				text = withoutComments(text)
			}
		}
	}
	return text, enc, others, nil
}

func withoutTrailingCommas(text []byte) []byte {
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); {
		end := max(i+1, commentEnd(text, i, JSON))
		if text[i] == '"' {
			end = quotedEnd(text, i)
		}
		if text[i] != ',' || !slices.Contains([]byte("}]"), byteAt(text, skipTrivia(text, end, JSON))) {
			out = append(out, text[i:end]...)
		}
		i = end
	}
	return out
}

func withoutComments(text []byte) []byte {
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); {
		end := commentEnd(text, i, JSON)
		if end <= i {
			end = i + 1
			if text[i] == '"' {
				end = quotedEnd(text, i)
			}
			out, i = append(out, text[i:end]...), end
			continue
		}
		rest := bytes.TrimLeft(text[end:], " \t")
		if len(rest) == 0 || rest[0] == '\r' || rest[0] == '\n' {
			out = bytes.TrimRight(out, " \t")
			if len(out) == 0 || out[len(out)-1] == '\n' {
				rest = bytes.TrimPrefix(bytes.TrimPrefix(rest, []byte("\r")), []byte("\n"))
			}
		}
		i = len(text) - len(rest)
	}
	return out
}
