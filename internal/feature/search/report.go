package search

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/feature/recommend"
	"github.com/mcpvet/mcpvet/internal/feature/wrap"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// addTo puts what a search found beside what the catalog had.
func (r *Matches) addTo(a *report.Advice) {
	a.Sources, a.Unchecked, a.Words = r.Sources, r.Unchecked, recommend.Words(string(a.Query))
	for _, c := range r.Viable {
		pick := recommend.Pick{Entry: c.Entry}
		server := pick.Row()
		server.Description, server.Discovery = brief(c.Description), discovery(c)
		// The catalog's answer may hold the same server. It stays beside this one only if it pins something else.
		same := func(s report.AdvisedServer) bool {
			return s.Name == server.Name && (c.Saved || s.InstallCmd == server.InstallCmd)
		}
		if at := slices.IndexFunc(a.Picks(), same); at >= 0 {
			known := a.Picks()[at]
			server.Installed, server.InstalledIn = known.Installed, known.InstalledIn
		}
		a.Recommended, a.Heavy = slices.DeleteFunc(a.Recommended, same), slices.DeleteFunc(a.Heavy, same)
		a.Add(server, pick.Heavy())
	}
	for _, c := range r.Rejected {
		a.Skipped = append(a.Skipped, report.SkippedServer{
			Name: brief(c.Name), Rule: cmp.Or(c.rule, "rejected"), Reason: brief(c.Rejection()), Discovery: discovery(c),
		})
	}
	down := slices.ContainsFunc(r.Sources, func(s report.SearchedSource) bool { return s.Status == report.SourceDown })
	unknown := slices.ContainsFunc(r.Rejected, func(c *Candidate) bool { return c.unknown })
	a.Incomplete = len(a.Picks()) == 0 && (down || unknown)
	a.WrapName = strings.Join(a.Words, "-")
	taken := slices.ContainsFunc(a.Skipped, func(s report.SkippedServer) bool { return s.Name == a.WrapName })
	if taken || wrap.CheckName(a.WrapName) != nil {
		a.WrapName = "NAME"
	}
}

func discovery(c *Candidate) *report.Discovery {
	d := c.Discovery
	d.ListedAs, d.Checks = brief(d.ListedAs), slices.Clone(d.Checks)
	for i, check := range d.Checks {
		d.Checks[i].Detail = brief(check.Detail)
	}
	return &d
}

// brief masks a stranger's text, and keeps it from filling the screen.
func brief(text string) string { return tty.Truncate(secret.Mask(text), 300) }
