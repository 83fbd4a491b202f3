package secret

import "strings"

// Named is a literal secret and the name it was given.
type Named struct {
	Name, Value string
	Arg         int // index of the argument that holds Value; 0 in a text
}

// pair is a secret-like name and its value in a text.
type pair struct {
	name     string
	value    span
	secret   []span // the parts of the value to hide
	doubtful bool   // hidden in output, but not reported
}

// InlineInText returns the literal secrets that text gives under secret-like
// names: in a URL's query, a script, a connection string, a header or JSON.
func InlineInText(text string) []Named {
	var found []Named
	for _, p := range pairsIn(text) {
		if !p.doubtful {
			found = append(found, Named{Name: p.name, Value: text[p.value.start:p.value.end]})
		}
	}
	return found
}

func appendPair(found []pair, text, name string, s strength, value span) []pair {
	parts := secretParts(s, text[value.start:value.end])
	if len(parts) == 0 {
		bare := span{value.start + schemeLength(text[value.start:value.end]), value.end}
		if s >= possible && s != pwd && name != "Bearer" && worthDoubting(text[bare.start:bare.end]) {
			return append(found, pair{name, value, []span{bare}, true})
		}
		return found
	}
	for i := range parts {
		parts[i] = span{value.start + parts[i].start, value.start + parts[i].end}
	}
	return append(found, pair{name, value, parts, false})
}

// A value that is no secret is searched again for those inside it. One longer
// than this is hidden whole instead, which keeps the search linear.
const longestRescan = 4096

func pairsIn(text string) []pair { return appendOracleLogins(namedIn(text), text) }

func namedIn(text string) []pair {
	if !strings.ContainsAny(text, "=: \t,") {
		return nil
	}
	var found []pair
	for i := 0; i < len(text); {
		if text[i] == '$' && at(text, i+1) == '{' || text[i] == '{' {
			if end := referenceEnd(text, i); end > 0 {
				found = append(found, secretDefaults(text[:end], i)...)
				i = end
				continue
			}
		}
		if !isSlug(text[i]) {
			i++
			continue
		}
		name := span{i, skip(text, i, isDotted)}
		i = name.end
		if !mayHaveValue(text, name) {
			continue
		}
		s, value, ok := valueOf(text, name)
		before := len(found)
		if ok {
			found = appendPair(found, text, text[name.start:name.end], s, value)
		}
		if len(found) == before && value.end-value.start > longestRescan {
			found = append(found, pair{text[name.start:name.end], value, []span{value}, true})
		}
		if len(found) > before {
			i = value.end
		}
	}
	return found
}

