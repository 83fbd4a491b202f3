package secret

import (
	"cmp"
	"slices"
)

// Literal is a secret at bytes Start to End of an argument, with the name that it is given, if any.
type Literal struct {
	Name       string
	Start, End int
}

// Literals finds every secret in args[i], by shape or by name, in order and without overlap.
func Literals(args []string, i int) []Literal {
	var found []Literal
	for _, p := range pairsInArg(args, i) {
		for _, part := range p.secret {
			// What joins it to a reference is no part of it.
			if at(args[i], part.start-1) == '}' {
				part.start = skip(args[i][:part.end], part.start, func(c byte) bool { return oneOf(c, ":,;/") })
			}
			if at(args[i], part.end) == '$' {
				part.end = max(part.start, skipBack(args[i], part.end, func(c byte) bool { return oneOf(c, ":,;/") }))
			}
			if !p.doubtful {
				found = append(found, Literal{p.name, part.start, part.end})
			}
		}
	}
	for _, m := range Find(args[i]) {
		found = append(found, Literal{"", m.Start, m.End})
	}
	slices.SortStableFunc(found, func(a, b Literal) int { return cmp.Compare(a.Start, b.Start) })
	var kept []Literal
	for _, l := range found {
		if last := len(kept) - 1; last >= 0 && l.Start < kept[last].End {
			kept[last].End = max(kept[last].End, l.End)
		} else {
			kept = append(kept, l)
		}
	}
	return kept
}
