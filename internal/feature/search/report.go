package search

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/feature/recommend"
	"github.com/mcpvet/mcpvet/internal/feature/wrap"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// AddSearch puts what a search found beside what the catalog had.
func AddSearch(a *report.Advice, result *Result) {
	a.Unchecked, a.Words = result.Unchecked, recommend.Words(string(a.Query))
	for _, s := range result.Sources {
		a.Sources = append(a.Sources, report.SearchedSource{
			Name: s.Name, Tier: s.Tier, Status: s.Status, Matches: s.Matches, Detail: report.Optional(secret.Mask(s.Detail)),
		})
	}
	for _, c := range result.Viable {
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
	for _, c := range result.Rejected {
		a.Skipped = append(a.Skipped, report.SkippedServer{Name: brief(c.Name), Rule: "rejected", Reason: brief(c.Rejection()), Discovery: discovery(c)})
	}
	a.WrapName = strings.Join(a.Words, "-")
	taken := slices.ContainsFunc(a.Skipped, func(s report.SkippedServer) bool { return s.Name == a.WrapName })
	if taken || wrap.CheckName(a.WrapName) != nil {
		a.WrapName = "NAME"
	}
}

func discovery(c *Candidate) *report.Discovery {
	d := &report.Discovery{Source: c.Source, ListedAs: brief(c.Listed), InCatalog: c.InCatalog, Saved: c.Saved}
	for _, check := range c.Checks {
		d.Checks = append(d.Checks, report.CandidateCheck{Check: check.Name, Status: check.Status, Detail: brief(check.Detail)})
	}
	return d
}

// brief masks a stranger's text, and keeps it from filling the screen.
func brief(text string) string { return tty.Truncate(secret.Mask(text), 300) }
