package rule

import (
	"slices"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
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

func TestAFindingKeepsTheIDOfEachAdvisoryThatItNames(t *testing.T) {
	pkg := launch.Parse("npx", []string{"@modelcontextprotocol/server-filesystem@2025.3.28"}).Package
	if ids := Advised(advisory.On(hosttest.New(t)), *pkg)[0].Advisories; !slices.Equal(slices.Sorted(slices.Values(ids)), []string{"CVE-2025-53109", "CVE-2025-53110"}) {
		t.Errorf("got %q", ids)
	}
}
