package fleet

import (
	"context"
	"errors"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// The sources of a list of tools.
const (
	Live   = "live"
	Readme = report.FromReadme
)

// Drift is how a server's tools differ from those that the registry knows. Its names are masked.
type Drift struct {
	Source         string
	Added, Removed []string
	// Skipped says why there is no list to compare.
	Skipped string
}

// Changed reports whether any tool was added or removed. It is false for nil.
func (d *Drift) Changed() bool { return d != nil && len(d.Added)+len(d.Removed) > 0 }

func compareTools(source string, known, found []string) *Drift {
	known, found = maskAll(known), maskAll(found)
	return &Drift{Source: source, Added: without(found, known), Removed: without(known, found)}
}

func maskAll(names []string) []string {
	masked := make([]string, len(names))
	for i, name := range names {
		masked[i] = secret.Mask(name)
	}
	return sortedSet(masked)
}

// without leaves out of names those in the sorted list.
func without(names, sorted []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := slices.BinarySearch(sorted, name)
		return found
	})
}

// readmeDrift compares the known tools with those in the README of a package's repository.
func readmeDrift(ctx context.Context, github *upstream.GitHub, known []string, latest release) *Drift {
	skipped := func(reason string) *Drift { return &Drift{Source: Readme, Skipped: reason} }
	repo, named := upstream.ParseRepo(latest.repository)
	switch {
	case latest.err != nil:
		return skipped("its repository is unknown: " + latest.err.Error())
	case !named:
		return skipped("the package names no repository")
	case !repo.OnGitHub():
		return skipped("its repository is not on GitHub")
	}
	text, err := github.Readme(ctx, repo, latest.folder)
	switch {
	case errors.Is(err, upstream.ErrNotFound):
		return skipped("its repository has no README")
	case upstream.RateLimited(err):
		return skipped(err.Error() + "; GITHUB_TOKEN raises the limit")
	case err != nil:
		return skipped(err.Error())
	}
	tools := extractTools(text)
	if len(tools.names) == 0 {
		return skipped("its README names no tools")
	}
	drift := compareTools(Readme, known, tools.names)
	// That a name such as get-docs was not extracted says nothing, as it never could be.
	drift.Removed = slices.DeleteFunc(without(drift.Removed, tools.unquoted), func(name string) bool { return !isToolName(name) })
	return drift
}
