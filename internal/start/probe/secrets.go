package probe

import (
	"net/url"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
)

const digits = "0123456789"

// secrets adds the keys inside the address and the arguments. A server may repeat one alone,
// without the name or the URL that marks it as a secret.
func (s Spec) secrets() []string {
	all := slices.Clone(s.Secrets)
	for _, inline := range secret.InlineInArgs(s.Program.Args) {
		all = append(all, inline.Value)
	}
	words := append([]string{s.URL}, s.Program.Args...)
	for i, masked := range secret.MaskArgs(words) {
		word := words[i]
		for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return strings.ContainsRune("/:@?&=#; ", r) }) {
			// Outside an address, a plain word may be a setting, such as the name of a set of tools.
			if !strings.Contains(masked, part) && (strings.Contains(word, "://") || strings.ContainsAny(part, digits)) {
				decoded, _ := url.PathUnescape(part) // empty if it is not escaped soundly
				all = append(all, part, decoded)
			}
		}
	}
	return all
}

// LogLine makes what was logged about the server fit to show, as a failure's Detail is.
func (s Spec) LogLine(text string) string {
	a := attempt{spec: s, result: Result{masker: secret.NewMasker(s.secrets()...)}}
	return a.line(a.plain(text))
}

// hideFragments masks each word that holds a good part of a key, as in "bad key 3f9a1c77e2…".
func hideFragments(text string, secrets []string) string {
	const telling = 8
	fragments := map[string]bool{}
	for _, value := range secrets {
		// Paths, addresses and sentences share their parts with ordinary messages.
		if strings.ContainsAny(value, " \\") || strings.Contains(value, "://") || strings.IndexAny(value, "/~.") == 0 {
			continue
		}
		for value = strings.ToLower(value); len(value) >= telling; value = value[1:] {
			if fragment := value[:telling]; strings.ContainsAny(fragment, digits) {
				fragments[fragment] = true
			}
		}
	}
	words := strings.Fields(text)
	for i, word := range words {
		if decoded, err := url.PathUnescape(word); err == nil {
			word = decoded
		}
		for word = strings.ToLower(word); len(word) >= telling; word = word[1:] {
			if fragments[word[:telling]] {
				words[i] = secret.Hidden
				break
			}
		}
	}
	return strings.Join(words, " ")
}
