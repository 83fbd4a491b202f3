package secret

import (
	"slices"
	"strings"
)

// Placeholder reports whether value, or a part of it, is an example's stand-in
// that its owner was meant to replace.
func Placeholder(value string) bool {
	if len(value) < 3 {
		return false
	}
	switch strings.ToLower(strings.TrimSpace(value)) {
	case "todo", "tbd", "fixme", "placeholder", "redacted", "[redacted]":
		// In small letters, todo is as likely the name of a list or a server.
		return value != "todo"
	}
	for i := 0; i < len(value); i++ {
		if end := referenceEnd(value, i); end > 0 {
			i = end - 1
			continue
		}
		if value[i] == '<' && angledAt(value, i) && !isTagInProse(value, i) || value[i] == '{' && bracedNameAt(value, i) {
			return true
		}
		if !isSlug(value[i]) {
			continue
		}
		end := skip(value, i, isSlug)
		// The name in NAME=value is not the part to fill in, nor is a flag.
		if at(value, end) != '=' && value[i] != '-' && placeholderAt(value, i, end) {
			return true
		}
		i = end - 1
	}
	return asksInWords(value)
}

// asksInWords matches "your api key" and "[paste token here]", and not the title "Your notes".
func asksInWords(value string) bool {
	if len(value) >= 48 || !strings.Contains(value, " ") || !all(strings.Trim(value, "[](){}"), func(c byte) bool { return isLetter(c) || c == ' ' }) {
		return false
	}
	words := wordsOf(value)
	if len(words) < 2 || !placeholderWords(value) {
		return false
	}
	last := words[len(words)-1]
	return thingToFillIn(last) && last != "project" && last != "company" || last == "here" && slices.ContainsFunc(words, thingToFillIn)
}

// isTagInProse matches the <thinking> of a prompt: one small word that names nothing to fill in, among others.
func isTagInProse(value string, i int) bool {
	end := skip(value, i+1, isLower)
	return at(value, end) == '>' && isBlank(at(value, i-1)) && isBlank(at(value, end+1)) && isLetter(at(value, end+2)) && !thingToFillIn(value[i+1:end])
}

// bracedNameAt matches the {API_KEY} of a vendor's instructions, which no client fills in.
func bracedNameAt(value string, i int) bool {
	end := skip(value, i+1, func(c byte) bool { return isUpper(c) || c == '_' })
	return at(value, end) == '}' && strengthOf(value[i+1:end]) >= likely
}

func placeholderAt(value string, start, end int) bool {
	word := value[start:end]
	if strings.EqualFold(word, "path") && oneOf(at(value, end), `/\`) && hasPrefixFold(value[end+1:], "to") && oneOf(at(value, end+3), `/\`) {
		return true
	}
	if parent := strings.TrimRight(value[max(0, start-8):start], `/\`); strings.EqualFold(word, "username") && (strings.HasSuffix(parent, "Users") || strings.HasSuffix(parent, "/home")) {
		return true
	}
	if strings.HasPrefix(value[end:], "...") && (strings.HasPrefix(word, "sk-") || oneOf(word[len(word)-1], "-_")) && len(word) < 16 {
		return true
	}
	return crossedOut(word) || placeholderWords(word)
}

// crossedOut matches xxx, sk-xxxx and xxxx-xxxx, but not mktemp's tmp.XXXXXX
// or a real token that happens to hold three of the letter.
func crossedOut(word string) bool {
	crosses := count(word, func(c byte) bool { return c == 'x' || c == 'X' })
	if crosses < 3 {
		return false
	}
	body := word[strings.LastIndexAny(word, "-_")+1:]
	if len(body) >= 3 && strings.Trim(body, "xX") == "" {
		return !opaque(word[:len(word)-len(body)])
	}
	return crosses >= 8 && crosses*3 >= len(word)*2
}

// angledAt matches <api key>, and not a redirection, a tag or an address.
func angledAt(value string, i int) bool {
	end := skip(value, i+1, func(c byte) bool { return isDotted(c) || oneOf(c, " /'") || c >= 0x80 })
	inner := value[i+1 : end]
	if at(value, end) != '>' || len(inner) < 2 || len(inner) > 80 || !isLetter(inner[0]) && inner[0] < 0x80 {
		return false
	}
	redirection := oneOf(inner[len(inner)-1], " /") || isDigit(inner[len(inner)-1]) && strings.Contains(inner, " ") || at(value, end+1) == '&'
	markup := at(value, i-1) == '?' || at(value, i-1) == 'P' && at(value, i-2) == '?' || strings.Contains(value[end:min(len(value), end+longestReference)], "</")
	inPassword := isAlnum(at(value, i-1)) && isAlnum(at(value, end+1))
	return !redirection && !markup && !inPassword && !opaque(inner)
}

// placeholderWords matches names that address the reader: YOUR_KEY,
// token-goes-here, REPLACE_ME.
func placeholderWords(text string) bool {
	if len(text) < 7 || len(text) > 96 {
		return false
	}
	words := wordsOf(text)
	if slices.ContainsFunc(words, func(w string) bool { return len(w) > 24 }) || changesOfClass(text) > 6 {
		return false
	}
	named := slices.ContainsFunc(words, thingToFillIn)
	for i, word := range words {
		next := ""
		if i+1 < len(words) {
			next = words[i+1]
		}
		var addresses bool
		switch word {
		case "changeme", "changeit", "replaceme", "changethis":
			addresses = true
		case "your":
			addresses = next != "" && (i == 0 || named && i <= 3)
		case "here":
			addresses = next == "" && named
		case "placeholder":
			addresses = named
		case "change", "replace", "fill":
			addresses = next == "me" || next == "this" || next == "with" && word == "replace" || next == "in" && word == "fill"
		case "insert", "paste", "enter":
			addresses = i == 0 && slices.ContainsFunc(words, func(w string) bool { return keyword(w) >= likely })
		default:
			rest, joined := strings.CutPrefix(word, "your")
			addresses = joined && thingToFillIn(strings.TrimSuffix(rest, "here"))
		}
		if addresses {
			return true
		}
	}
	return false
}

func thingToFillIn(word string) bool {
	return among(word, "id", "url", "name", "username", "user", "email", "domain", "host", "path", "project", "org",
		"company", "value", "api", "string", "database", "instance") || keyword(word) != plain
}

// echoesName reports whether a value under a secret's name only names the
// secret again: API_KEY, my-token, {password}. Elsewhere that is ordinary text.
func echoesName(value string) bool {
	inner := strings.Trim(value, "{}[]_")
	if inner == "" || !all(inner, isSlug) || !wordy(inner) {
		return false
	}
	if count(inner, isLower) == 0 && strings.Contains(inner, "_") && count(inner, isDigit) == 0 && !strings.Contains(inner, "SECRET_") || inner != value && value[0] != '_' {
		return strengthOf(inner) >= likely
	}
	return !slices.ContainsFunc(wordsOf(inner), func(word string) bool {
		return !among(word, "my", "api", "access", "example", "sample", "dummy", "personal", "key", "token", "apikey")
	})
}
