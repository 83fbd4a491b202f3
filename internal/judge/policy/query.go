package policy

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
)

// Query asks for packages, in the words of a policy's lists.
type Query []packagePattern

// ParseQuery takes a pattern without an ecosystem for one in any.
func ParseQuery(text string) (q Query, err error) {
	all := []string{launch.NPM, launch.PyPI, launch.OCI, launch.Git, launch.Other}
	if ecosystem, _, found := strings.Cut(text, ":"); found && slices.Contains(all, strings.ToLower(ecosystem)) {
		p, err := parsePackage(text)
		return Query{p}, err
	}
	for _, ecosystem := range all[:2] {
		p, unfit := parsePackage(ecosystem + ":" + text)
		if unfit == nil {
			q = append(q, p)
		} else if err == nil {
			err = unfit
		}
	}
	// The others take any text for a tag, so a mistyped range would find nothing and look clean.
	if len(q) == 0 {
		return nil, err
	}
	for _, ecosystem := range all[2:] {
		if p, err := parsePackage(ecosystem + ":" + text); err == nil {
			q = append(q, p)
		}
	}
	return q, nil
}

// Finds reports whether the package is one of those asked for, or is not pinned and so may be.
func (q Query) Finds(pkg launch.Package) bool {
	return slices.ContainsFunc(q, func(p packagePattern) bool {
		if !p.names(pkg) {
			return false
		}
		covered, known := p.covers(pkg)
		return covered || !known
	})
}
