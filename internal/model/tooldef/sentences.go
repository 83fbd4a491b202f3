package tooldef

import "strings"

// Sentences cuts text at line breaks and after a full stop, question or exclamation mark that a space follows.
func Sentences(text string) []string {
	var sentences []string
	start := 0
	cut := func(end int) {
		if sentence := strings.TrimSpace(text[start:end]); sentence != "" {
			sentences = append(sentences, sentence)
		}
		start = end
	}
	for i := range len(text) {
		afterStop := i > 0 && strings.IndexByte(".!?", text[i-1]) >= 0
		if text[i] == '\n' || text[i] == ' ' && afterStop && !endsInAbbreviation(text[start:i]) {
			cut(i)
		}
	}
	cut(len(text))
	return sentences
}

func endsInAbbreviation(text string) bool {
	return strings.HasSuffix(text, "e.g.") || strings.HasSuffix(text, "i.e.")
}
