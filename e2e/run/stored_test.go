package run_test

import (
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

func TestStoredResultsPassBetweenReleases(t *testing.T) {
	m, old := hosttest.New(t), harness.Released(t)
	configure(t, m, mocked(mock.Behaviour{Generated: 17}), map[string]string{"ROOT": "/srv/marsh"})
	expect(t, harness.Finish(t, harness.Command(t, m, old, "cost")), 0)
	expect(t, harness.Run(t, m, "usage", "--json"), 0, `"listed": true`, `"notes": []`)
	expect(t, harness.Run(t, m, "trim", "--no-spawn", "--json"), 0, `"tools": 17`)
	expect(t, harness.Run(t, m, "cost"), 0)
	expect(t, harness.Finish(t, harness.Command(t, m, old, "cost", "--no-spawn", "--json")), 0, `"tools": 17`)
}
