package main

import (
	"maps"
	"slices"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func TestLicensesOfAPackage(t *testing.T) {
	for name, c := range map[string]struct{ files, want []string }{
		"at the root":     {[]string{"LICENSE-MIT", "NOTICE", "README.md"}, []string{"m v1: LICENSE-MIT", "m v1: NOTICE"}},
		"on the way up":   {[]string{"COPYING", "a/Licence.txt", "unlinked/LICENSE"}, []string{"m v1: COPYING", "m v1: a/Licence.txt"}},
		"only lookalikes": {[]string{"license.go", "licenses.json", "licenses/x", "../LICENSE"}, nil},
	} {
		m := hosttest.New(t)
		for _, file := range append(c.files, "a/b/b.go") {
			hosttest.Write(t, m, file, "text")
		}
		found, err := linkedPackage{hosttest.Path(m, "a/b"), &module{Path: "m", Version: "v1", Dir: m.Project}}.licenses()
		if got := slices.Sorted(maps.Keys(found)); !slices.Equal(got, c.want) || (err != nil) != (c.want == nil) {
			t.Errorf("%s: got %q and %v, want %q", name, got, err, c.want)
		}
	}
}
