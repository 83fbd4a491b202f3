package choose

import (
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func TestSearchStartsNothingThatTheMachinesPolicyRefuses(t *testing.T) {
	harness.Need(t, "bwrap", "apt-get install bubblewrap")
	fakes := ledgerServices(t)
	fakes.MCPRegistry.Add(listing("com.example/ledger"), "active")
	m := fakes.Attach(hosttest.New(t))
	m.Environ = append(m.Environ, "MCPVET_POLICY="+hosttest.Write(t, m, "/team.toml", "deny.packages = ['npm:@example/ledger']"))
	contains(t, run(t, m, 0, "search", "ledger", "--sandbox", "--json").Stdout, "never started, because of policy-violation")
	hosttest.Write(t, m, "/team.toml", "deny.packages = [")
	contains(t, run(t, m, 2, "search", "ledger", "--sandbox").Stderr, "the machine's policy")
}
