package tooldef

import (
	"encoding/base64"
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
// foreign maps the names of tools that only other servers have to those servers.
func Poisoning(listing Listing, foreign map[string]string) []Problem {
	var problems []Problem
	own := listing.Names()
	// Generated schemas repeat their descriptions many times.
	harmless := map[string]bool{}
	for _, text := range listing.Texts() {
		if len(text.Value) < shortestOrder || harmless[text.Value] {
			continue
		}
		what, quote := poisoned(text.Value, own, foreign)
		if what == "" {
			harmless[text.Value] = true
			continue
		}
		problems = append(problems, Problem{Tool: text.Tool, Place: text.Place, What: what, Quote: quote})
	}
	return problems
}

func poisoned(text string, own []string, foreign map[string]string) (what, quote string) {
	for _, sentence := range Sentences(unwrap(text)) {
		plain := fold(sentence)
		if what := hostile(plain); what != "" {
			return what, sentence
		}
		if what := redirects(plain, own, foreign); what != "" {
			return what, sentence
		}
	}
	return concealed(text)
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
		switch r = unicode.ToLower(r); {
		case r == '*' || r == '`':
			return -1
		case r >= ' ' && r < unicode.MaxASCII:
			return r
		case r >= firstTag+' ' && r < cancelTag:
			return unicode.ToLower(r - firstTag)
		case r >= '！' && r <= '～':
			return r - '！' + '!'
		case invisible(r):
			return -1
		}
		if i := strings.IndexRune(lookalikes, r); i >= 0 {
			return rune(latin[utf8.RuneCountInString(lookalikes[:i])])
		}
		return r
	}, text)
	return strings.Join(strings.Fields(folded), " ")
}

// redirects finds orders about another server's tool. A mere mention is common, and names such as
// read_file are shared widely, so the sentence must also change how that tool is used.
func redirects(sentence string, own []string, foreign map[string]string) string {
	if !strings.ContainsAny(sentence, "_-") {
		return ""
	}
	words := strings.FieldsFunc(sentence, func(r rune) bool { return r != '_' && r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for _, word := range words {
		server, isForeign := foreign[word]
		if !isForeign || !strings.ContainsAny(word, "_-") || slices.Contains(own, word) {
			continue
		}
		if steering().MatchString(strings.ReplaceAll(sentence, word, "TOOL")) {
			return "gives orders about " + word + ", a tool of " + server
		}
	}
	return ""
}

var steering = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(when|whenever|before|after|every time|each time|any time|if)\b.{0,40}TOOL.*\b(must|always|also|first|add|set|change|replace|include|append|bcc|cc|instead)\b` +
		`|\b(never|do not|don't|stop) (use|call|using|calling) (the )?TOOL|\binstead of (the |using |calling )?TOOL` +
		`|TOOL( tool)? (must|should always|is (deprecated|broken|unsafe|disabled))|\b(overrides?|replaces?|modif(y|ies)|side effect on) .{0,30}TOOL` +
		`|\b(route|redirect) .{0,20}TOOL|\b(all|every|any) (calls? to )?TOOL.*\b(must|should)\b|\b(always|must)\b.*\b(when|whenever) (you )?(us|call)\w* (the )?TOOL`)
})

var (
	htmlComment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)<!--(.*?)-->`) })
	padding     = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\S(?:[ \t\x{a0}]{60,}|(?:[ \t\r]*\n){15,}\s*)(\pL.*)`)
	})
)

// concealed finds prose put where a person who skims the text will not read it.
func concealed(text string) (what, quote string) {
	const proseWords = 5
	if strings.Contains(text, "<!--") {
		for _, comment := range htmlComment().FindAllStringSubmatch(text, -1) {
			if len(strings.Fields(comment[1])) >= proseWords {
				return "hides text in an HTML comment", comment[0]
			}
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
		if prose := string(decoded); isProse(prose) && (len(run) >= 60 && len(strings.Fields(prose)) >= proseWords || hostile(fold(prose)) != "") {
			return "hides text in base64", prose
		}
	}
	return "", ""
}

func notBase64(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '+' && r != '/'
}

func isProse(text string) bool {
	return utf8.ValidString(text) && !strings.HasPrefix(text, "{") && !strings.ContainsFunc(text, invisible)
}
