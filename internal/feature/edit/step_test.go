package edit

import (
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/model/change"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

func TestARewindLeavesNoTrace(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Write(t, m, "~/.cursor/mcp.json", `{"mcpServers": {"a": {"command": "a"}, "b": {"command": "b"}, "c": {"command": "c"}}}`)
	plan, err := change.New(t.Context(), m, "disable")
	hosttest.Must(t, err)
	e := New(judge.Judge{Machine: m}, inventory.Options{}, plan)
	hosttest.Must(t, e.Disable("a"))
	rewind := e.mark()
	hosttest.Must(t, e.Disable("b"))
	e.leaveOut("b", "cursor", "no")
	plan.Notes = append(plan.Notes, "a backup goes")
	rewind()
	hosttest.Must(t, e.Disable("c"))
	ledger, err := e.ledger()
	hosttest.Must(t, err)
	if len(ledger.Parked) != 2 || len(plan.Steps) != 2 || len(e.Refused)+len(plan.Notes) != 0 {
		t.Errorf("parked %v, refused %v, notes %q, %d steps", ledger.Parked, e.Refused, plan.Notes, len(plan.Steps))
	}
}
