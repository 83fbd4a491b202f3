package rule

import (
	"errors"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// unreadableAdvisories comes after the rules that look packages up, as damage shows only in the part that is read.
var unreadableAdvisories = Rule{
	ID: "unreadable-advisories", Severity: High, Traits: Hostile,
	Summary: "leaves it unknown whether a package is malware",
	Fires:   "The stored advisories are damaged, or a newer mcpvet wrote them. No package is then started or installed.",
	Quiet:   "No stored advisories at all, and entries that download nothing.",
	Why:     "What they held against your packages would go unsaid.",
	Advice:  "Delete the file, and repeat each `mcpvet advisories update`.",
	whole: func(f *Facts) []Finding {
		if !slices.ContainsFunc(f.Servers, func(s *inventory.Server) bool { return len(s.Launch.Packages()) > 0 }) {
			return nil
		}
		unread, isUnread := errors.AsType[*advisory.StoreError](f.advisories().Err())
		if !isUnread {
			return nil
		}
		return []Finding{{
			File: unread.Path, Pos: document.Pos{Line: 1, Column: 1},
			Message: "the stored advisories cannot be read: " + unread.Cause.Error(), Remedy: unread.Remedy(),
		}}
	},
}
