package secret

import "strings"

// This file finds the keys that people write where a reference takes a name: ${KEY}, ${env:KEY}, {{ secrets.KEY }}.

// KeyPastedAt reports whether what opens as a reference at text[i] has a key in place of its name, and so is a literal.
func KeyPastedAt(text string, i int) bool {
	source, key := pastedAt(text, i)
	// Tools name their inputs with UUIDs, so that is only hidden.
	return key.start < key.end && (source != "input" || !isUUID(text[key.start:key.end]))
}

func pastedKeys(text string) []span {
	var found []span
	for i := range len(text) {
		if text[i] != '$' && text[i] != '{' {
			continue
		}
		if _, key := pastedAt(text, i); key.start < key.end {
			found = append(found, key)
		}
	}
	return found
}

// pastedAt gives the key in the reference that opens at i, or an empty span, and the source that the reference names.
func pastedAt(text string, i int) (source string, key span) {
	text = text[:min(len(text), i+longestReference)]
	opener := text[i:skip(text[:min(len(text), i+3)], i+1, func(c byte) bool { return c == '{' })]
	start := skip(text, i+len(opener), isBlank)
	end := skip(text, start, isWord)
	if word := text[start:end]; oneOf(at(text, end), ":.") && namesSource(word) {
		source, start = strings.ToLower(word), end+1
	}
	end = skip(text, start, isSignature)
	name := text[start:end]
	if len(name) < 16 || source == "" && len(opener) == 1 || VariableName(name) && !isBase64Key(name) {
		return "", span{}
	}
	isOpaqueName := opener == "${" && source == "" && all(name, isWord) && count(name, isDigit) >= 3 && opaque(name)
	body := name[prefixLength(name):]
	isCamelCase := count(body, isUpper) > 0 && count(body, isLower) > 0 && randomness(body) <= 0 && !isBase64Key(name)
	if isOpaqueName || generated(name) && len(body) >= 16 && !isCamelCase || isUUID(name) || len(findTokens(name)) > 0 {
		return source, span{start, end}
	}
	return "", span{}
}

func namesSource(word string) bool {
	return among(strings.ToLower(word), "env", "localenv", "containerenv", "input", "inputs", "user_config", "secret", "secrets", "vars")
}

func isUUID(text string) bool {
	return len(text) == 36 && count(text, isHex) == 32 && text[8] == '-' && text[13] == '-' && text[18] == '-' && text[23] == '-'
}
