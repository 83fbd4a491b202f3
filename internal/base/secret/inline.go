package secret

import (
	"slices"
	"strings"
)

// Inline reports whether value is a literal secret under a secret-like name.
// A reference's default counts under the name of that reference too.
func Inline(name, value string) bool {
	return len(secretParts(strengthOf(name), value)) > 0 ||
		slices.ContainsFunc(secretDefaults(value, 0), func(p pair) bool { return !p.doubtful })
}

// secretParts returns the ranges of value that are secret under a name of the
// given strength: none, all but its scheme, or what references leave literal.
func secretParts(s strength, value string) []span {
	if s == plain || (s == pwd || s == workingFolder) && isFolder(value) {
		return nil
	}
	start := skip(value, 0, isSpace)
	start += schemeLength(value[start:])
	literal := strings.TrimSpace(value[start:])
	if !HasReference(literal) {
		if !literalSecret(s, literal) {
			return nil
		}
		return []span{{start, len(value)}}
	}
	var parts []span
	start += strings.Index(value[start:], literal)
	for _, part := range literalParts(literal) {
		for _, inner := range secretParts(s, literal[part.start:part.end]) {
			parts = append(parts, span{start + part.start + inner.start, start + part.start + inner.end})
		}
	}
	return parts
}

// schemeLength is the length of a leading "Bearer " or the like.
func schemeLength(value string) int {
	end := skip(value, 0, isSlug)
	if end > 12 || !isBlank(at(value, end)) {
		return 0
	}
	switch strings.ToLower(value[:end]) {
	case "bearer", "basic", "token", "apikey", "api-key", "key", "bot", "oauth", "digest", "negotiate", "ssws":
		return skip(value, end, isBlank)
	}
	return 0
}

func literalSecret(s strength, value string) bool {
	if count(value, func(c byte) bool { return isAlnum(c) || c >= 0x80 }) == 0 && (len(value) < 6 || strings.Trim(value, "*.-_ ") == "") {
		return false
	}
	if modeWord(value) || Placeholder(value) || echoesName(value) || isPath(value) || isPublic(value) || isAddress(value) {
		return false
	}
	switch s {
	case password, pwd:
		return value != "0" && value != "1"
	case likely:
		return !saysNoKey(value) && len(value) >= 4 && (len(value) >= 8 || !all(value, func(c byte) bool { return isDigit(c) || oneOf(c, ".-k") }))
	default:
		if saysNoKey(value) {
			return false
		}
		if value[0] == '{' || value[0] == '[' {
			return false // JSON, whose own names decide
		}
		return len(value) >= 8 && (!wordy(value) || count(value, isDigit) >= 3 || strings.Contains(value, ":") ||
			strings.Contains(value, "/") && count(value, isDigit) > 0 || callsItselfSecret(value))
	}
}

// saysNoKey matches what local models and emulators are given in place of a key, and the names of ways to sign in.
// Any of them could be a password.
func saysNoKey(value string) bool {
	return among(strings.ToLower(strings.TrimPrefix(value, "sk-")), "test", "fake", "local", "localstack", "lmstudio",
		"anything", "nokey", "no-key-required", "no-key-needed", "notneeded", "not-used", "dummy") ||
		strings.HasSuffix(value, "Credential") && all(value, isLetter)
}

func callsItselfSecret(value string) bool {
	lower := strings.ToLower(value)
	return strings.Contains(lower, "secret") && !strings.Contains(lower, "client") && !strings.Contains(lower, "manager")
}

// worthDoubting reports whether a value that is not reported as a secret might
// still be one, like a plain word under a name that is only suggestive. Hiding
// it costs little.
func worthDoubting(value string) bool {
	return len(value) >= 8 && all(value, isDotted) && !modeWord(value) && !Placeholder(value) && !isPath(value)
}

// modeWord lists the values that choose a behaviour or report a state.
func modeWord(value string) bool {
	return among(strings.ToLower(value),
		"true", "false", "yes", "no", "on", "off", "none", "null", "nil", "undefined", "n/a", "auto", "default", "enabled", "disabled",
		"required", "optional", "always", "never", "env", "environment", "file", "stdin", "prompt", "interactive", "keychain", "keyring",
		"oauth", "oauth2", "oidc", "bearer", "basic", "pat", "jwt", "sso", "iam", "include", "omit", "same-origin", "string",
		"unset", "empty", "unused", "not-needed", "not_needed", "not-required", "no-key", "ollama", "lm-studio", "missing", "invalid", "expired", "not")
}

// isPath tells a file's name from base64, which can also start with a slash.
func isPath(value string) bool {
	if anyOf(value, strings.HasPrefix, "./", "../", "~/", `.\`, `..\`, `~\`, `\\`) {
		return true
	}
	if anyOf(strings.TrimPrefix(value, ".ssh/"), strings.HasPrefix, "id_rsa", "id_ed25519", "id_ecdsa") {
		return true
	}
	if len(value) > 3 && isLetter(value[0]) && value[1] == ':' && oneOf(value[2], `/\`) {
		return true
	}
	if anyOf(value, strings.HasSuffix, ".json", ".pem", ".key", ".p8", ".p12", ".pfx", ".crt", ".txt", ".env",
		".yaml", ".yml", ".toml", ".jks", ".pub", ".ini", ".js", ".py") {
		return true
	}
	if !strings.HasPrefix(value, "/") || isBase64Key(value) {
		return false
	}
	first, _, nested := strings.Cut(value[1:], "/")
	return nested && len(first) >= 2 && wordy(first) && count(first, isUpper) <= 1 && !strings.ContainsAny(value, "+=")
}

// startsAsPath is for the places where any path is likelier than a password.
func startsAsPath(value string) bool {
	return isPath(value) || strings.HasPrefix(value, "/") && !isBase64Key(value) && all(value, func(c byte) bool { return isDotted(c) || oneOf(c, "/: ,") || c >= 0x80 })
}

// isFolder tells the working folder from a password, as both are called pwd.
func isFolder(value string) bool {
	return startsAsPath(value) || strings.ContainsAny(value, `/\`) && wordy(value) && all(value, func(c byte) bool { return isDotted(c) || oneOf(c, `/\ `) }) ||
		among(value, ".", "..", "~", "src", "app", "dist", "build", "server", "backend", "frontend", "project", "workspace", "work", "repo", "data", "tmp")
}

// isPublic matches keys that are made to be shipped to browsers.
func isPublic(value string) bool {
	return anyOf(value, strings.HasPrefix, "pk_live_", "pk_test_", "pk-lf-", "sb_publishable_", "phc_", "pk.eyJ", "ssh-rsa ", "ssh-ed25519 ")
}

// isAddress matches a URL, whose password and query are judged by themselves.
func isAddress(value string) bool {
	return anyOf(value, strings.HasPrefix, "https://", "http://", "file://")
}

// secretDefaults finds ${API_KEY:-literal} wherever it stands, from an offset on.
func secretDefaults(text string, from int) []pair {
	var found []pair
	for i := from; ; i += 2 {
		n := strings.Index(text[i:], "${")
		if n < 0 {
			return found
		}
		i += n
		if end := referenceEnd(text, i); end > 0 {
			if name, fallback := defaultOf(text[i:end]); fallback != "" {
				found = appendPair(found, text, name, strengthOf(name), span{end - 1 - len(fallback), end - 1})
			}
			i = end - 2
		}
	}
}
