package rule_test

import (
	"slices"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

func TestACommandThatIsACommentIsInvalid(t *testing.T) {
	for _, command := range []string{"# npx -y quill", "  #npx -y quill", `#\n# --x`} {
		m := hosttest.New(t)
		hosttest.Write(t, m, "~/.cursor/mcp.json", `{"mcpServers": {"q": {"command": "`+command+`"}}}`)
		findings := rule.Scan(&rule.Facts{Inventory: inventory.Load(m, inventory.Options{})})
		isInvalid := func(f rule.Finding) bool {
			return f.Rule.ID == "invalid-entry" && f.Severity == rule.High && len(f.Edits) == 0
		}
		if !slices.ContainsFunc(findings, isInvalid) {
			t.Errorf("%q: got %+v", command, findings)
		}
	}
}
