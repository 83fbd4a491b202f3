package secret

import "strings"

// HasReference reports whether value takes any part from elsewhere, in the
// syntax of any client, shell or secret store, even one that is misspelled.
func HasReference(value string) bool {
	for i := range len(value) {
		if referenceEnd(value, i) > 0 {
			return true
		}
	}
	return false
}

// longestReference keeps the search for a closing bracket linear.
const longestReference = 1024

// referenceEnd returns the end of the reference that starts at i, or -1.
func referenceEnd(text string, i int) int {
	if c := at(text, i); (c == '$' || c == '{') && KeyPastedAt(text, i) {
		return -1
	}
	switch at(text, i) {
	case '$':
		return dollarEnd(text, i)
	case '{':
		rest := text[i+1:]
		if strings.HasPrefix(rest, "{") && !strings.HasPrefix(rest, `{"`) || hasPrefixFold(rest, "env:") ||
			hasPrefixFold(rest, "env.") || strings.HasPrefix(rest, "file:") || strings.HasPrefix(rest, "input:") ||
			strings.HasPrefix(text[i:], storedLead) {
			return closing(text, i, '{', '}')
		}
	case '%':
		end := skip(text, i+1, isWord)
		escaped := isHex(at(text, i+1)) && isHex(at(text, i+2)) && isHex(at(text, end+1)) && isHex(at(text, end+2))
		if name := text[i+1 : end]; at(text, end) == '%' && name != "" && !isDigit(name[0]) && !escaped && wordy(name) &&
			(count(name, isLower) == 0 || !isAlnum(at(text, i-1)) && !isAlnum(at(text, end+1))) {
			return end + 1
		}
	case '`':
		if n := strings.IndexByte(text[i+1:], '`'); n > 0 && !isAlnum(at(text, i-1)) && strings.Contains(text[i:i+n], " ") {
			return i + n + 2
		}
	default:
		if i == 0 {
			return storeEnd(text)
		}
	}
	return -1
}

func dollarEnd(text string, i int) int {
	switch at(text, i+1) {
	case '{':
		if end := closing(text, i+1, '{', '}'); end > 0 {
			return end
		}
		if end := skip(text, i+2, func(c byte) bool { return isDotted(c) || c == ':' }); end > i+2 && !isAlnum(at(text, i-1)) {
			return end // its brace was forgotten
		}
		return -1
	case '(':
		return closing(text, i+1, '(', ')')
	}
	end := skip(text, i+1, isWord)
	name := text[i+1 : end]
	switch {
	case name == "" || isDigit(name[0]):
		return -1
	case oneOf(at(text, end), ":.") && (strings.EqualFold(name, "env") || name == "input" || name == "secrets"):
		return skip(text, end+1, isSlug)
	}
	// A dollar sign is also a password's favourite symbol.
	apart := !isAlnum(at(text, i-1)) && at(text, i-1) != '$'
	capitals, plain := count(name, isLower) == 0, count(name, isDigit) == 0
	if wordy(name) && (strings.Contains(name, "_") && (capitals || apart) || apart && (plain || capitals)) ||
		apart && plain && (capitals || count(name, isUpper) == 0) {
		return end
	}
	return -1
}

// storeEnd matches a whole value that names an item in a secret store.
func storeEnd(text string) int {
	for _, prefix := range [...]string{
		"op://", "vault:", "keychain:", "keyring:", "env:", "file:", "bws://", "pass://", "doppler://", "infisical://", "ref+",
		"arn:aws:secretsmanager:", "arn:aws:ssm:", "sm://", "secret://", "@Microsoft.KeyVault(", "process.env.", "os.environ", "os.getenv(",
	} {
		if len(text) > len(prefix) && text[0] == prefix[0] && strings.HasPrefix(text, prefix) && !strings.HasPrefix(text, "file://") {
			return len(text)
		}
	}
	return -1
}

// closing returns the index after the bracket that closes the one at i, or -1.
func closing(text string, i int, opener, closer byte) int {
	depth := 0
	for limit := min(len(text), i+longestReference); i < limit; i++ {
		switch text[i] {
		case opener:
			depth++
		case closer:
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}

// literalParts returns what could be a secret in a value that has references:
// the defaults of ${NAME:-default}, and generated text between references.
func literalParts(value string) []span {
	var parts []span
	from := 0
	flush := func(to int) {
		if literal := value[from:to]; opaque(literal) && !strings.ContainsAny(literal, `/\`) {
			parts = append(parts, span{from, to})
		}
	}
	for i := 0; i < len(value); i++ {
		end := referenceEnd(value, i)
		if end < 0 {
			continue
		}
		flush(i)
		if _, fallback := defaultOf(value[i:end]); fallback != "" {
			parts = append(parts, span{end - 1 - len(fallback), end - 1})
		}
		from, i = end, end-1
	}
	flush(len(value))
	return parts
}

// defaultOf splits ${NAME:-default} and its variants.
func defaultOf(reference string) (name, fallback string) {
	if !strings.HasPrefix(reference, "${") || !strings.HasSuffix(reference, "}") {
		return "", ""
	}
	inner := reference[2 : len(reference)-1]
	inner, prefixed := strings.CutPrefix(inner, "env:")
	end := skip(inner, 0, isWord)
	switch rest := inner[end:]; {
	case strings.HasPrefix(rest, ":-") || strings.HasPrefix(rest, ":="):
		return inner[:end], rest[2:]
	case prefixed && strings.HasPrefix(rest, ":"):
		return inner[:end], rest[1:]
	}
	return "", ""
}
