package inventory

import (
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// RowPackages lists everything that a report's entry downloads, the server itself first.
func RowPackages(s report.Server) []launch.Package {
	var parsed launch.Launch
	if s.IsLocal() && s.Command != "" {
		parsed = launch.Parse(string(s.Command), s.Args)
	}
	pkg := parsed.Package
	// The row was made before its command line was masked, so it has the last word.
	if row := s.Package; row != nil && (pkg == nil || pkg.Name != row.Name || pkg.Version != string(row.Version)) {
		version := string(row.Version)
		parsed.Package = &launch.Package{
			Ecosystem: row.Ecosystem, Name: row.Name, Version: version, Pinned: launch.IsExact(row.Ecosystem, version), Spec: row.Name,
		}
	}
	return parsed.Packages()
}
