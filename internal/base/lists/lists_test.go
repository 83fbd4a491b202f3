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

func TestAppendNewAddsEachItemOnce(t *testing.T) {
	if got := fmt.Sprint(AppendNew([]int{3, 1}, 2, 1, 2)); got != "[3 1 2]" {
		t.Errorf("got %s", got)
	}
}

func TestHasPrefixLooksNoFurtherThanTheLength(t *testing.T) {
	all := []int{1, 2, 3}
	got := fmt.Sprint(HasPrefix(all, nil), HasPrefix(all, all[:2]), HasPrefix(all, all), HasPrefix(all, all[1:]), HasPrefix(all[:2], all))
	if want := "true true true false false"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
