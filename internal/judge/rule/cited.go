package rule

import (
	"path"
	"strings"

	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Cited gives the ids of the advisories that a finding rests on. A report holds them only in the message.
func Cited(f report.Finding) []string {
	switch f.Rule {
	case knownMaliciousPackage.ID:
		_, source, _ := strings.Cut(f.Message, ": ")
		source, _, _ = strings.Cut(source, " ")
		return []string{path.Base(source)}
	case knownVulnerablePackage.ID:
		_, ids, _ := strings.Cut(f.Message, " has ")
		ids, _, _ = strings.Cut(ids, ". ")
		return strings.Split(strings.Replace(ids, " and ", ", ", 1), ", ")
	}
	return nil
}
