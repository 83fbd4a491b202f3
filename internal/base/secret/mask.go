package secret

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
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
	spans := opaqueSegments(text)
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

// Masker also hides values that are known to be secret, such as those handed
// to a server that may echo them. The zero Masker is [Mask] alone.
type Masker struct {
	// byStart files each value under its first bytes, so that many cost no more than one.
	byStart map[string][]string
}

// shortestHidden is the length below which a value is too common to hide.
const shortestHidden = 6

// NewMasker returns a Masker for the values and their usual encodings. Values
// too short or plain to be secrets are left out: hiding "true" or "debug"
// would garble a message and protect nothing.
func NewMasker(values ...string) Masker {
	var forms []string
	for _, value := range values {
		value = strings.TrimSpace(value)
		for _, part := range partsOf(value) {
			if worthHiding(part) {
				forms = appendEncodings(forms, part)
			}
		}
	}
	slices.Sort(forms)
	m := Masker{map[string][]string{}}
	for _, form := range slices.Compact(forms) {
		m.byStart[form[:shortestHidden]] = append(m.byStart[form[:shortestHidden]], form)
	}
	return m
}

// partsOf returns a value and those pieces that a server may print alone.
func partsOf(value string) []string {
	parts := []string{value}
	if n := schemeLength(value); n > 0 {
		parts = append(parts, value[n:])
		if decoded, err := base64.StdEncoding.DecodeString(value[n:]); err == nil && hasPrefixFold(value, "basic") {
			_, pass, _ := strings.Cut(string(decoded), ":")
			parts = append(parts, string(decoded), pass)
		}
	}
	for _, s := range secretSpans(value) {
		part := value[s.start:s.end]
		parts = append(parts, part)
		if decoded, err := url.PathUnescape(part); err == nil {
			parts = append(parts, decoded)
		}
	}
	for line := range strings.Lines(value) {
		line = strings.TrimSpace(line)
		if opaque(line) {
			parts = append(parts, line)
		}
	}
	return parts
}

func worthHiding(value string) bool {
	switch strings.ToLower(value) {
	case "production", "development", "localhost", "127.0.0.1", "0.0.0.0", "warning", "verbose", "application/json", "password":
		return false
	}
	if len(value) < shortestHidden || modeWord(value) || referenceEnd(value, 0) == len(value) || strings.Trim(value, "*") == "" {
		return false
	}
	return len(value) >= 8 || !all(value, isLower)
}

func appendEncodings(forms []string, value string) []string {
	quoted := strconv.Quote(value)
	forms = append(forms, value, url.QueryEscape(value), url.PathEscape(value), quoted[1:len(quoted)-1],
		strings.ReplaceAll(url.QueryEscape(value), "+", "%20"), strings.ReplaceAll(value, "/", `\/`))
	if escaped, err := json.Marshal(value); err == nil {
		forms = append(forms, string(escaped[1:len(escaped)-1]))
	}
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		whole := encoding.EncodeToString([]byte(value))
		forms = append(forms, whole, strings.TrimRight(whole, "="))
		// Inside a longer message the value can start at any of three offsets.
		for offset := range 3 {
			if inner := value[offset:]; len(inner) >= shortestHidden {
				forms = append(forms, encoding.EncodeToString([]byte(inner[:len(inner)/3*3])))
			}
		}
	}
	return forms
}

// Mask is the package's [Mask], with the Masker's values hidden as well.
func (m Masker) Mask(text string) string {
	var spans []span
	for i := 0; len(m.byStart) > 0 && i+shortestHidden <= len(text); i++ {
		for _, value := range m.byStart[text[i:i+shortestHidden]] {
			if strings.HasPrefix(text[i:], value) {
				spans = append(spans, span{i, i + len(value)})
			}
		}
	}
	if len(spans) > 0 {
		text = hide(text, append(spans, secretSpans(text)...))
	}
	return Mask(text)
}
