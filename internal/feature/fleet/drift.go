package fleet

import (
	"context"
	"errors"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// live is the source of a list of tools that the server gave itself.
const live = "live"

func compareTools(source string, known, found []string) *report.ToolDrift {
	known, found = maskAll(secret.Mask, known), maskAll(secret.Mask, found)
	added, removed := lists.Without(found, known), lists.Without(known, found)
	return &report.ToolDrift{Source: source, Added: report.List(added), Removed: report.List(removed)}
}

// uncompared says why there is no list to compare.
func uncompared(source, reason string) *report.ToolDrift {
	return &report.ToolDrift{Source: source, Added: []string{}, Removed: []string{}, Skipped: masked(reason)}
}

func maskAll(mask func(string) string, names []string) []string {
	var all []string
	for _, name := range names {
		all = append(all, mask(name))
	}
	return lists.SortedSet(all)
}

// readmeDrift compares the known tools with those in the README of a package's repository.
func readmeDrift(ctx context.Context, github *upstream.GitHub, known []string, latest release) *report.ToolDrift {
	skipped := func(reason string) *report.ToolDrift { return uncompared(report.FromReadme, reason) }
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
	drift := compareTools(report.FromReadme, known, tools.names)
	// That a name such as get-docs was not extracted says nothing, as it never could be.
	drift.Removed = slices.DeleteFunc(lists.Without(drift.Removed, tools.unquoted), func(name string) bool { return !isToolName(name) })
	return drift
}
