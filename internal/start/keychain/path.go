package keychain

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/model/grants"
	"github.com/mcpvet/mcpvet/internal/start/resolve"
)

// searchPath keeps those folders of a PATH that no checkout can have named, and adds the granted ones that it lacks.
func searchPath(g grants.Grant, given string) (path string, foreign []string) {
	var kept []string
	for _, dir := range filepath.SplitList(given) {
		isGranted := slices.ContainsFunc(g.Path, func(granted string) bool { return differOnlyInVersion(granted, dir) })
		if isGranted || resolve.IsUsualFolder(g.Home(), dir) {
			kept = append(kept, dir)
		} else {
			foreign = append(foreign, dir)
		}
	}
	missing := lists.Without(g.Path, kept)
	return strings.Join(append(kept, missing...), string(os.PathListSeparator)), foreign
}

// differOnlyInVersion takes …/node/v22.1.0/bin for …/node/v20.3.1/bin, and one of fnm's per-shell links for another.
func differOnlyInVersion(a, b string) bool {
	isVersion := func(name string) bool {
		digits := strings.TrimPrefix(name, "v")
		return strings.Trim(digits, "0123456789._") == "" && strings.ContainsAny(strings.Trim(digits, "._"), "._")
	}
	return slices.EqualFunc(strings.Split(filepath.ToSlash(a), "/"), strings.Split(filepath.ToSlash(b), "/"), func(x, y string) bool {
		return x == y || isVersion(x) && isVersion(y)
	})
}
