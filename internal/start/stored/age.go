package stored

import (
	"cmp"
	"slices"
	"time"
)

// arrivals dates the tools of a fresh list that an earlier one lacked.
func arrivals(earlier *Listed, names []string, now time.Time) map[string]time.Time {
	if earlier == nil {
		return nil
	}
	added := map[string]time.Time{}
	for _, name := range names {
		if at, known := earlier.Added[name]; known {
			added[name] = at
		} else if !slices.Contains(earlier.Names, name) {
			added[name] = now
		}
	}
	return added
}

// FirstListed gives the earliest time at which some lists of one server had a tool, and whether it had to be added.
func FirstListed(lists []Listed, tool string) (first time.Time, wasAdded bool) {
	for _, list := range lists {
		at, isAddition := list.Added[tool]
		isListed := slices.Contains(list.Names, tool)
		wasAdded = wasAdded || isAddition || !isListed
		if !isAddition {
			at = cmp.Or(list.Since, list.At)
		}
		if isListed && (first.IsZero() || at.Before(first)) {
			first = at
		}
	}
	return first, wasAdded
}
