// Package secret recognises credentials and hides them. It is the one masker:
// outside text passes through it before any output format sees that text.
//
// Recognition is of two kinds. [Find] knows a secret by its shape, wherever it
// stands; [Inline] and its kin know one by the name it is given. References
// such as ${TOKEN} and placeholders such as <TOKEN> are neither, and stay
// visible. Scanning is by hand, with no regular expression and no I/O, because
// it runs over every string of every entry.
package secret

import (
	"slices"
	"strings"
)

// Hidden stands in for a secret, whatever its length.
const Hidden = "****"

// span is a half-open range of bytes in a text.
type span struct{ start, end int }

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isLetter(c byte) bool { return isUpper(c) || isLower(c) }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isWord(c byte) bool   { return isAlnum(c) || c == '_' }
func isSlug(c byte) bool   { return isWord(c) || c == '-' }
func isDotted(c byte) bool { return isSlug(c) || c == '.' }
func isBase64(c byte) bool { return isSlug(c) || c == '+' || c == '/' || c == '=' }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
func isSpace(c byte) bool  { return isBlank(c) || c == '\n' || c == '\r' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' }
func isHex(c byte) bool {
	return isDigit(c) || 'a' <= c && c <= 'f' || 'A' <= c && c <= 'F'
}

// at is text[i], or 0 outside the text.
func at(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

// skip returns the first index from i whose byte is not in the class.
func skip(text string, i int, class func(byte) bool) int {
	for i < len(text) && class(text[i]) {
		i++
	}
	return i
}

// skipBack returns the start of the run of the class that ends at i.
func skipBack(text string, i int, class func(byte) bool) int {
	for i > 0 && class(text[i-1]) {
		i--
	}
	return i
}

func all(text string, class func(byte) bool) bool { return skip(text, 0, class) == len(text) }

func count(text string, class func(byte) bool) int {
	n := 0
	for i := range len(text) {
		if class(text[i]) {
			n++
		}
	}
	return n
}

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

func among(word string, words ...string) bool { return slices.Contains(words, word) }

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

// anyOf reports whether text passes a test, such as strings.HasPrefix, with one of the parts.
func anyOf(text string, test func(text, part string) bool, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return test(text, part) })
}

// wordsOf gives the lower-case words of a snake, kebab or camel name.
func wordsOf(name string) (words []string) {
	for i := 0; i < len(name); {
		if !isAlnum(name[i]) {
			i++
			continue
		}
		end := skip(name, i, isDigit)
		if end == i {
			end = skip(name, i, isUpper)
			if end-i > 1 && isLower(at(name, end)) {
				end-- // the last capital of APIKey opens the next word
			} else {
				end = skip(name, end, isLower)
			}
		}
		words = append(words, strings.ToLower(name[i:end]))
		i = end
	}
	return words
}

// wordy reports whether text reads as short words and numbers joined by
// punctuation, as package names and slugs do and generated secrets do not.
func wordy(text string) bool {
	for i := 0; i < len(text); i++ {
		end := skip(text, i, isAlnum)
		if end-i > 15 || changesOfClass(text[i:end]) > 2 {
			return false
		}
		i = end
	}
	return true
}

// changesOfClass counts the steps between letters and digits, and from small
// letters to capitals.
func changesOfClass(text string) int {
	n := 0
	for i := 1; i < len(text); i++ {
		a, b := text[i-1], text[i]
		if isDigit(a) && isLetter(b) || isLetter(a) && isDigit(b) || isLower(a) && isUpper(b) {
			n++
		}
	}
	return n
}

// opaque reports whether text looks generated rather than written.
func opaque(text string) bool {
	if len(text) < 16 || wordy(text) {
		return false
	}
	return count(text, isDigit) > 0 || changesOfClass(text)*5 > len(text)
}
