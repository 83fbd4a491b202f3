package secret

import "strings"

// strength is how surely a name says that its value is a secret.
type strength int

const (
	plain         strength = iota
	workingFolder          // PWD: only a value that is no folder and no ordinary word counts
	possible               // AUTH, a bare key: only a value that is no ordinary word counts
	likely                 // TOKEN, API_KEY
	password               // even a short number counts
	pwd                    // a password, unless it is the working folder
)

// SensitiveName reports whether the name of a variable, header, flag or query
// parameter says that it holds a secret.
func SensitiveName(name string) bool { return strengthOf(name) >= possible }

func strengthOf(name string) strength {
	if len(name) > 128 || !mayHoldKeyword(name) {
		return plain
	}
	if name == "PWD" {
		return workingFolder
	}
	words := wordsOf(name)
	if len(words) > 1 && switchWord(words[0]) {
		return plain
	}
	// The last keyword decides, unless a later word makes the value something
	// about the secret: its file, its lifetime, its kind.
	trailing := false
	for i := len(words) - 1; i >= 0; i-- {
		word := words[i]
		s := keyword(word)
		switch {
		case s != plain:
			s = qualified(s, word, words[:i])
			if !trailing {
				return s
			}
			if s >= likely && (word != "key" || i > 0 && keyword(words[i-1]+word) != plain) && !among(word, "pass", "pat", "sas") && s != pwd {
				return possible
			}
		case describes(word):
			return plain
		case !neutral(word):
			trailing = true
		}
	}
	return plain
}

// mayHoldKeyword spares most names the cost of being cut into words.
func mayHoldKeyword(name string) bool {
	for i := 0; i+2 <= len(name); i++ {
		switch string([]byte{name[i] | 0x20, name[i+1] | 0x20}) {
		case "ke", "pa", "pw", "cr", "au", "ok", "jw", "be", "si", "mn", "ps", "sa":
			return true
		}
	}
	return false
}

func keyword(word string) strength {
	switch word {
	case "pass", "pwd", "pw", "psw", "pswd", "passw", "pword", "passcode":
		return password
	case "key", "pat", "authorization", "cookie", "cookies", "jwt", "bearer", "mnemonic", "psk", "sas", "sessionid":
		return likely
	case "auth", "authentication", "credential", "credentials", "creds", "keys", "tokens", "secrets", "sig", "signature":
		return possible
	}
	if anyOf(word, strings.HasSuffix, "password", "passwd", "passphrase", "dbpass", "pgpass", "smtppass", "sshpass", "userpass", "adminpass",
		"rootpass", "keypass", "storepass", "dbpwd", "mysqlpwd", "userpwd", "adminpwd", "rootpwd") {
		return password
	}
	if word != "tiktoken" && anyOf(word, strings.HasSuffix, "token", "secret", "apikey", "accesskey", "secretkey", "privatekey", "authkey", "appkey", "licensekey", "masterkey", "accountkey") {
		return likely
	}
	return plain
}

// qualified weighs a keyword by the words before it.
func qualified(s strength, word string, before []string) strength {
	if len(before) == 0 {
		switch word {
		case "pwd":
			return pwd
		case "key":
			return possible
		}
		return s
	}
	for _, w := range before {
		if w == "publishable" || w == "anon" || w == "public" && s < password && word != "secret" {
			return plain
		}
	}
	if ordinaryAfter(before[len(before)-1], word) {
		return plain
	}
	return s
}

// ordinaryAfter matches the pairs, such as "sort key" and "max tokens", in which a keyword names no secret.
func ordinaryAfter(last, word string) bool {
	switch word {
	case "key", "keys":
		return among(last, "pub", "project", "space", "issue", "team", "cache", "sort", "partition", "primary", "foreign", "row",
			"hash", "range", "idempotency", "routing", "hot", "host", "site", "object", "env", "config", "group", "lookup",
			"shortcut", "index", "field", "name", "id", "org", "organization", "board", "repo", "metadata", "text", "content",
			"tag", "label", "websocket")
	case "tokens":
		return !among(last, "api", "auth", "access", "bearer")
	case "token":
		return among(last, "max", "per", "page", "next", "continuation", "progress", "eos", "bos", "pad",
			"stop", "design", "unexpected")
	case "pass", "pwd":
		return among(last, "first", "second", "single", "multi", "two", "by", "old", "ask")
	}
	return false
}

// switchWord opens the names of settings that are on or off.
func switchWord(word string) bool {
	return among(word, "no", "use", "enable", "disable", "skip", "require", "allow", "has", "is", "show", "hide",
		"ignore", "without", "ask", "prompt", "max", "min", "num", "print", "redact", "mask")
}

func describes(word string) bool {
	return among(word,
		"file", "files", "filename", "filepath", "path", "paths", "dir", "directory", "folder", "location", "url", "uri", "endpoint", "host", "port", "domain", "server",
		"id", "ids", "name", "names", "user", "username", "email", "arn", "ref", "env", "var", "variable", "cmd", "command", "helper", "stdin", "fd",
		"mode", "type", "kind", "method", "scheme", "provider", "source", "backend", "store", "storage", "manager", "vault", "format", "algorithm", "alg", "version",
		"limit", "limits", "count", "budget", "size", "length", "max", "min", "usage", "threshold", "ttl", "timeout", "expiry", "expires", "expiration", "lifetime", "interval", "seconds", "ms", "days",
		"enabled", "disabled", "required", "optional", "prefix", "suffix", "field", "param", "scope", "scopes", "audience", "issuer", "region", "project", "cache", "policy", "strategy", "address", "mint", "symbol", "pattern", "encoding", "model")
}

// neutral words after a keyword leave it what it was: TOKEN_2, KEY_BASE64.
func neutral(word string) bool {
	return among(word, "value", "b", "base", "json", "raw", "string", "str", "data", "content", "pem", "hex", "header",
		"prod", "production", "dev", "staging", "test", "live", "v") || isDigit(word[0])
}

// VariableName reports whether text reads as a variable's name, and not as a key that was pasted in its place.
func VariableName(text string) bool {
	if text == "" || isDigit(text[0]) || !all(text, isWord) {
		return false
	}
	separated := strings.Contains(text, "_")
	if count(text, isLower) == 0 {
		return separated || !opaque(text)
	}
	return wordy(text) && (separated || count(text, isDigit) == 0)
}
