package secret

import (
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
)

// Publishable reports whether a key is made to be shipped to browsers, by its own claims or by its name.
// No name makes that of a token of another known shape. It is masked all the same.
func Publishable(name, key string) bool {
	words := wordsOf(name)
	has := func(some ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(some, word) })
	}
	isBundled := anyOf(name, strings.HasPrefix, "VITE_", "REACT_APP_", "VUE_APP_", "GATSBY_") || has("public", "publishable")
	isForBrowsers := (isBundled || has("firebase") || has("algolia") && has("search")) && has("key") && !has("secret", "private", "admin", "service", "server")
	switch matches := Find(key); {
	case len(matches) > 1 || len(matches) == 1 && matches[0].End-matches[0].Start < len(key):
		return false
	case strings.HasPrefix(key, "eyJ"):
		return roleOf(key) == "anon"
	case len(matches) == 1:
		return strings.HasPrefix(key, "AIza") && isForBrowsers
	}
	return isPublic(key) || anyOf(key, strings.HasPrefix, "pubkey-", "public-token-") || isForBrowsers
}

// roleOf is the database role that a JSON web token claims, or "".
func roleOf(token string) string {
	_, rest, _ := strings.Cut(token, ".")
	encoded, _, _ := strings.Cut(rest, ".")
	var claims struct{ Role string }
	if text, err := base64.RawURLEncoding.DecodeString(encoded); err != nil || json.Unmarshal(text, &claims) != nil {
		return ""
	}
	return claims.Role
}

// stockWords make up the passwords that images ship with and that tutorials use.
var stockWords = strings.Fields(`
	postgres postgresql pg mysql mariadb mongo mongodb redis neo j elastic rabbitmq clickhouse minio minioadmin oracle grafana airflow
	supabase prisma docker root admin guest user sa app db database dev development local localhost test testing demo example sample
	default dummy my super secret password passwd pass pwd pw changeme change me changeit mysecretpassword key token api
	1 4 123 1234 12345 123456 12345678`)

// Stock reports whether a password is a default or a tutorial's, or merely repeats one of the names beside it.
func Stock(password string, names ...string) bool {
	scheme := password[:schemeLength(password)]
	password = password[len(scheme):]
	if login, err := base64.StdEncoding.DecodeString(password); err == nil && hasPrefixFold(scheme, "basic") {
		user, rest, _ := strings.Cut(string(login), ":")
		password, names = rest, []string{user}
	}
	known := slices.Clone(stockWords)
	for _, name := range names {
		if len(name) <= 24 && count(name, isDigit) == 0 {
			known = append(known, wordsOf(name)...)
		}
	}
	isKnown := func(word string) bool {
		// As in devpassword.
		return slices.ContainsFunc(known, func(first string) bool {
			rest, opens := strings.CutPrefix(word, first)
			return opens && (rest == "" || slices.Contains(known, rest))
		})
	}
	words := wordsOf(password)
	return len(words) > 0 && len(words) <= 3 && all(password, isSlug) && !slices.ContainsFunc(words, func(word string) bool { return !isKnown(word) })
}
