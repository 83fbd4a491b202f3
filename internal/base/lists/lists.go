// Package lists has the few operations on slices that the standard library lacks.
package lists

import (
	"cmp"
	"slices"
	"strings"
)

// SortedSet gives each item once, in order, and leaves its argument as it is.
func SortedSet[T cmp.Ordered](items []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}

// GroupBy gathers the items that share a key, in the order of their first.
func GroupBy[T any, K comparable](items []T, keyOf func(T) K) [][]T {
	if len(items) == 1 {
		return [][]T{slices.Clip(items)}
	}
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, seen := index[key]; !seen {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], item)
	}
	return groups
}

// Without gives the items that are not among the others, and leaves its arguments as they are.
func Without[T comparable](items, others []T) []T {
	unwanted := make(map[T]bool, len(others))
	for _, other := range others {
		unwanted[other] = true
	}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return unwanted[item] })
}

// AppendNew is append for the items that the list does not hold yet.
func AppendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// HasPrefix reports whether a list starts with those items.
func HasPrefix[T comparable](list, prefix []T) bool {
	return len(prefix) <= len(list) && slices.Equal(list[:len(prefix)], prefix)
}

// JoinFilled joins the parts that are not empty.
func JoinFilled(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}

// TrueFirst compares for a sort that puts true before false.
func TrueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
