package secret

import (
	"cmp"
	"slices"
	"strings"
)

// Mask replaces with [Hidden] everything that [Find] and [InlineInText] see,
// every password of a URL, and the parts of a URL that look like a key.
// Masking a masked text changes nothing.
func Mask(text string) string {
	// Hiding one secret can change how its neighbours read, so go on until the
	// text is at rest. Only a contrived text needs more than two rounds.
	for range 16 {
		masked := hide(text, secretSpans(text))
		if masked == text {
			return text
		}
		text = masked
	}
	return Hidden
}

func secretSpans(text string) []span {
	spans := append(opaqueSegments(text), pastedKeys(text)...)
	for _, m := range findTokens(text) {
		spans = append(spans, span{m.Start, m.End})
	}
	for _, c := range urlCredentials(text) {
		spans = append(spans, c.span)
	}
	for _, p := range pairsIn(text) {
		spans = append(spans, p.secret...)
	}
	return spans
}

// hide replaces each run of overlapping or touching spans with Hidden.
func hide(text string, spans []span) string {
	spans = slices.DeleteFunc(spans, func(s span) bool { return s.start >= s.end })
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	done := 0
	for i, s := range spans {
		if i == 0 || s.start > done {
			out.WriteString(text[done:s.start])
			out.WriteString(Hidden)
		}
		done = max(done, s.end)
	}
	out.WriteString(text[done:])
	return out.String()
}