// mayHaveValue spares the words of a sentence the cost of being weighed.
func mayHaveValue(text string, n span) bool {
	takesNextWord := text[n.start] == '-' || startsSwitch(text, n) || text[n.start:n.end] == "Bearer"
	return takesNextWord || oneOf(at(text, skip(text, n.end, isBlank)), `=:"'\`)
}

// valueOf finds the value that follows a name, if the name is secret-like and
// the punctuation gives it one.
func valueOf(text string, n span) (strength, span, bool) {
	name := text[n.start:n.end]
	s := strengthOf(name)
	if strings.EqualFold(name, "pwd") {
		s = strengthOfPwd(text, n)
	}
	if s == plain {
		return s, span{}, false
	}
	afterQuote := n.end + quoteLength(text, n.end)
	quoted := afterQuote > n.end
	next := skip(text, afterQuote, isBlank)
	switch c := at(text, next); {
	case c == '=' && at(text, next+1) != '=':
		start := next + 1
		if next > afterQuote || isQuote(at(text, skip(text, start, isBlank))) && isBlank(at(text, start)) {
			start = skip(text, start, isBlank)
		}
		value := readValue(text, start, at(text, n.start-1))
		return s, value, !isCode(text, value)
	case c == ':':
		return valueAfterColon(text, n, s, next+1, quoted)
	case name[0] == '-':
		// A flag, in a script or as an element of a list that is quoted.
		if quoted && c == ',' {
			next = skip(text, next+1, isSpace)
			if oneOf(at(text, next), "+-") {
				next = skip(text, next+1, isBlank) // a diff's margin
			}
		}
		if item := skip(text, next, isSpace); item > next && strings.HasPrefix(text[item:], "- ") {
			next = skip(text, item+1, isBlank) // the next item of a YAML list
		}
		value := readValue(text, next, 0)
		return s, value, next > afterQuote && (!oneOf(at(text, value.start), "-|&;<>") || isBase64Key(text[value.start:value.end]))
	case startsSwitch(text, n) && !quoted && next > n.end:
		value := readValue(text, next, 0)
		literal := text[value.start:value.end]
		// A sentence may name a route such as /token.
		return s, value, followsSwitch(text[n.start-1:n.end], literal) && (value.start > next || !wordy(literal) || mixesLettersAndDigits(literal))
	case name == "Bearer" && !quoted && next > n.end:
		return possible, readValue(text, next, 0), true
	}
	return s, span{}, false
}

// strengthOfPwd goes by the text around: a connection string has no working folder, and $PWD is nothing else.
func strengthOfPwd(text string, n span) strength {
	switch before := at(text, skipBack(text, n.start, isBlank)-1); {
	case before == ';':
		return password
	case before == '$':
		return plain
	case text[n.start:n.end] == "PWD" && !oneOf(before, "?&\"") && !strings.Contains(text[n.end:min(len(text), n.end+64)], ";UID="):
		return workingFolder
	}
	return pwd
}

// startsSwitch reports whether a name opens a word with a slash, as in /password:secret.
func startsSwitch(text string, n span) bool {
	return at(text, n.start-1) == '/' && (n.start == 1 || isSpace(text[n.start-2]) || isQuote(text[n.start-2]))
}

// valueAfterColon tells headers, JSON and YAML from the colons of images,
// volumes, hosts, scopes and prose.
func valueAfterColon(text string, n span, s strength, from int, quoted bool) (strength, span, bool) {
	name, before := text[n.start:n.end], at(text, n.start-1)
	start := skip(text, from, isBlank)
	header := strings.EqualFold(name, "authorization") || strings.EqualFold(name, "cookie") || hasPrefixFold(name, "x-")
	if (name[0] == '-' || startsSwitch(text, n)) && !quoted && start == from {
		value := readValue(text, start, 0)
		return s, value, !startsAsPath(text[value.start:value.end])
	}
	if !quoted && oneOf(before, "/@:") || oneOf(at(text, start), "{[") && referenceEnd(text, start) < 0 {
		return s, span{}, false
	}
	value := readValue(text, start, before)
	literal := text[value.start:value.end]
	switch {
	case value.start > start:
		return s, value, true
	case quoted:
		value.end = value.start + len(literal[:skip(literal, 0, func(c byte) bool { return !oneOf(c, ",}]") })])
		return s, value, true
	case strings.HasSuffix(strings.ToLower(name), "cookie"):
		value.end = skip(text, start, func(c byte) bool { return c != '\n' && c != '\r' && !isQuote(c) })
		return s, value, true
	case header:
		return s, value, true
	case start == from:
		return s, value, at(text, start) != '/' && (opaque(literal) || count(name, isLower) == 0 && s >= likely) || isBase64Key(literal)
	}
	margin := skipBack(text, n.start, func(c byte) bool { return isBlank(c) || c == '+' || c == '-' })
	wholeLine := (margin == 0 || text[margin-1] == '\n') && (value.end == len(text) || oneOf(text[value.end], "\r\n"))
	return s, value, (wholeLine || !wordy(literal) || count(literal, isDigit) > 0) && !isCode(text, value)
}

// isCode reports whether an unquoted value is a call or a look-up in a script.
func isCode(text string, value span) bool {
	literal := text[value.start:value.end]
	open := skip(literal, 0, func(c byte) bool { return isLetter(c) || c == '.' || c == '_' })
	return !isQuote(at(text, value.start-1)) && open > 2 && oneOf(at(literal, open), "([") && count(literal, isDigit) == 0
}

// quoteLength is that of the quote at i, with any backslashes before it.
func quoteLength(text string, i int) int {
	if end := skip(text, i, func(c byte) bool { return c == '\\' }); isQuote(at(text, end)) {
		return end + 1 - i
	}
	return 0
}

// readValue returns the value that starts at i, without its quotes. The byte
// before its name tells a query or a connection string from a shell word.
func readValue(text string, i int, beforeName byte) span {
	if n := quoteLength(text, i); n > 0 {
		quote, end := text[i:i+n], i+n
		for end < len(text) && text[end] != '\n' && !strings.HasPrefix(text[end:], quote) {
			if text[end] == '\\' && n == 1 {
				end++
			}
			end = max(end+1, referenceEnd(text, end))
		}
		return span{i + n, min(end, len(text))}
	}
	inQuery := oneOf(beforeName, "?&#")
	end := i
	if !inQuery {
		end += schemeLength(text[i:])
	}
	for end < len(text) {
		c := text[end]
		if next := referenceEnd(text, end); next > 0 {
			end = next
			continue
		}
		if c == '<' && end == i && angledAt(text, end) {
			end += strings.IndexByte(text[end:], '>')
		}
		closes := quoteLength(text, end) > 0 && !isAlnum(at(text, end+quoteLength(text, end)))
		spaced := c == ' ' && beforeName == ';' && spaceInsideSetting(text, end)
		if isSpace(c) && !spaced || closes || inQuery && oneOf(c, "&#") || oneOf(c, ";&,") && endsValue(text, end) {
			break
		}
		end++
	}
	return span{i, end}
}

// spaceInsideSetting reports whether a connection string's value goes on past
// the space at i, as far as a semicolon.
func spaceInsideSetting(text string, i int) bool {
	rest := text[i:min(len(text), i+64)]
	n := strings.IndexAny(rest, ";=\n\"")
	return n >= 0 && rest[n] == ';'
}

// endsValue tells a separator at i from the same symbol inside a password.
func endsValue(text string, i int) bool {
	next := at(text, i+1)
	if next == 0 || isSpace(next) || next == text[i] || quoteLength(text, i+1) > 0 {
		return true
	}
	end := skip(text, i+1, func(c byte) bool { return isDotted(c) || c == ' ' })
	return at(text, end) == '=' && end > i+2
}
