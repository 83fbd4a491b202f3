package render

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/tty"
)

// each converts every item.
func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// join puts the texts of the items together.
func join[T any](items []T, separator string, text func(T) string) string {
	return strings.Join(each(items, text), separator)
}

// widest is the width of the longest of the items' texts. There must be one.
func widest[T any](items []T, text func(T) string) int {
	return slices.Max(each(each(items, text), tty.Width))
}

// runs cuts a list wherever an item does not belong with the first of its run.
func runs[T any](items []T, together func(first, next T) bool) [][]T {
	var groups [][]T
	for start, end := 0, 1; start < len(items); end++ {
		if end == len(items) || !together(items[start], items[end]) {
			groups, start = append(groups, items[start:end]), end
		}
	}
	return groups
}

// countBy counts the items of each kind.
func countBy[T any, K comparable](items []T, kind func(T) K) map[K]int {
	counts := map[K]int{}
	for _, item := range items {
		counts[kind(item)]++
	}
	return counts
}
