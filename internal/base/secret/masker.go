package secret

import (
	"encoding/base64"
	"slices"
	"strings"
	"sync"
)

// Masker also hides values that are known to be secret, such as those handed to a server that may echo them.
// The zero Masker is [Mask] alone. It does no work until it is used, and is safe for concurrent use.
type Masker struct {
	// byStart files each value under its first bytes, so that many cost no more than one.
	byStart   func() map[string][]string
	fragments func() *fragments
	// stored holds the lines of values that are hidden however plain they are.
	stored []string
}

// shortestHidden is the length below which a value is too common to hide.
const shortestHidden = 6

// NewMasker returns a Masker for the values, escaped in any usual way or in base64. Values
// too short or plain to be secrets are left out: hiding "true" or "debug"
// would garble a message and protect nothing.
func NewMasker(values ...string) Masker {
	if len(values) == 0 {
		return Masker{}
	}
	values = slices.Clone(values)
	parts := sync.OnceValue(func() []string { return partsWorthHiding(values) })
	return Masker{
		byStart:   sync.OnceValue(func() map[string][]string { return fileByStart(parts()) }),
		fragments: sync.OnceValue(func() *fragments { return newFragments(parts()) }),
	}
}

// WithStored also hides values that the user has stored as secrets, down to four characters and however plain.
func (m Masker) WithStored(values ...Value) Masker {
	const shortest = 4
	m.stored = slices.Clone(m.stored)
	for _, value := range values {
		for line := range strings.Lines(value.Reveal()) {
			line = strings.TrimSpace(line)
			if len(line) >= shortest {
				m.stored = append(m.stored, line)
			}
		}
	}
	return m
}

func (m Masker) hideStored(text string) string {
	for _, line := range m.stored {
		text = strings.ReplaceAll(text, line, Hidden)
	}
	return text
}

// Mask is the package's [Mask], with the Masker's values hidden as well.
func (m Masker) Mask(text string) string {
	if m.isEmpty() {
		return m.hideStored(Mask(text))
	}
	return m.hideStored(maskWith(text, inReadings(text, m.wholeValues)))
}

// MaskLog is Mask for what a program logs, where a value may also come cut short, wrapped, coloured or in another case.
func (m Masker) MaskLog(text string) string {
	if m.isEmpty() {
		return m.Mask(text)
	}
	pieces := inReadings(text, m.fragments().in)
	if strings.ContainsAny(text, `\%&`) && strings.ContainsAny(strings.TrimSpace(text), "\n\x1b") {
		// A line may break in the middle of an escape.
		joined := unwrap(text)
		for _, s := range inReadings(string(joined.bytes), m.fragments().in) {
			pieces = append(pieces, joined.source(s))
		}
	}
	for i, s := range pieces {
		near := text[:min(len(text), s.end+longestToken)]
		pieces[i].end = max(skip(near, s.end, isAlnum), cutEnd(near, s.end))
	}
	return m.hideStored(maskWith(text, append(pieces, inReadings(text, m.wholeValues)...)))
}

// Holds reports whether one of the Masker's own values is in the text.
func (m Masker) Holds(text string) bool {
	return !m.isEmpty() && len(inReadings(text, m.wholeValues)) > 0
}

func (m Masker) isEmpty() bool { return m.byStart == nil || len(m.byStart()) == 0 }

// maskWith seeks shapes in the whole text, before the spans cut it up.
func maskWith(text string, spans []span) string {
	if len(spans) > 0 {
		text = hide(text, append(spans, secretSpans(text)...))
	}
	return Mask(text)
}

func (m Masker) wholeValues(text string) []span {
	var spans []span
	byStart := m.byStart()
	for i := 0; i+shortestHidden <= len(text); i++ {
		for _, value := range byStart[text[i:i+shortestHidden]] {
			if strings.HasPrefix(text[i:], value) {
				spans = append(spans, span{i, i + len(value)})
			}
		}
	}
	return spans
}

func partsWorthHiding(values []string) []string {
	var parts []string
	for _, value := range distinct(values) {
		for _, part := range partsOf(strings.TrimSpace(value)) {
			// What looks like an escape in a value is undone with those around it.
			for r := range readings(part) {
				parts = append(parts, r.text)
			}
		}
	}
	return slices.DeleteFunc(distinct(parts), func(part string) bool { return !worthHiding(part) })
}

func distinct(texts []string) []string {
	slices.Sort(texts)
	return slices.Compact(texts)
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
		parts = append(parts, value[s.start:s.end])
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

func fileByStart(values []string) map[string][]string {
	var forms []string
	for _, value := range values {
		forms = appendBase64(append(forms, value, strings.ReplaceAll(value, " ", "+")), value)
	}
	byStart := map[string][]string{}
	for _, form := range distinct(forms) {
		byStart[form[:shortestHidden]] = append(byStart[form[:shortestHidden]], form)
	}
	return byStart
}

func appendBase64(forms []string, value string) []string {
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
