package catalog

import (
	_ "embed" // for the names
	"strings"
)

// wellKnown has a line for each ecosystem: its name, then its packages. A test keeps it in step with the catalog.
//
//go:embed wellknown.txt
var wellKnown string

// WellKnown lists the embedded catalog's packages in one ecosystem (npm, pypi or oci), spelled as their publishers do.
// It is cheap enough for every scan, as it does not decode the catalog.
func WellKnown(ecosystem string) []string {
	for line := range strings.Lines(wellKnown) {
		if names, ok := strings.CutPrefix(line, ecosystem+" "); ok {
			return strings.Fields(names)
		}
	}
	return nil
}
