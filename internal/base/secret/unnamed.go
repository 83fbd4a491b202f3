package secret

import (
	"slices"
	"strings"
)

// This file finds the secrets of a command line that no name gives away. Position alone is too little to
// report one on, so they are only hidden.

// commandWords follows a command line from left to right.
type commandWords struct {
	previous string
	// login is set once a program or a flag has shown that -p is for a password, and no port or package.
	login bool
}

// secretIn returns the part of the next word that is secret, or an empty span.
func (c *commandWords) secretIn(word string) span {
	flag, start := c.previous, 0
	switch name, _, joined := strings.Cut(word, "="); {
	case joined && len(name) > 2 && isBareFlag(name) && name[1] == '-':
		flag, start = name, len(name)+1
	case len(word) > 2 && word[0] == '-' && oneOf(word[1], "up"):
		flag, start = word[:2], 2
	case strings.HasPrefix(word, "-"):
		flag = ""
	}
	value := word[start:]
	found := span{}
	switch colon := passwordColon(flag, value); {
	case flag == "-p" && c.login && (start == 0 || !singleDashOption(word)) && mayBePassword(value):
		found = span{start, len(word)}
	case colon >= 0:
		end := len(word)
		if sign := strings.LastIndexByte(word, '@'); !userFlag(flag) && sign > start+colon {
			end = sign
		}
		found = span{start + colon + 1, end}
	case start == 0 && bareKey(flag, word), isBase64Key(word):
		found = span{0, len(word)}
	case isBase64Key(word[labelLength(word):]) && !namesDigest(word[:labelLength(word)]):
		found = span{labelLength(word), len(word)}
	}
	c.previous = word
	c.login = c.login || asksForPassword(word) || userFlag(flag) && all(value, isDotted) && !all(value, isDigit) && !isPath(value) && !singleDashOption(word)
	return found
}

// labelLength is that of a word's leading "name=" or "name:", or 0.
func labelLength(word string) int {
	if end := skip(word, 0, isDotted); oneOf(at(word, end), "=:") {
		return end + 1
	}
	return 0
}

func namesDigest(label string) bool {
	return slices.ContainsFunc(wordsOf(label), func(word string) bool { return among(word, "sha", "md", "hash", "digest", "integrity", "checksum") })
}

func userFlag(flag string) bool {
	return among(flag, "-u", "-U", "--user", "--username", "--proxy-user", "--login")
}

// singleDashOption tells Go's and Java's long options from -pSECRET and -uNAME.
func singleDashOption(word string) bool {
	name, _, _ := strings.Cut(word, "=")
	return among(name, "-port", "-path", "-profile", "-project", "-protocol", "-proxy", "-password", "-url", "-uri",
		"-user", "-username")
}

func asksForPassword(word string) bool {
	word = word[strings.LastIndexAny(word, `/\`)+1:]
	return anyOf(word, strings.Contains, "mysql", "mariadb", "mongo", "sshpass")
}

func mayBePassword(value string) bool {
	if _, version, _ := strings.Cut(value[min(1, len(value)):], "@"); strings.Count(version, ".") == 2 && isDigit(version[0]) || strings.HasPrefix(value, "python3") {
		return false // what npx and uvx take after -p
	}
	value = strings.TrimSuffix(strings.TrimSuffix(value, "/tcp"), "/udp")
	ports := all(value, func(c byte) bool { return isDigit(c) || oneOf(c, ":.") }) && (len(value) <= 5 || strings.Contains(value, ":"))
	return !ports && !HasReference(value) && !Placeholder(value)
}

// passwordColon finds the colon of curl's -u user:password, of user:password@host, and of id:generated-key.
func passwordColon(flag, value string) int {
	user, rest, found := strings.Cut(value, ":")
	if !found || rest == "" || oneOf(rest[0], `/\`) || strings.ContainsAny(user, "={$") && !userFlag(flag) {
		return -1
	}
	sign := strings.LastIndexByte(rest, '@')
	switch {
	case userFlag(flag):
		// A container's user and group are often one name twice.
		found = rest != user && mayBePassword(rest)
	case sign > 0:
		// npm:name@1.2 and image:tag@sha256:… have the same punctuation.
		found = all(user, isDotted) && isHostName(rest[sign+1:]) && !isSpecPrefix(user) && mayBePassword(rest[:sign])
	default:
		found = all(user, func(c byte) bool { return isAlnum(c) || c == '/' }) && opaque(user) && all(rest, isSlug) && opaque(rest)
	}
	if !found {
		return -1
	}
	return len(user)
}

func isHostName(text string) bool {
	host := text[:skip(text, 0, isDotted)]
	isVersion := host == "" || isDigit(host[0]) && strings.Count(host, ".") != 3
	return !isVersion && !strings.HasPrefix(host, "sha")
}

func isSpecPrefix(word string) bool {
	return among(word, "npm", "jsr", "pypi", "pipx", "github", "gitlab", "bitbucket", "go", "cargo", "mailto", "jdbc")
}

// bareKey matches a generated string that is a whole argument: some servers
// take their key by position, or after a one-letter flag.
func bareKey(previous, arg string) bool {
	if len(arg) < 16 || arg[0] == '-' || !all(arg, isSlug) {
		return false
	}
	if all(arg, func(c byte) bool { return isHex(c) || c == '-' }) {
		// Ids and commits look the same, and a long flag says when it takes one.
		return len(arg) >= 32 && !namesAnID(previous) && !Placeholder(arg)
	}
	long := len(arg) >= 24 || len(previous) == 2 && previous[0] == '-' || all(arg, isAlnum)
	return long && opaque(arg) && (count(arg, isUpper) > 0 && count(arg, isLower) > 0 || all(arg, isAlnum) && len(arg) >= 32)
}

func namesAnID(flag string) bool {
	if !strings.HasPrefix(flag, "--") || !isBareFlag(flag) {
		return false
	}
	words := wordsOf(flag)
	if len(words) == 0 {
		return false
	}
	last := words[len(words)-1]
	return describes(last) || among(last, "commit", "rev", "revision", "sha", "hash", "digest",
		"tenant", "subscription", "account", "workspace", "org", "database")
}

// appendUnnamed adds the secrets among the words of a script.
func appendUnnamed(spans []span, script string) []span {
	var words commandWords
	for i := skip(script, 0, isSpace); i < len(script); i = skip(script, i, isSpace) {
		word := span{i, skip(script, i, func(c byte) bool { return !isSpace(c) && !isQuote(c) })}
		flag := script[word.start:word.end]
		if isQuote(at(script, word.end)) && (flag == "" || flag == "-p" || flag == "-u") {
			if flag != "" {
				words.previous = flag
			}
			word = readValue(script, word.end, 0)
		}
		if s := words.secretIn(script[word.start:word.end]); s.start < s.end {
			spans = append(spans, span{word.start + s.start, word.start + s.end})
		}
		i = word.end + 1
	}
	return spans
}
