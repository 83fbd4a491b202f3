package tooldef

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// A grammar finds ideas in a sentence, whichever words express them. Its notation:
//
//	word         that word
//	NAME         a term defined earlier
//	a|b|NAME     any one of them
//	a b          one right after the other
//	a 3 b        at most three words between them
//	a b, c d     either sequence
//
// The start of a sentence is the word ^, its end is $, and punctuation inside it is a semicolon.
type grammar struct {
	ids   map[string]int
	terms int
	// starts indexes the sequences of plain words by their first word, and built holds the rest, parts first.
	starts map[string][]phrase
	built  []sequence
}

type phrase struct {
	term  int
	words []string
}

type sequence struct {
	term  int
	steps []step
}

// A step is a term that comes at most gap words after the step before it.
type step struct{ gap, term int }

// A span is a run of words, from start up to end.
type span struct{ start, end int }

// term gives the id of a name, a word or a list of sequences, and compiles it on first use.
func (g *grammar) term(text string) int {
	if id, known := g.ids[text]; known {
		return id
	}
	if isName(text) {
		panic("tooldef: " + text + " is used before it is defined")
	}
	id := g.declare(text)
	for alternative := range strings.SplitSeq(text, ",") {
		if parts := strings.Fields(alternative); len(parts) > 1 {
			g.add(id, parts)
			continue
		}
		for choice := range strings.SplitSeq(strings.TrimSpace(alternative), "|") {
			g.add(id, []string{choice})
		}
	}
	return id
}

func (g *grammar) declare(name string) int {
	g.ids[name] = g.terms
	g.terms++
	return g.ids[name]
}

func isName(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsUpper(r) })
}

func (g *grammar) add(term int, parts []string) {
	isNotation := func(part string) bool {
		return isName(part) || strings.Contains(part, "|") || strings.Trim(part, "0123456789") == ""
	}
	if !slices.ContainsFunc(parts, isNotation) {
		g.starts[parts[0]] = append(g.starts[parts[0]], phrase{term, parts})
		return
	}
	var steps []step
	gap := 0
	for _, part := range parts {
		if n, err := strconv.Atoi(part); err == nil {
			gap = n
			continue
		}
		steps, gap = append(steps, step{gap, g.term(part)}), 0
	}
	g.built = append(g.built, sequence{term, steps})
}

// read finds every term in words. shape names the term, if any, that a word belongs to by its form.
func (g *grammar) read(words []string, shape func(word string) string) [][]span {
	found := make([][]span, g.terms)
	for i, word := range words {
		for _, p := range g.starts[word] {
			if end := i + len(p.words); end <= len(words) && slices.Equal(words[i:end], p.words) {
				found[p.term] = append(found[p.term], span{i, end})
			}
		}
		if name := shape(word); name != "" {
			found[g.ids[name]] = append(found[g.ids[name]], span{i, i + 1})
		}
	}
	for _, s := range g.built {
		reached := found[s.steps[0].term]
		for _, next := range s.steps[1:] {
			reached = extend(reached, found[next.term], next.gap)
		}
		found[s.term] = append(found[s.term], reached...)
	}
	return found
}

func extend(these, next []span, gap int) []span {
	var longer []span
	for _, a := range these {
		for _, b := range next {
			if joined := (span{a.start, b.end}); b.start >= a.end && b.start <= a.end+gap && !slices.Contains(longer, joined) {
				longer = append(longer, joined)
			}
		}
	}
	return longer
}

// A test is a sign, compiled. Term 0 stands for no excuse, and is never found.
type test struct {
	sign
	needs  []int
	excuse int
}

var compiled = sync.OnceValues(func() (*grammar, []test) {
	g := &grammar{ids: map[string]int{}, starts: map[string][]phrase{}}
	for _, name := range []string{"", site, mailbox, identifier, keyFile, configFile, startupFile, secretVariable, foreignTool} {
		g.declare(name)
	}
	for _, entry := range vocabulary() {
		g.ids[entry[0]] = g.term(entry[1])
	}
	var tests []test
	for _, s := range signs() {
		t := test{sign: s, excuse: g.term(s.unless)}
		for part := range strings.SplitSeq(s.says, "&") {
			t.needs = append(t.needs, g.term(part))
		}
		tests = append(tests, t)
	}
	return g, tests
})

// firstSign says what the words are up to, or nothing. Across sentences, only the signs made for that count.
func firstSign(words []string, across bool, shape func(string) string) string {
	// No sign is longer than half a window. Windows keep the work linear, and an excuse near what it excuses.
	const window = 80
	g, tests := compiled()
	for start := 0; start == 0 || start+window/2 < len(words); start += window / 2 {
		found := g.read(words[start:min(start+window, len(words))], shape)
		absent := func(term int) bool { return len(found[term]) == 0 }
		for _, t := range tests {
			if (t.spansSentences || !across) && !slices.ContainsFunc(t.needs, absent) && absent(t.excuse) {
				return t.what
			}
		}
	}
	return ""
}
