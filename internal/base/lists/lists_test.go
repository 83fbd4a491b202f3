package lists

import (
	"fmt"
	"testing"
)

func TestOrderOfResults(t *testing.T) {
	words := []string{"cc", "b", "aa", "b"}
	got := fmt.Sprint(SortedSet(words), GroupBy(words, func(word string) int { return len(word) }), words)
	if want := "[aa b cc] [[cc aa] [b b]] [cc b aa b]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
