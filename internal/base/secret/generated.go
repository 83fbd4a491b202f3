package secret

import (
	"slices"
	"strings"
)

// generated reports whether a value is random through and through, past a prefix such as "sk-ant-".
// Unlike opaque, it is false of a long word with a number in it.
func generated(value string) bool {
	body := value[prefixLength(value):]
	isWord := len(body) >= 12 && !strings.ContainsAny(body, " \n\"'")
	isHexadecimal := len(body) >= 24 && all(body, isHex) && mixesLettersAndDigits(body)
	return isHexadecimal || isWord && !wordy(body) && changesOfClass(body)*4 > len(body) || isBase64Key(value)
}

// prefixLength is that of the small words with which an issuer opens its keys.
func prefixLength(value string) int {
	for length := 0; ; {
		end := skip(value, skip(value, length, isLower), isDigit)
		if end-length < 2 || end-length > 10 || !isLower(value[length]) || !oneOf(at(value, end), "-_") {
			return length
		}
		length = end + 1
	}
}

// isBase64Key tells random bytes in base64 or base64url from the paths and names that are spelled with the same characters.
func isBase64Key(word string) bool {
	const shortest = 20
	body := strings.TrimSuffix(strings.TrimSuffix(word, "="), "=")
	isStandard := all(body, func(c byte) bool { return isAlnum(c) || c == '+' || c == '/' })
	if len(body) < shortest || !isStandard && !all(body, isSlug) || count(body, isUpper) == 0 || count(body, isLower) == 0 {
		return false
	}
	isPadded := len(body) < len(word)
	if isPadded && len(word)%4 != 0 || !isPadded && opensWithUsualFolder(body) || holdsDigest(body) {
		return false
	}
	return randomness(body)+oddsByForm(body, isPadded) > 0
}

// oddsByForm is on the scale of randomness.
func oddsByForm(body string, isPadded bool) (odds int) {
	const hint = 12
	if isPadded {
		odds += 3 * hint
	}
	if strings.Contains(body, "+") && !strings.Contains(body, "++") {
		odds += 2 * hint
	}
	// What 24, 30, 32, 48 and 64 bytes come to. A key has few separators.
	if slices.Contains([]int{32, 40, 43, 64, 86}, len(body)) && count(body, isAlnum)*8 >= len(body)*7 {
		odds += 2 * hint
	}
	if first, _, nested := strings.Cut(strings.TrimPrefix(body, "/"), "/"); nested && len(first) >= 3 && all(first, isLower) {
		odds -= 2 * hint
	}
	return odds
}

// holdsDigest matches an integrity value, and a name with a hash in it.
func holdsDigest(word string) bool {
	for i := 0; i < len(word); i++ {
		end := skip(word, i, func(c byte) bool { return isHex(c) && !isUpper(c) })
		if end-i >= 14 {
			return true
		}
		i = end
	}
	return anyOf(word, strings.HasPrefix, "sha256-", "sha384-", "sha512-")
}

// opensWithUsualFolder matches a path that may have a generated name further on.
func opensWithUsualFolder(word string) bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(word, "/"), "/")
	return among(first, "tmp", "home", "root", "usr", "var", "opt", "etc", "srv", "mnt", "run", "media", "private", "data", "app",
		"Users", "Volumes", "Applications", "Library", "projects", "folders")
}

// The kinds of character that tell writing from chance.
const (
	vowel = iota
	consonant
	rareConsonant
	capital
	digit
	separator
	kinds
)

func kindOf(c byte) int {
	switch {
	case oneOf(c, "aeiou"):
		return vowel
	case oneOf(c, "jkqvwxyz"):
		return rareConsonant
	case isLower(c):
		return consonant
	case isUpper(c):
		return capital
	case isDigit(c):
		return digit
	}
	return separator
}

// oddsOfChance says how much likelier one kind follows another in base64 than in paths and names, as about 4·ln of the ratio.
// It was counted on the Go distribution's paths and identifiers, and lowered around separators for names like Heron-3-8B.
var oddsOfChance = [kinds][kinds]int8{
	vowel:         {-1, -5, 2, 6, 8, -2},
	consonant:     {-6, -2, 5, 4, 7, -3},
	rareConsonant: {-6, -1, 9, 3, 5, -2},
	capital:       {-7, -2, 3, 2, 6, 0},
	digit:         {7, 6, 6, 4, -5, -7},
	separator:     {-3, -4, 3, -1, -1, 8},
}

// randomness is above zero where chance explains a word better than writing does.
func randomness(word string) int {
	odds := 0
	for i := 1; i < len(word); i++ {
		odds += int(oddsOfChance[kindOf(word[i-1])][kindOf(word[i])])
	}
	return odds
}

func mixesLettersAndDigits(text string) bool {
	return count(text, isLetter) > 0 && count(text, isDigit) > 0
}
