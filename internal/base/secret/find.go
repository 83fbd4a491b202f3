package secret

import (
	"cmp"
	"slices"
	"strings"
)

// Match is a secret recognised by its shape, at text[Start:End].
type Match struct {
	Kind       string // with its article: "a GitHub token"
	Start, End int
}

// Find returns the tokens of known shape and the passwords of URLs in text,
// in order and without overlap.
func Find(text string) []Match {
	matches := findTokens(text)
	tokens := matches
	for _, c := range urlCredentials(text) {
		if !c.weak && !overlaps(tokens, c.span) {
			matches = append(matches, Match{c.kind, c.start, c.end})
		}
	}
	if len(matches) > len(tokens) {
		slices.SortFunc(matches, func(a, b Match) int { return cmp.Compare(a.Start, b.Start) })
		matches = dropOverlaps(matches)
	}
	return matches
}

func overlaps(sorted []Match, s span) bool {
	i, _ := slices.BinarySearchFunc(sorted, s.start+1, func(m Match, from int) int { return cmp.Compare(m.End, from) })
	return i < len(sorted) && sorted[i].Start < s.end
}

func dropOverlaps(sorted []Match) []Match {
	kept := sorted[:1]
	for _, m := range sorted[1:] {
		if last := &kept[len(kept)-1]; m.Start < last.End {
			last.End = max(last.End, m.End)
		} else {
			kept = append(kept, m)
		}
	}
	return kept
}

// longestToken bounds the work spent on one candidate, so that a text made of
// prefixes alone is still scanned in linear time.
const longestToken = 512

func findTokens(text string) []Match {
	const shortest = 20
	var matches []Match
	for i := 0; i+shortest <= len(text); i++ {
		if isAlnum(at(text, i-1)) && !followsEscape(text, i) {
			continue
		}
		// Only a private key has a space in it, so most words of a sentence are passed at once.
		if n := strings.IndexByte(text[i:i+shortest], ' '); n >= 0 && !strings.HasSuffix(text[:i+n], "BEGIN") {
			i += n
			continue
		}
		if m, ok := tokenAt(text, i); ok {
			matches = append(matches, m)
			i = m.End - 1
		}
	}
	return matches
}

// followsEscape reports whether i comes right after \n, %3D, a colour code or
// the like, whose last letter belongs to no word.
func followsEscape(text string, i int) bool {
	if at(text, i-2) == '\\' || at(text, i-3) == '%' || at(text, i-6) == '\\' && text[i-5] == 'u' {
		return true
	}
	if text[i-1] != 'm' {
		return false
	}
	return at(text, skipBack(text, i-1, func(c byte) bool { return isDigit(c) || c == ';' })-1) == '['
}

func tokenAt(text string, i int) (Match, bool) {
	rest := text[i:]
	switch {
	case strings.HasPrefix(rest, "eyJ"):
		return jwtAt(text, i)
	case strings.HasPrefix(rest, "-----BEGIN "):
		return privateKeyAt(text, i)
	case rest[0] == 'h' || rest[0] == 'd':
		if m, ok := webhookAt(text, i); ok {
			return m, true
		}
	}
	candidates := shapesByInitial()[rest[0]]
	for k := range candidates {
		s := &candidates[k]
		if rest[1] != s.prefix[1] || !strings.HasPrefix(rest, s.prefix) {
			continue
		}
		head := rest[:min(len(rest), longestToken)]
		body := strings.TrimRight(head[len(s.prefix):skip(head, len(s.prefix), s.body)], ".")
		if !s.accepts(body) || !isAlnum(s.prefix[len(s.prefix)-1]) && len(s.prefix) < 4 && isSlug(at(text, i-1)) && !opaque(body) {
			continue
		}
		end := skip(text, i+len(s.prefix), s.body)
		end = skipBack(text, skip(text, end, isAlnum), func(c byte) bool { return c == '.' })
		return Match{s.kind, i, end}, true
	}
	return Match{}, false
}

func (s *shape) accepts(body string) bool {
	if len(body) < s.least || fillerBody(body) {
		return false
	}
	if s.common {
		return opaque(body)
	}
	// Numbered groups, as in Slack's tokens, are no package's name.
	return !wordy(body) || count(body, isDigit) >= 8
}

// fillerBody reports whether what follows a token's prefix is an example's
// filler: xxxx, 0000 or "your token here".
func fillerBody(body string) bool {
	rest := count(body, func(c byte) bool { return isAlnum(c) && !oneOf(c, "xX0") })
	if rest < 8 && rest*3 < len(body) {
		return true
	}
	lower := strings.ToLower(body)
	return strings.HasPrefix(lower, "your") || strings.Contains(lower, "placeholder") || placeholderWords(body)
}

func jwtAt(text string, i int) (Match, bool) {
	head := text[:min(len(text), i+8*longestToken)]
	header := skip(head, i, isSlug)
	if header-i < 10 || at(text, header) != '.' {
		return Match{}, false
	}
	claims := skip(text, header+1, isSlug)
	if at(text, claims) != '.' {
		return Match{}, false
	}
	end := skipBack(text, skip(text, claims, isDotted), func(c byte) bool { return c == '.' })
	if end-header < 16 || fillerBody(text[header:end]) {
		return Match{}, false
	}
	return Match{"a JSON web token", i, end}, true
}

// privateKeyAt matches a PEM block, or what there is of one that was cut off.
func privateKeyAt(text string, i int) (Match, bool) {
	const dashes = "-----"
	label, _, ok := strings.Cut(text[i+len(dashes):min(len(text), i+64)], dashes)
	if !ok || !strings.Contains(label, "PRIVATE KEY") {
		return Match{}, false
	}
	start := i + len(label) + 2*len(dashes)
	body, _, _ := strings.Cut(text[start:], dashes)
	body = body[:skip(body, 0, func(c byte) bool { return isBase64(c) || isSpace(c) || oneOf(c, `\:,`) })]
	end := start + len(body)
	if footer := dashes + "END" + strings.TrimPrefix(label, "BEGIN") + dashes; strings.HasPrefix(text[end:], footer) {
		end += len(footer)
	}
	if count(body, isAlnum) < 16 || fillerBody(strings.TrimSpace(strings.ReplaceAll(body, `\n`, ""))) {
		return Match{}, false
	}
	return Match{"a private key", i, end}, true
}

// webhookAt matches the path of an address that is itself the credential.
func webhookAt(text string, i int) (Match, bool) {
	for _, hook := range [...]struct{ prefix, kind string }{
		{"hooks.slack.com/services/", "a Slack webhook"},
		{"hooks.slack.com/workflows/", "a Slack webhook"},
		{"hooks.slack.com/triggers/", "a Slack webhook"},
		{"discord.com/api/webhooks/", "a Discord webhook"},
		{"discordapp.com/api/webhooks/", "a Discord webhook"},
	} {
		if !strings.HasPrefix(text[i:], hook.prefix) {
			continue
		}
		start := i + len(hook.prefix)
		end := skip(text, start, func(c byte) bool { return isSlug(c) || c == '/' })
		path := strings.TrimRight(text[start:end], "/")
		last := path[strings.LastIndexByte(path, '/')+1:]
		return Match{hook.kind, start, end}, len(last) >= 16 && !fillerBody(last)
	}
	return Match{}, false
}
