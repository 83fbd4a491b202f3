package catalog

import (
	"encoding/json"
	"slices"
	"strings"
)

// Filter is a server's own way to offer fewer tools, or "" if it has none. Some are deny lists or read-only switches.
// It is spelled --flag, ?parameter=, X-Header or VARIABLE, and in a user's file may go on with an example.
type Filter string

// FilterKind says where a filter is set.
type FilterKind string

// The kinds of filter. An image takes its flag after its name.
const (
	FilterFlag      FilterKind = "flag"
	FilterParameter FilterKind = "URL parameter"
	FilterHeader    FilterKind = "header"
	FilterVariable  FilterKind = "variable"
)

// Parse gives the filter's kind and bare name, such as --toolsets or features. Both are "" for no filter.
func (f Filter) Parse() (kind FilterKind, name string) {
	words := strings.FieldsFunc(string(f), func(r rune) bool { return strings.ContainsRune(" =:,`()", r) })
	if len(words) == 0 {
		return "", ""
	}
	// People write sentences here too, as in "use --caps to limit".
	named := slices.IndexFunc(words, func(word string) bool {
		return len(word) > 1 && strings.ContainsAny(word[:1], "-?") || strings.HasPrefix(word, "X-") ||
			len(word) > 3 && word == strings.ToUpper(word)
	})
	name = words[max(named, 0)]
	switch {
	case strings.HasPrefix(name, "-"):
		return FilterFlag, name
	case strings.HasPrefix(name, "?"):
		return FilterParameter, name[1:]
	case strings.HasPrefix(name, "X-"):
		return FilterHeader, name
	}
	return FilterVariable, name
}

// UnmarshalJSON also takes a list of strings.
func (f *Filter) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(f))
	}
	var list []string
	err := json.Unmarshal(data, &list)
	*f = Filter(strings.Join(list, ", "))
	return err
}
