package serve

import (
	"slices"
	"testing"

	"github.com/mcpvet/mcpvet/internal/output/report"
)

func TestUsageCallsNoToolUnusedWhereCallsMayBeMissing(t *testing.T) {
	known, unknown, off := report.EntryUse{Loads: true}, report.EntryUse{Loads: true, Unknown: "no reader"}, report.EntryUse{}
	for fact, entries := range map[string][]report.EntryUse{
		"1 of 1 tools never called": {known, off}, "calls may be missing (no reader)": {known, unknown}, "not loaded": {off},
	} {
		facts := factsOfUse(report.ServerUse{Use: report.Use{Calls: 1}, Entries: entries, Tools: []report.ToolUse{{Name: "idle"}}})
		if !slices.Contains(facts, fact) || len(facts) != 4 {
			t.Errorf("want %q among four, got %q", fact, facts)
		}
	}
}
