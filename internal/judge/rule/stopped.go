package rule

import (
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// Stopped tells, from a scan's findings, why an entry will not load although its own keys are in order.
// The function gives "" for one that nothing stops.
func Stopped(findings []Finding) func(*inventory.Server) string {
	entries, files, clients := map[*inventory.Server]bool{}, map[string]bool{}, map[*client.Client]bool{}
	for _, f := range findings {
		switch s := f.Server; {
		case f.Rule == &rejectedSyntax && f.Severity >= High, f.Rule == &invalidEntry && f.Severity >= High && s == nil:
			files[f.File] = true
		case f.Rule == &invalidEntry && s != nil && s.Refused() && s.Dialect().Fatal && !s.Source.Optional && s.Waiting == "":
			clients[s.Client] = true
		case f.Rule == &invalidEntry && f.Severity >= High:
			entries[s] = true
		}
	}
	return func(s *inventory.Server) string {
		switch {
		case files[s.File.File]:
			return "its client refuses the file"
		case clients[s.Client]:
			return "another entry makes its client refuse the whole config"
		case entries[s]:
			return "its command cannot start"
		}
		return ""
	}
}
