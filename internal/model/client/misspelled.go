package client

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/typo"
)

// meant is the known key that a key is, or is a slip for. It is "" where there is none.
func meant(key string, known []string) string {
	if slices.Contains(known, key) {
		return key
	}
	// Short words, and those that start differently, lie close together by chance: uid and uri, auth and oauth.
	const shortest = 4
	bare, near := bareKey(key), ""
	for _, candidate := range known {
		word := bareKey(candidate)
		if word == bare {
			return candidate
		}
		if at, oneSlip := typo.At(bare, word); oneSlip && at > 0 && len(word) >= shortest && near == "" {
			near = candidate
		}
	}
	return near
}

// bareKey drops case, separators and stray spaces.
func bareKey(key string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, key)
}

// launchKey is the key as which we read one of the entry's. A key that is commented out, as in "_env", is none.
func launchKey(key string) string {
	if isRemark(key) {
		return ""
	}
	return meant(key, launchKeys)
}

// IsLaunchKey reports whether a key says what an entry starts or reaches, in one client or another.
func IsLaunchKey(key string) bool { return launchKey(key) != "" }

// misspelling finds the key that stands in the entry in place of an absent one, or gives "".
func (e *Entry) misspelling(own string) string {
	for _, field := range e.Node.Members() {
		if e.Node.Get(own) == nil && !isRemark(field.Key) && meant(field.Key, []string{own}) != "" {
			return field.Key
		}
	}
	return ""
}

// NoteMisspelled reports each key that is a slip for one of the client's, which the entry lacks.
func (e *Entry) NoteMisspelled(known []string) {
	for _, field := range e.Node.Members() {
		if isRemark(field.Key) || slices.Contains(known, field.Key) || IsLaunchKey(field.Key) {
			continue
		}
		own := meant(field.Key, known)
		isReported := slices.ContainsFunc(e.Problems, func(p Problem) bool { return p.Subject == own })
		if own != "" && e.Node.Get(own) == nil && !isReported {
			e.ignoreFor(field.Key, own)
		}
	}
}

// ignoreFor records that the client passes over a key, and would read it under its own name.
func (e *Entry) ignoreFor(key, own string) {
	problem := Problem{Message: e.Source.Client.Verb(e.Dialect().Shape, fmt.Sprintf("ignores %q", key)), Remedy: fmt.Sprintf("move what it holds into %q", own)}
	if e.Node.Get(own) == nil {
		problem.Remedy = fmt.Sprintf("rename it to %q", own)
		problem.Edits = []document.Edit{document.Rename(e.Route.To(key), own)}
	}
	if e.wouldShortenStart(key, own) {
		problem.Remedy, problem.Edits = problem.Remedy+", if that is time enough for the server to start", nil
	}
	e.Ignore(key, problem)
}

// wouldShortenStart reports whether a key, once it is read as own, gives the server less time than it has now.
func (e *Entry) wouldShortenStart(key, own string) bool {
	limit := e.Source.Client.Protocol.Limit
	return slices.ContainsFunc(limit.Keys, func(k LimitKey) bool {
		wait, _ := duration(e.Node.Get(key).Scalar(), k.Unit)
		return k.Name == own && wait < limit.Default
	})
}
