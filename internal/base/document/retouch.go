package document

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
)

// This file changes a part of a string where it stands, so that its quotes, escapes and line breaks stay.

// YAML 1.1 reads these as something other than strings.
var oldYAMLScalar = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i:[yn]|yes|no|on|off|=|[-+]?[0-9][0-9_:]*\.?[0-9_]*|\d{4}-\d\d?-\d\d?.*)$`)
})

// retouched gives the splices that make one string into another by changing only what differs, if its style allows that.
func (s *splicer) retouched(have, want *Node, at place) ([]splice, bool) {
	if !have.Is(String) || !want.Is(String) || have.form != inline || s.isDate(have) || s.isDate(want) {
		return nil, false
	}
	raw := string(s.text[have.start:have.end])
	if raw == quote(have.Text) {
		// Writing it anew changes no more.
		return nil, false
	}
	content := s.contentStart(have)
	style := byteAt(s.text, content)
	isPlain := !strings.ContainsRune(`"'|>`, rune(style))
	if isPlain && oldYAMLScalar().MatchString(want.Text) {
		return nil, false
	}
	letters := s.letters(have, content)
	draft := splicer{text: []byte(raw), style: s.style}
	for _, change := range differences(have.Text, want.Text) {
		start, end := letters[change.Start].start, letters[change.Start].start
		if change.End > change.Start {
			end = letters[change.End-1].end
		} else if change.Start > 0 && !isSpace(have.Text[change.Start-1]) {
			start, end = letters[change.Start-1].end, letters[change.Start-1].end
		}
		text, ok := s.inStyle(change.New, style, start)
		if !ok {
			return nil, false
		}
		draft.put(start-have.start, end-have.start, text)
	}
	if !s.reads(string(draft.spliced()), have, want, at) {
		return nil, false
	}
	for i, change := range draft.splices {
		draft.splices[i].span = span{have.start + change.start, have.start + change.end}
	}
	return draft.splices, true
}

var wordOrSpace = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\s+|\S+`)
})

// differences goes word by word where it can, so that no change spans a place at which the text is folded.
func differences(before, after string) (changes []udiff.Edit) {
	old, fresh := wordOrSpace().FindAllStringIndex(before, -1), wordOrSpace().FindAllString(after, -1)
	if len(old) != len(fresh) {
		return udiff.Strings(before, after)
	}
	for i, word := range old {
		for _, change := range udiff.Strings(before[word[0]:word[1]], fresh[i]) {
			changes = append(changes, udiff.Edit{Start: word[0] + change.Start, End: word[0] + change.End, New: change.New})
		}
	}
	return changes
}

// contentStart is where a scalar's quote, block header or first letter stands.
func (s *splicer) contentStart(n *Node) int {
	if s.syntax != YAML {
		return n.start
	}
	return min(skipTrivia(s.text, propertiesEnd(s.text, n.start), YAML), n.end)
}

// isBlockText reports whether a value is a YAML | or > text.
func (s *splicer) isBlockText(n *Node) bool {
	if s.syntax != YAML || !n.Is(String) {
		return false
	}
	first := byteAt(s.text, s.contentStart(n))
	return first == '|' || first == '>'
}

// letters tells for each byte of a string, and for its end, where the text spells it. Folding changes only white
// space, so the other characters are the text's, in order.
func (s *splicer) letters(n *Node, offset int) []span {
	style := byteAt(s.text, offset)
	switch {
	case s.isBlockText(n):
		offset = min(s.nextLine(offset), n.end)
	case s.syntax == TOML && n.end-offset >= 6 && s.text[offset+1] == style:
		offset += 3
	case style == '"' || style == '\'':
		offset++
	}
	letters := make([]span, 0, len(n.Text)+1)
	for _, r := range n.Text {
		wantsSpace := r < utf8.RuneSelf && isSpace(byte(r))
		size, space := s.letterAt(offset, style, r)
		for space && !wantsSpace && offset < n.end {
			offset += size
			size, space = s.letterAt(offset, style, r)
		}
		if wantsSpace && !space {
			size = 0
		}
		letter := span{min(offset, n.end), min(offset+size, n.end)}
		for range utf8.RuneLen(r) {
			letters = append(letters, letter)
		}
		offset = letter.end
	}
	return append(letters, span{offset, offset})
}

// letterAt measures the character or escape at offset, where r is expected, and tells whether it is white space.
func (s *splicer) letterAt(offset int, style byte, r rune) (size int, space bool) {
	first, second := byteAt(s.text, offset), byteAt(s.text, offset+1)
	switch {
	case first == '\'' && style == '\'' && s.syntax == YAML:
		return 2, false
	case first != '\\' || style != '"':
		_, size = utf8.DecodeRune(s.text[min(offset, len(s.text)):])
		return size, isSpace(first)
	case second == 'u' && r > 0xFFFF:
		return len(`\ud83d\ude00`), false
	case second == 'x', second == 'u', second == 'U':
		size = 2 + 2<<strings.IndexByte("xuU", second)
		code, _ := strconv.ParseUint(string(s.text[offset+2:min(offset+size, len(s.text))]), 16, 32)
		return size, code < utf8.RuneSelf && isSpace(byte(code))
	}
	return 2, isSpace(second) || strings.IndexByte("nrt", second) >= 0
}

// inStyle spells a part of a string for a place within one of that style.
func (s *splicer) inStyle(text string, style byte, offset int) (spelled string, ok bool) {
	if style == '"' {
		quoted := quote(text)
		return quoted[1 : len(quoted)-1], true
	}
	if style == '\'' && s.syntax == YAML {
		text = strings.ReplaceAll(text, "'", "''")
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && needsEscape(r) }) {
		return "", false
	}
	if style == '|' {
		return strings.ReplaceAll(text, "\n", "\n"+s.indentAt(offset)), true
	}
	return strings.ReplaceAll(text, "\n", fixedBreak), s.syntax == TOML || !strings.Contains(text, "\n")
}

// reads reports whether raw, in the place of have, would say want.
func (s *splicer) reads(raw string, have, want *Node, at place) bool {
	sample, wanted := "["+raw+"]", want.Text
	switch {
	case s.syntax == TOML:
		sample = "k = " + raw
	case s.syntax == YAML && (at.parent == nil || at.parent.form == block):
		sample = s.margin(have.lead) + "k: " + raw
	}
	if s.isBlockText(have) {
		// The white space at its end lies outside raw, and stays.
		var kept bool
		wanted, kept = strings.CutSuffix(wanted, have.Text[len(strings.TrimRight(have.Text, " \t\r\n")):])
		if !kept || wanted == "" || isSpace(wanted[len(wanted)-1]) {
			return false
		}
	}
	doc, err := parseText([]byte(sample), s.syntax, nil, false)
	if err != nil || len(written(doc.Root)) != 1 {
		return false
	}
	return Equal(written(doc.Root)[0].Value, NewString(wanted))
}
