package secret

import (
	"net/url"
	"strings"
)

// credential is the secret part of an address. A weak one is hidden in output
// but not reported, since it may be an example's "password".
type credential struct {
	span
	kind string
	weak bool
}

// eachURL calls visit with the scheme of every URL in text and the range that
// follows its "://", up to the end of the word or the next URL.
func eachURL(text string, visit func(scheme string, rest span)) {
	for from := 0; ; {
		n := strings.Index(text[from:], "://")
		if n < 0 {
			return
		}
		colon := from + n
		from = colon + len("://")
		end := from
		for end < len(text) && !isSpace(text[end]) && text[end] != '"' && !strings.HasPrefix(text[end:], "://") {
			end = max(end+1, referenceEnd(text, end))
		}
		visit(text[skipBack(text, colon, isAlnum):colon], span{from, end})
	}
}

func urlCredentials(text string) []credential {
	if strings.IndexByte(text, '@') < 0 {
		return nil
	}
	var found []credential
	eachURL(text, func(scheme string, rest span) {
		address := text[rest.start:rest.end]
		colon, sign := splitUserinfo(address)
		if sign < 0 {
			return
		}
		user := address[:sign]
		if colon >= 0 {
			user = address[:colon]
			found = appendPassword(found, text, span{rest.start + colon + 1, rest.start + sign})
		}
		if opaque(user) && !HasReference(user) && !Placeholder(user) && hasPrefixFold(scheme, "http") && !strings.Contains(user, "@") {
			// A Sentry DSN's key is public, and beside a password this is an account.
			weak := strings.Contains(address[sign:], "sentry") || colon >= 0 && colon+1 < sign && address[colon+1:sign] != "x-oauth-basic"
			found = append(found, credential{span{rest.start, rest.start + len(user)}, "a token in a URL", weak})
		}
	})
	return appendDSNPasswords(found, text)
}

func appendPassword(found []credential, text string, s span) []credential {
	const kind = "a password in a URL"
	password := text[s.start:s.end]
	if HasReference(password) {
		for _, literal := range literalParts(password) {
			found = appendPassword(found, text, span{s.start + literal.start, s.start + literal.end})
		}
		return found
	}
	if password == "" || password[0] == '<' && password[len(password)-1] == '>' && Placeholder(password) {
		return found
	}
	return append(found, credential{s, kind, examplePassword(password)})
}

func examplePassword(password string) bool {
	return among(strings.ToLower(password), "password", "pass", "passwd", "pwd", "pw", "mypassword", "mypass",
		"dbpassword", "token", "x-oauth-basic") ||
		Placeholder(password) || echoesName(password) || count(password, isAlnum) == 0 && len(password) <= 8
}

