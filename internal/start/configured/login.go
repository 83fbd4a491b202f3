package configured

import (
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/oauth"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

// useLogin gives a hosted server's start the login for its address.
func (s *start) useLogin(m host.Machine, version string) {
	if s.spec.URL == "" {
		return
	}
	m = StateOf(m, s.entry)
	s.spec.Login, s.spec.Bridged = oauth.Open(m, s.spec.URL, s.entry.Label(), version), s.entry.Guard() != nil
	if s.spec.Bridged {
		// What is a failure behind the bridge is none for an entry whose client logs in by itself.
		s.launch += "\x00" + m.StateDir()
	}
}

// withLoginOf names this entry in the remedy, as entries of several names may share a probe.
func withLoginOf(entry *inventory.Server, f *probe.Failure) *probe.Failure {
	if f == nil || f.Login == "" || f.Remedy == "" {
		return f
	}
	own := *f
	lead, _, _ := strings.Cut(f.Remedy, "log in: ")
	own.Remedy = lead + oauth.Remedy(entry.Label())
	return &own
}
