package verify

import (
	"context"
	"errors"
	"strings"

	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// checkSource compares the repository that a package declares with the one on record. The publisher writes that field,
// so a match shows consistency, not origin. With none on record there is nothing to compare, and no check.
func (j *job) checkSource(ctx context.Context, declaredURL string) {
	declared, isDeclared := upstream.ParseRepo(declaredURL)
	expected, isExpected := upstream.ParseRepo(j.SourceURL)
	switch {
	case declaredURL == "":
		j.add("source", Note, "the package declares no repository")
	case !isExpected:
	case !isDeclared:
		j.add("source", Fail, "it declares %q, not %s", declaredURL, expected)
	case declared.Same(expected):
		j.add("source", OK, "it declares %s, as on record", declared)
	default:
		renamed, err := j.sameOnGitHub(ctx, declared, expected)
		switch {
		case err != nil:
			j.add("source", Unverified, "it declares %s, not %s; a rename could not be confirmed: %v", declared, expected, err)
		case renamed:
			j.add("source", Note, "it declares %s, which GitHub confirms is %s under another name", declared, expected)
		default:
			j.add("source", Fail, "it declares %s, not %s", declared, expected)
		}
	}
}

// sameOnGitHub reports whether two names lead to one repository. Either may be the old one.
func (j *job) sameOnGitHub(ctx context.Context, a, b upstream.Repo) (bool, error) {
	if !a.OnGitHub() || !b.OnGitHub() {
		return false, nil
	}
	var names []string
	for _, repo := range []upstream.Repo{a, b} {
		found, err := j.Services.GitHub.Repository(ctx, repo)
		if errors.Is(err, upstream.ErrNotFound) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		names = append(names, found.FullName)
	}
	return names[0] != "" && strings.EqualFold(names[0], names[1]), nil
}
