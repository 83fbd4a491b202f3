package secret

import (
	"strings"
	"unicode/utf8"
)

// fragments finds the pieces of known values in a log, as in "bad key 3f9a1c77e2…".
type fragments struct {
	// places says where in the values each run of gramLength bytes stands.
	places map[gram][]place
	// seen spares most bytes of a text the look-up.
	seen [1 << 12]bool
}

const (
	gramLength = 4
	// mostPlaces keeps the search linear where values repeat themselves. A match is found from any of its grams.
	mostPlaces = 8
)

type gram uint32

func gramAt(text []byte, i int) gram {
	return gram(text[i]) | gram(text[i+1])<<8 | gram(text[i+2])<<16 | gram(text[i+3])<<24
}

func (g gram) hash() gram { return g * 2654435761 >> 20 }

type place struct {
	value *knownValue
	at    int
}

type knownValue struct {
	thinned
	// public is where its secret part starts: past the "sk-ant-" of a key, or the user of an address.
	public int
	// isPlace is set for paths and addresses, which share their parts with ordinary messages.
	isPlace, isGenerated bool
}

func newFragments(values []string) *fragments {
	f := &fragments{places: map[gram][]place{}}
	for _, value := range values {
		v := newKnownValue(value)
		for i := 0; i+gramLength <= len(v.bytes) && (i == 0 || !v.isPlace); i++ {
			if g := gramAt(v.bytes, i); i == 0 || len(f.places[g]) < mostPlaces {
				f.places[g], f.seen[g.hash()] = append(f.places[g], place{v, i}), true
			}
		}
	}
	return f
}

func newKnownValue(value string) *knownValue {
	v := &knownValue{thinned: fold(value), isPlace: isPath(value) || strings.Contains(value, "://")}
	switch {
	case v.isPlace:
		v.public = len(value)
		for _, s := range secretSpans(value) {
			v.public = min(v.public, s.start)
		}
	case generated(value):
		v.isGenerated, v.public = true, prefixLength(value)
	default:
		v.public = schemeLength(value)
	}
	return v
}

// in returns the ranges of a text that give away a part of a value.
func (f *fragments) in(text string) []span {
	var found []span
	log := fold(text)
	for i := 0; i+gramLength <= len(log.bytes); i++ {
		g := gramAt(log.bytes, i)
		if !f.seen[g.hash()] {
			continue
		}
		reached := i
		for _, p := range f.places[g] {
			inLog, inValue := p.match(log.bytes, i)
			if s := log.source(inLog); p.value.isToldBy(inValue, text, s) {
				found, reached = append(found, s), max(reached, inLog.end-gramLength)
			}
		}
		i = reached
	}
	return found
}

// match extends a common gram both ways.
func (p place) match(log []byte, i int) (inLog, inValue span) {
	value, before, after := p.value.bytes, 0, gramLength
	for before < min(i, p.at) && log[i-before-1] == value[p.at-before-1] {
		before++
	}
	for after < min(len(log)-i, len(value)-p.at) && log[i+after] == value[p.at+after] {
		after++
	}
	return span{i - before, i + after}, span{p.at - before, p.at + after}
}

// isToldBy judges a piece of the value, which stands at s in a text. Ordinary messages share words with values by chance.
func (v *knownValue) isToldBy(piece span, text string, s span) bool {
	const telling, certain = 8, 16
	own := v.source(piece)
	if own.end <= v.public {
		return false
	}
	written := v.text[max(own.start, v.public):own.end]
	isHead, isTail := piece.start == 0, piece.end == len(v.bytes)
	opens, closes := !isAlnum(at(text, s.start-1)), !isAlnum(at(text, s.end))
	switch {
	case v.isPlace, len(written) >= certain:
		return true
	case isHead && opens && cutEnd(text, s.end) > 0, isTail && closes && anyOf(text[:s.start], strings.HasSuffix, cutMarks...):
		return true
	case v.isGenerated:
		return len(written) >= shortestHidden
	case isHead && isTail && !all(written, isLetter), len(written) >= shortestHidden && changesOfClass(written) >= 2:
		return true
	case len(written) < telling:
		return false
	case count(written, func(c byte) bool { return isDigit(c) || c >= utf8.RuneSelf }) > 0:
		return true
	}
	isOneWord := all(written, isLetter) && !isLetter(at(v.text, own.start-1)) && !isLetter(at(v.text, own.end))
	return opens && closes && (isHead && isTail || isHead && !isOneWord || isTail && !all(written, isLetter))
}

// cutMarks are how programs show that they left something out.
var cutMarks = []string{"...", "…", "[...]", "***"}

// cutEnd gives the end of the mark of a cut at i, past what the cut has left of an escape, or 0.
func cutEnd(text string, i int) int {
	const longestEscape = 24
	isInEscape := at(text, i) >= utf8.RuneSelf || oneOf(at(text, i), `\%&`)
	for end := i; end == i || isInEscape && end < min(len(text), i+longestEscape) && !isSpace(text[end]); end++ {
		for _, mark := range cutMarks {
			if strings.HasPrefix(text[end:], mark) {
				return end + len(mark)
			}
		}
	}
	return 0
}
