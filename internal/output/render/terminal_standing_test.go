package render

import (
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func TestSearchMarksAnApproximateCount(t *testing.T) {
	for _, approximate := range []bool{true, false} {
		if text := (View{}).found(report.AdvisedServer{Name: "a", Tools: new(4), Approximate: approximate}, false); strings.Contains(text, "~4 tools") != approximate {
			t.Errorf("approximate is %t in %s", approximate, text)
		}
	}
}

func TestARetiredEntryIsNotOfferedForInstalling(t *testing.T) {
	for withdrawn, offered := range map[string]bool{"": true, "its publisher has deprecated it": false} {
		e := catalog.Entry{Name: "a", Category: "docs", Withdrawn: withdrawn, Rating: report.Rating{Score: new(70.0)}}
		if text := (View{}).CatalogEntry(&report.Catalog[catalog.Entry]{Tools: []catalog.Entry{e}}); strings.Contains(text, "mcpvet install a") != offered {
			t.Errorf("got %s", text)
		}
	}
}
