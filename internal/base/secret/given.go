package secret

import (
	"slices"
	"strings"
)

// Given sorts what a server is given by how surely each value is a secret. The zero Given is empty.
type Given struct {
	// Secrets are hidden wherever they recur.
	Secrets []string
	// Values are the others of its variables and headers. They are hidden in all that the server says.
	Values []string
	// Settings are plain words, as in TOOLSETS=issues. To hide them would garble the names of tools, so Masker does not.
	Settings []string
}

// AddVariable notes a variable or a header that an entry sets.
func (g *Given) AddVariable(name, value string) {
	switch {
	case Inline(name, value):
		g.Secrets = append(g.Secrets, value)
	case SensitiveName(name):
		g.Values = append(g.Values, value)
	default:
		g.addUnnamed(value)
	}
	g.addWithin(value)
}

// AddInherited notes the secrets among NAME=value pairs, most of which are none.
func (g *Given) AddInherited(environ ...string) {
	for _, pair := range environ {
		name, value, _ := strings.Cut(pair, "=")
		if SensitiveName(name) {
			g.AddVariable(name, value)
			continue
		}
		for _, m := range Find(value) {
			g.Values = append(g.Values, value[m.Start:m.End])
		}
	}
}

// AddWords notes all that [MaskArgs] hides in a command line or a URL. A server may repeat it alone, without what marks it.
func (g *Given) AddWords(words ...string) {
	for _, named := range InlineInArgs(words) {
		g.Secrets = append(g.Secrets, named.Value)
	}
	var line commandWords
	for i, word := range words {
		for _, s := range line.hiddenIn(words, i) {
			if part := word[s.start:s.end]; looksLikeKey(part) {
				g.Secrets = append(g.Secrets, part)
			} else {
				g.addUnnamed(part)
			}
		}
		g.addWithin(word)
	}
}

// Add notes all that another server is given.
func (g *Given) Add(other Given) {
	g.Secrets = append(g.Secrets, other.Secrets...)
	g.Values = append(g.Values, other.Values...)
	g.Settings = append(g.Settings, other.Settings...)
}

// addWithin notes all that [Mask] hides in a text.
func (g *Given) addWithin(text string) {
	for _, s := range secretSpans(text) {
		if part := text[s.start:s.end]; looksLikeKey(part) {
			g.Secrets = append(g.Secrets, part)
		} else {
			g.Values = append(g.Values, part)
		}
	}
}

func looksLikeKey(part string) bool { return generated(part) && !isPath(part) }

func (g *Given) addUnnamed(value string) {
	const longestWord = 12
	if len(value) <= longestWord && all(value, isLower) {
		g.Settings = append(g.Settings, value)
	} else {
		g.Values = append(g.Values, value)
	}
}

// Masker hides the secrets and the other values in what the server says.
func (g Given) Masker() Masker { return NewMasker(slices.Concat(g.Secrets, g.Values)...) }
