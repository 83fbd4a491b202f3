package judge

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"
	"sync"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/grants"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Rows turns completed findings into rows, in the same order.
func Rows(m host.Machine, findings []rule.Finding) []report.Finding {
	rows := make([]report.Finding, 0, len(findings))
	seen := make(map[string]int, len(findings))
	hasStore := sync.OnceValue(func() bool { return grants.HasStoreToTry(m) })
	isFixable := func(f rule.Finding) bool { return f.Fixable() || f.Moves && f.Severity > rule.Low && hasStore() }
	for _, f := range findings {
		row := report.Finding{
			Rule: f.Rule.ID, Severity: f.Severity, Message: f.Message, Remedy: f.Remedy,
			Server: report.Optional(f.Name), Client: report.Optional(f.Client), File: report.Optional(f.File),
			Line: report.Place(f.Pos.Line), Column: report.Place(f.Pos.Column), Related: []report.Related{}, Fixable: isFixable(f),
			Secret: f.Secret, OwnRemedy: f.OwnRemedy, Policy: f.Policy,
		}
		if f.Server != nil && f.Rule.Is(rule.OfLaunch) {
			command, args := f.Server.Shown()
			row.Launch = LaunchHash(m, command, args)
		}
		identity := fingerprinted(m, f) + m.Visit()
		seen[identity]++
		if seen[identity] > 1 {
			identity += "\x00" + strconv.Itoa(seen[identity])
		}
		sum := sha256.Sum256([]byte(identity))
		row.Fingerprint = hex.EncodeToString(sum[:8])
		for _, related := range f.Related {
			s := related.Server
			row.Related = append(row.Related, report.Related{
				Server: s.Label(), Client: s.Client.ID, File: s.File.File, Line: report.Place(s.Pos.Line),
				Runs: report.Optional(related.Runs), Note: report.Optional(related.Note),
			})
		}
		rows = append(rows, row)
	}
	return rows
}

// fingerprinted is what a fingerprint is made of: names, and paths relative to the project or the home folder.
func fingerprinted(m host.Machine, f rule.Finding) string {
	project := m.Project
	belongs := host.Holds(f.Project, f.File)
	if belongs && !host.Holds(project, f.Project) && f.Project != m.Home {
		// Another checkout's file, named on the command line or found above the project.
		project = f.Project
	}
	portable := func(path string) string {
		if rest, ok := host.WithinPortable(project, path); ok && f.Project != "" {
			return "./" + rest
		}
		return host.Portable("", m.Home, path)
	}
	// Which of a file's drifted entries bears the finding depends on their order.
	name := f.Name
	for _, related := range f.Related {
		if related.Server.File.File == f.File {
			name = min(name, related.Server.Label())
		}
	}
	return strings.Join([]string{f.Rule.ID, f.Client, portable(f.File), portable(f.Project), name, f.Subject}, "\x00")
}
