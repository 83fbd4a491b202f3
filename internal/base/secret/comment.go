package secret

import (
	"cmp"
	"slices"
	"strings"
)

// Commented is a secret in a comment, at bytes Start to End. It has the Kind of a [Match], or else only a Name.
type Commented struct {
	Match
	Name string
}

// InComment finds the secrets in a comment, in order. Most comments are prose, so a name counts for less than in a setting.
func InComment(text string) []Commented {
	var found []Commented
	matches := Find(text)
	for _, m := range matches {
		found = append(found, Commented{Match: m})
	}
	for _, p := range pairsIn(text) {
		if s := p.secret[0]; !p.doubtful && !overlaps(matches, p.value) && isMeantAsValue(text, p) {
			found = append(found, Commented{Match{Start: s.start, End: s.end}, p.name})
		}
	}
	slices.SortFunc(found, func(a, b Commented) int { return cmp.Compare(a.Start, b.Start) })
	return found
}

// isMeantAsValue is false of what follows "password:" or "--token" in a sentence or an example.
func isMeantAsValue(text string, p pair) bool {
	value := text[p.secret[0].start:p.secret[0].end]
	value = strings.TrimRight(value, ".,;:)`")
	switch {
	case generated(value):
		return true
	case len(value) < shortestHidden || strengthOf(p.name) < likely || Stock(value) || VariableName(value) && count(value, isLower) == 0 || anyOf(value, strings.Contains, "...", "…"):
		return false
	case strings.Contains(value, " "):
		return isQuote(at(text, p.value.start-1)) && strengthOf(p.name) >= password && mixesLettersAndDigits(value)
	case isQuote(at(text, p.value.start-1)), at(text, p.value.start-1) == '=':
		return true
	}
	return mixesLettersAndDigits(value) && (!wordy(value) || !strings.ContainsAny(value, "-/"))
}
