package rule

import (
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

func TestACheckThatFailsIsAFindingOnItsEntry(t *testing.T) {
	m := hosttest.New(t)
	file := hosttest.Write(t, m, ".mcp.json", `{"mcpServers": {"a": {"command": "x"}, "b": {"command": "y"}}}`)
	brittle := &Rule{ID: "brittle", Severity: Low, entry: func(_ *Facts, s *inventory.Server) []Finding {
		return []Finding{{Message: map[string][]string{"b": {"checked"}}[s.Name][0]}}
	}}
	findings := apply(&Facts{Inventory: inventory.Load(m, inventory.Options{})}, []*Rule{brittle})
	if len(findings) != 2 || findings[1].Message != "checked" {
		t.Fatalf("got %+v", findings)
	}
	if f := findings[0]; f.Rule != &UnreadableConfig || f.File != file || f.Name != "a" {
		t.Errorf("got %+v", f)
	}
}
