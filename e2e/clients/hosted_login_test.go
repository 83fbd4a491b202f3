//go:build linux

package clients

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/e2e/rig"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
)

func TestARealClientCallsThroughTheBridgeWithALogin(t *testing.T) {
	if os.Getenv("MCPVET_TEST_BRIDGE") == "" {
		t.Skip("make test-bridge runs this")
	}
	address, clients := harness.StartOAuthExample(t), rig.Clients()
	claude := clients[slices.IndexFunc(clients, func(c rig.Client) bool { return c.ID == "claude-code" })]
	// Only the sound entry's tools may be called without a question, so this one takes its name.
	const slip = `bridged: name %q | set {"command": %q, "args": ["run", "--name", %[1]q, "--url", %[3]q]}`
	scene := claude.Stage(t, parseSlip(t, fmt.Sprintf(slip, rig.Sound, harness.ReleaseBinary(), address)))

	turn := scene.Turn(t, "mcpvet_login_needed")
	if !strings.Contains(turn.Result, "mcpvet login "+rig.Sound) {
		t.Fatalf("without a login the model has %q, and is told %q\n%s", turn.Tools, turn.Result, turn.Output)
	}
	login := harness.Command(t, scene.Machine, harness.ReleaseBinary(), "login", rig.Sound, "--store", "file")
	login.Env = append(login.Env, harness.Browser())
	clitest.Result(harness.Finish(t, login)).Expect(t, 0)
	turn = scene.Turn(t, "list-files")
	if !strings.Contains(turn.Result, "file1.txt") {
		t.Fatalf("the model has %q, and the call gave %q\n%s", turn.Tools, turn.Result, turn.Output)
	}
}
