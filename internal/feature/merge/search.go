package merge

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/typo"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// A search finds the entries that download some packages. A nil one finds all.
type search struct{ query policy.Query }

func newSearch(specs []string) (*search, error) {
	if len(specs) == 0 {
		return nil, nil
	}
	s := &search{}
	for _, spec := range specs {
		if isAdvisoryID(spec) {
			return nil, host.Mistakef("--package takes a package, and %q looks like an advisory\n"+
				"without --package, each advisory is shown with its machines; for a package of that name, write npm:%[1]s or pypi:%[1]s", spec)
		}
		if given, meant := mistypedEcosystem(spec); meant != "" {
			return nil, host.Mistakef("--package: %q is no ecosystem; write %q\nfor an image of that name, write oci:%s", given, meant, spec)
		}
		query, err := policy.ParseQuery(spec)
		if err != nil {
			return nil, host.Mistakef("--package %q %v", spec, err)
		}
		s.query = append(s.query, query...)
	}
	return s, nil
}

// isAdvisoryID recognises CVE-2025-1, ACME-7 and GHSA-…, which would be found nowhere and so look clean.
func isAdvisoryID(spec string) bool {
	database, number, _ := strings.Cut(spec, "-")
	isNumber := number != "" && strings.Trim(number, "0123456789-") == ""
	hasYear := strings.Index(number, "-") == len("2025")
	return !strings.ContainsAny(spec, ":@/*") &&
		(strings.EqualFold(database, "GHSA") && strings.Count(number, "-") == 2 || isNumber && (database != strings.ToLower(database) || hasYear))
}

// mistypedEcosystem recognises pip:NAME and nmp:NAME, which would be taken for an image with its tag and so look clean.
func mistypedEcosystem(spec string) (given, meant string) {
	given, _, found := strings.Cut(strings.ToLower(spec), ":")
	_, isNPM := typo.At(given, launch.NPM)
	_, isPyPI := typo.At(given, launch.PyPI)
	switch {
	case !found:
	case isNPM:
		meant = launch.NPM
	case isPyPI, given == "pip", given == "pipx", given == "uvx":
		meant = launch.PyPI
	}
	return given, meant
}

func (s *search) finds(row *report.Server) bool {
	return s == nil || slices.ContainsFunc(inventory.RowPackages(*row), s.query.Finds)
}

// narrow keeps the entries that are found with their findings, and what could not be read, since that may hold more.
func (s *search) narrow(scan *machineScan) {
	if s == nil {
		return
	}
	found, files, unread := make([]bool, len(scan.Servers)), map[string]bool{}, map[string]bool{}
	var servers []report.Server
	for i, row := range scan.Servers {
		found[i] = s.finds(&row)
		if found[i] {
			servers, files[row.File] = append(servers, row), true
		}
	}
	for _, file := range scan.Files {
		unread[file.Path] = file.Status != "ok"
	}
	var findings []report.Finding
	for i, owners := range scan.Owners() {
		if f := scan.Findings[i]; unread[string(f.File)] || slices.ContainsFunc(owners, func(owner int) bool { return found[owner] }) {
			findings = append(findings, f)
		}
	}
	scan.Servers, scan.Findings = servers, findings
	scan.Files = slices.DeleteFunc(scan.Files, func(file report.File) bool { return !files[file.Path] && !unread[file.Path] })
}
