package client

import (
	"cmp"
	"slices"
	"strings"
)

// Loading is when a client sends tool schemas to the model.
type Loading string

// The ways of loading. The zero value means that we do not know.
const (
	Upfront  Loading = "upfront"
	Deferred Loading = "deferred"
)

// Tools holds what a client does with a server's tools.
type Tools struct {
	Loading Loading
	// MaxCount is the most tools that it takes from all servers together.
	MaxCount      int
	CountEvidence Evidence
	// MaxName is the longest tool name that it takes.
	MaxName int
	// FilterHint names the client's tool filter, where that is no key of the entry.
	FilterHint string
	// Outside writes that filter.
	Outside *OutsideFilter
}

// FilterHint names the setting that hides some of a server's tools, or gives "" where we know none.
func (c *Client) FilterHint() string {
	return cmp.Or(c.Dialect.AllowKey, c.Dialect.DenyKey, c.Tools.FilterHint)
}

// Filter is the client's own limit on a server's tools. Patterns may hold *.
type Filter struct {
	// Allow is nil where every tool is allowed.
	Allow []string
	Deny  []string
}

// Permits reports whether the client offers that tool to the model.
func (f Filter) Permits(tool string) bool {
	matches := func(pattern string) bool { return Match(pattern, tool) }
	return (f.Allow == nil || slices.ContainsFunc(f.Allow, matches)) && !slices.ContainsFunc(f.Deny, matches)
}

// Limits reports whether the filter can hide anything.
func (f Filter) Limits() bool {
	return len(f.Deny) > 0 || f.Allow != nil && !slices.Contains(f.Allow, "*")
}

// Match reports whether text fits a pattern in which * stands for any run of characters.
func Match(pattern, text string) bool {
	parts := strings.Split(pattern, "*")
	if len(parts) == 1 {
		return pattern == text
	}
	text, ok := strings.CutPrefix(text, parts[0])
	for _, part := range parts[1 : len(parts)-1] {
		if ok {
			_, text, ok = strings.Cut(text, part)
		}
	}
	return ok && strings.HasSuffix(text, parts[len(parts)-1])
}
