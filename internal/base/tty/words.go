package tty

import (
	"fmt"
	"strconv"
	"strings"
)

// Count words a number of things: "1 file", "2 entries".
func Count(n int, noun string) string {
	switch stem, endsInY := strings.CutSuffix(noun, "y"); {
	case n == 1:
	case endsInY && !strings.HasSuffix(stem, "a") && !strings.HasSuffix(stem, "e"):
		noun = stem + "ies"
	default:
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// CutBytes keeps at most that many bytes, in whole letters, and marks the cut.
func CutBytes(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// CutRunes keeps at most that many letters, and marks the cut.
func CutRunes(text string, limit int) string {
	letters := []rune(text)
	if len(letters) > limit {
		letters = append(letters[:limit], '…')
	}
	return string(letters)
}

// Some lists up to most names. Of more, it lists the first shown and counts the rest.
func Some(names []string, shown, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
