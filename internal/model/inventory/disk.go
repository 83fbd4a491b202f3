package inventory

import (
	"errors"
	"io/fs"
	"os"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// askDisk looks up what rules need to know about the files that entries name, since rules themselves do no I/O.
func askDisk(inv *Inventory) {
	declared := declarations{}
	for _, s := range inv.Servers {
		s.Declared = declared.supply(inv.Machine, s)
		if inv.CanCheck(s) {
			s.missingFiles = missingFiles(inv.Machine, s)
		}
	}
}

// CanCheck reports whether this machine's programs, files and variables are the ones that the entry would get.
func (inv *Inventory) CanCheck(s *Server) bool {
	return inv.Live && inv.Machine.User == "" && !s.Ignored && !s.Dialect().BundledRuntime
}

func missingFiles(m host.Machine, s *Server) []string {
	var missing []string
	for _, value := range s.Values {
		for _, ref := range client.References(value.Text) {
			if ref.Style&(client.File|client.CurlyFile) == 0 || !s.Expands(ref, value.Role, m.OS) {
				continue
			}
			if _, err := os.Stat(s.ReferencedFile(m, ref)); errors.Is(err, fs.ErrNotExist) {
				missing = append(missing, ref.Name)
			}
		}
	}
	return missing
}
