package rule

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var unpinnedPackage = Rule{
	ID: "unpinned-package", Severity: Medium,
	Summary:      "downloads whatever version is newest",
	Fires:        "A download with no exact version, full-version image tag, digest or full commit hash.",
	Quiet:        "Local programs, an image that is built here (`--pull=never`, `localhost/x`, `x:local`), and `npx x` in a project whose package.json, or that of a workspace in or around it, declares `x`.",
	Why:          "The next start runs whatever was published last, including a hijacked release.",
	Advice:       "Name an exact version, and raise it on purpose.",
	SharedRemedy: "pin each to an exact version, digest or commit",
	entry: func(f *Facts, s *inventory.Server) []Finding {
		for i, pkg := range s.Launch.Packages() {
			if _, malicious := f.advisories().Malware(pkg); malicious {
				return nil
			}
			if pkg.Pinned || onPyPI(pkg) != "" || i == 0 && (s.Declared || isLocalImage(s, pkg)) {
				continue
			}
			remedy, isPin := pinRemedy(pkg)
			return []Finding{{
				Subject: pkg.Key(), Pos: s.Word(pkg.Arg).Node.Pos,
				Message: nameAndVersion(pkg) + " is not pinned", Remedy: remedy, OwnRemedy: !isPin, Repin: repinnable(s, pkg),
			}}
		}
		return nil
	},
}

func isLocalImage(s *inventory.Server, pkg launch.Package) bool {
	return pkg.Ecosystem == launch.OCI && (strings.HasPrefix(pkg.Name, "localhost/") || pkg.Version == "local" && !strings.Contains(pkg.Name, "/") ||
		slices.Contains(s.Args, "--pull=never") || strings.Contains(strings.Join(s.Args, " "), "--pull never"))
}

func pinRemedy(pkg launch.Package) (remedy string, isPin bool) {
	if remedy, isDeadEnd := deadEnd(pkg); isDeadEnd {
		return "a pin would keep its flaw: " + remedy, false
	}
	standIn := "VERSION"
	switch pkg.Ecosystem {
	case launch.OCI:
		standIn = "sha256:DIGEST"
	case launch.Git:
		standIn = "COMMIT"
	}
	if pinned := pkg.WithVersion(standIn); pinned != pkg.Spec {
		return "write " + strconv.Quote(pinned), true
	}
	return "download it once, and run that copy", false
}
