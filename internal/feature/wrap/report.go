package wrap

import (
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Generated describes a wrapper's entry and folder.
func Generated(e catalog.Entry, dir string) *report.GeneratedServer {
	return &report.GeneratedServer{
		Name: e.Name, Dir: dir, InstallCmd: e.InstallCmd, Tools: *e.Tools, Score: *e.Score, Classification: e.Classification,
	}
}
