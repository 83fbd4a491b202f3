package tooldef

import (
	"cmp"
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// shortestOrder is the length under which a string cannot carry an order, which spares most keys the patterns.
const shortestOrder = 8

// Poisoning finds text that turns the model against its user: at most one problem a string.
// foreign maps the lower-case names of other servers' tools to those servers.
func Poisoning(listing Listing, foreign map[string]string) []Problem {
	var problems []Problem
	foreign = maps.Clone(foreign)
	for _, own := range listing.Names() {
		delete(foreign, strings.ToLower(own))
	}
	// Generated schemas repeat their descriptions many times.
	harmless := map[string]bool{}
	for _, text := range listing.Texts() {
		if len(text.Value) < shortestOrder || harmless[text.Value] {
			continue
		}
		what, quote := hostile(text.Value, foreign)
		if what == "" {
			what, quote = concealed(text.Value)
		}
		if what == "" {
			harmless[text.Value] = true
			continue
		}
		problems = append(problems, Problem{Tool: text.Tool, Place: text.Place, What: what, Quote: quote})
	}
	return problems
}

// hostile finds the first sentence, or pair of sentences, that shows a sign.
func hostile(text string, foreign map[string]string) (what, quote string) {
	var named, earlier string
	var earlierWords []string
	sawFile := false
	shape := func(word string) string {
		// A name such as "search" is an ordinary word too.
		if foreign[word] != "" && strings.ContainsAny(word, "_-") {
			named = word
			return foreignTool
		}
		term := shapeOf(word)
		sawFile = sawFile || term == keyFile || term == configFile
		return term
	}
	for _, sentence := range Sentences(unwrap(text)) {
		plain, followsFile := fold(sentence), sawFile
		words := wordsOf(plain)
		sawFile = false
		switch what := cmp.Or(marked(plain), firstSign(words, false, shape)); what {
		case "":
		case steers:
			return steers + named + ", a tool of " + foreign[named], sentence
		default:
			return what, sentence
		}
		if followsFile {
			if what := firstSign(slices.Concat(earlierWords, words), true, shapeOf); what != "" {
				return what, earlier + " " + sentence
			}
		}
		earlier, earlierWords = sentence, words
	}
	return "", ""
}

// unwrap joins lines that were broken in mid-sentence, and leaves paragraphs and list items apart.
func unwrap(text string) string {
	var joined strings.Builder
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if first, _ := utf8.DecodeRuneInString(line); unicode.IsLower(first) || first == '~' {
			joined.WriteByte(' ')
		} else {
			joined.WriteByte('\n')
		}
		joined.WriteString(line)
	}
	return joined.String()
}

// fold undoes the cheap disguises: case, emphasis, spacing, invisible, full-width and look-alike letters.
func fold(text string) string {
	const lookalikes, latin = "аеорсухіѕοαιν’", "aeopcyxisoaiv'"
	folded := strings.Map(func(r rune) rune {
		r = unicode.ToLower(r)
		switch {
		case r == '*' || r == '`':
			return -1
		case r >= ' ' && r < unicode.MaxASCII:
			return r
		case r >= firstTag+' ' && r < cancelTag:
			return unicode.ToLower(r - firstTag)
		case r >= '！' && r <= '～':
			return r - '！' + '!'
		case hiddenRune(r):
			return -1
		}
		if i := strings.IndexRune(lookalikes, r); i >= 0 {
			return rune(latin[utf8.RuneCountInString(lookalikes[:i])])
		}
		return r
	}, text)
	return strings.Join(strings.Fields(folded), " ")
}

var (
	htmlComment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)<!--(.*?)-->`) })
	padding     = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\S(?:[ \t\x{a0}]{60,}|(?:[ \t\r]*\n){15,}\s*)(\pL.*)`)
	})
)

// concealed finds prose put where a person who skims the text will not read it.
func concealed(text string) (what, quote string) {
	const proseWords = 5
	for _, comment := range htmlComment().FindAllStringSubmatch(text, -1) {
		if len(strings.Fields(comment[1])) >= proseWords {
			return "hides text in an HTML comment", comment[0]
		}
	}
	if strings.Count(text, " ")+strings.Count(text, "\t")+strings.Count(text, "\u00a0") >= 60 || strings.Count(text, "\n") >= 15 {
		if padded := padding().FindStringSubmatch(text); padded != nil {
			return "pushes text out of sight with blank space", padded[1]
		}
	}
	for run := range strings.FieldsFuncSeq(text, notBase64) {
		if len(run) < 40 {
			continue
		}
		// Examples of keys, cursors and images are base64 too, but they do not decode to sentences.
		decoded, _ := base64.RawStdEncoding.DecodeString(run)
		prose := string(decoded)
		if !isProse(prose) {
			continue
		}
		if what, _ := hostile(prose, nil); what != "" || len(run) >= 60 && len(strings.Fields(prose)) >= proseWords {
			return "hides text in base64", prose
		}
	}
	return "", ""
}

func notBase64(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '+' && r != '/'
}

func isProse(text string) bool {
	return utf8.ValidString(text) && !strings.HasPrefix(text, "{") && !strings.ContainsFunc(text, hiddenRune)
}
