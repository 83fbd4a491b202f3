package advisory

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/typo"
)

// ecosystem gives our name for the package's, or "" for one that no server is launched from. A name that must mean one
// of ours is an error, since to pass over it would make an affected package look clean.
func (p RecordPackage) ecosystem() (string, error) {
	given := strings.ToLower(strings.TrimSpace(p.Ecosystem))
	switch {
	case given == launch.NPM, given == launch.PyPI, given == launch.OCI:
		return given, nil
	case given == "" && p.Name != "":
		return "", errors.New("a package has no ecosystem")
	case given == "rpm":
		return "", nil
	}
	for _, names := range []string{
		"npm npmjs node nodejs node.js js javascript typescript yarn pnpm", "PyPI pip pipx python uv uvx", "OCI docker dockerhub container image",
	} {
		ours, others, _ := strings.Cut(names, " ")
		if _, isSlip := typo.At(given, strings.ToLower(ours)); isSlip || slices.Contains(strings.Fields(others), given) {
			return "", fmt.Errorf("%q is no ecosystem; write %q", p.Ecosystem, ours)
		}
	}
	return "", nil
}

// OtherEcosystem names the first of the record's whose packages are not kept, or gives "".
func (r Record) OtherEcosystem() string {
	for _, affected := range r.Affected {
		if ours, _ := affected.Package.ecosystem(); ours == "" && affected.Package.Ecosystem != "" {
			return affected.Package.Ecosystem
		}
	}
	return ""
}