// splitUserinfo finds the colon before the password and the @ before the host
// in what follows "://"; each is -1 if absent. People leave @, / and # in
// passwords unescaped, so net/url would cut these in the wrong place.
func splitUserinfo(address string) (colon, sign int) {
	colon, sign = -1, -1
	end := 0
	for ; end < len(address) && !oneOf(address[end], "/?#"); end++ {
		switch next := referenceEnd(address, end); {
		case next > 0:
			end = next - 1
		case address[end] == ':' && colon < 0:
			colon = end
		case address[end] == '@':
			sign = end
		}
	}
	if colon < 0 || address[0] == '[' && sign < 0 {
		return -1, sign
	}
	if colon < sign {
		if host := address[sign+1 : end]; strings.ContainsAny(host, ".:${") || host == "localhost" {
			return colon, sign
		}
	} else if isPort(address[colon+1:end]) || colon == 1 && end < len(address) && oneOf(address[2], `/\`) || strings.Contains(address[:colon], ".") && sign >= 0 {
		return -1, sign
	}
	if later := strings.IndexByte(address[end:], '@'); later >= 0 {
		sign = end + later
		sign += strings.LastIndexByte(address[sign:skip(address, sign, func(c byte) bool { return !oneOf(c, "/?") })], '@')
	}
	if colon > sign {
		return -1, sign
	}
	return colon, sign
}

func isPort(text string) bool {
	digits := skip(text, 0, isDigit)
	if digits > 0 {
		return digits <= 5 && (digits == len(text) || oneOf(text[digits], ",;'"))
	}
	return referenceEnd(text, 0) == len(text) || strings.EqualFold(strings.Trim(text, "<>{}"), "port")
}

// appendDSNPasswords adds those of addresses that have no scheme: MySQL's
// user:password@tcp(host) and Oracle's thin:user/password@host.
func appendDSNPasswords(found []credential, text string) []credential {
	if !anyOf(text, strings.Contains, "@tcp(", "@unix(", "oracle:thin:") {
		return found
	}
	inWord := func(c byte) bool { return !isSpace(c) && c != '"' }
	for start := 0; start < len(text); start++ {
		word := text[start:skip(text, start, inWord)]
		from, sign := -1, max(strings.Index(word, "@tcp("), strings.Index(word, "@unix("))
		if _, rest, ok := strings.Cut(word, "oracle:thin:"); ok {
			if slash := strings.IndexByte(rest, '/'); slash > 0 && rest[0] != '@' {
				from, sign = len(word)-len(rest)+slash, strings.LastIndexByte(word, '@')
			}
		} else if sign > 0 && !strings.Contains(word, "://") {
			from, _ = splitUserinfo(word[:sign+1])
		}
		if 0 <= from && from < sign {
			found = appendPassword(found, text, span{start + from + 1, start + sign})
		}
		start += len(word)
	}
	return found
}

// opaqueSegments returns the path segments and query values of web addresses
// that look generated. Hosted servers often take their key there.
func opaqueSegments(text string) []span {
	var found []span
	eachURL(text, func(scheme string, rest span) {
		if !hasPrefixFold(scheme, "http") && !hasPrefixFold(scheme, "ws") {
			return
		}
		address := text[:rest.end]
		for i := skip(address, rest.start, func(c byte) bool { return !oneOf(c, "/?#") }); i < len(address); i++ {
			if !oneOf(address[i], "/=") {
				continue
			}
			end := skip(address, i+1, func(c byte) bool { return isSlug(c) || oneOf(c, "%~+") })
			end = skip(address, end, func(c byte) bool { return c == '=' })
			segment := address[i+1 : end]
			if mayBeKey(address[rest.start:i+1], segment) {
				found = append(found, span{i + 1, end})
			}
			i = max(i, end-2)
		}
	})
	return found
}

// mayBeKey judges a path segment or query value, given the address before it.
func mayBeKey(before, segment string) bool {
	if len(segment) < 20 {
		return false
	}
	if name, isQuery := strings.CutSuffix(before, "="); isQuery {
		words := wordsOf(name[skipBack(name, len(name), isSlug):])
		if len(words) > 0 && describes(words[len(words)-1]) && keyword(words[0]) == plain && words[0] != "session" {
			return false // project_ref, workspaceId
		}
	}
	if decoded, err := url.PathUnescape(segment); err == nil {
		segment = decoded
	}
	return opaque(segment) && !isRevision(before, segment) && !Placeholder(segment) && !HasReference(segment)
}

// isRevision reports whether a segment is a commit hash or a digest, given the
// address before it. Keys can be hexadecimal too, so it takes more than length.
func isRevision(before, segment string) bool {
	if !all(segment, isHex) {
		return false
	}
	before = before[:min(len(before), 256)]
	if anyOf(before, strings.Contains, "github", "gitlab", "/commit", "/blob", "/tree", "/raw", "/archive", "/tarball", "/packages", "/resolve", "sha", "digest", "rev", "ref") {
		return true
	}
	return len(segment) == 40 && !strings.Contains(before, "mcp")
}
