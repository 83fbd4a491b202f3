package trim

import (
	"fmt"

	"github.com/mcpvet/mcpvet/internal/feature/cost"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Outlook says what trim would make of some usage, or gives "" where that shows nothing to cut.
func Outlook(usage *report.Usage) string {
	outlook := ""
	for _, server := range usage.Servers {
		for _, use := range server.Entries {
			switch {
			case !use.Loads || use.Unknown != "" || !hasSpare(use):
			case isShort(use.Seen):
				outlook = fmt.Sprintf("this is too little history to cut by: that takes %d sessions and %d days", LeastSessions, LeastDays)
			default:
				return "mcpvet trim plans how to cut what you never use"
			}
		}
	}
	return outlook
}

// hasSpare reports whether an entry was never called, or is heavy and has tools that were not.
func hasSpare(use report.EntryUse) bool {
	return use.Calls == 0 || use.Tokens != nil && cost.IsHeavy(use.Offered, *use.Tokens) && use.Idle > 0
}
