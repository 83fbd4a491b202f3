//go:build linux

package clients

import (
	"slices"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/rig"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
)

func TestRealClientsObeyDisableAndEnable(t *testing.T) {
	own := rig.Slip{Name: "own"}
	shared := rig.Slip{Name: "shared", Steps: []rig.Step{{Word: "in", Text: "project"}}}
	for _, c := range slices.DeleteFunc(rig.Clients(), rig.Client.IsExtra) {
		t.Run(c.ID, func(t *testing.T) {
			t.Parallel()
			scene := c.Stage(t, own, shared)
			for _, command := range []string{"disable", "enable"} {
				clitest.Run(t, scene.Machine, command, "--yes", "--client", c.ID, scene.Names[own.Name], scene.Names[shared.Name]).Expect(t, 0, "Changed")
				turn := scene.Turn(t, "")
				for _, slip := range []rig.Slip{own, shared} {
					if outcome := turn.Outcome(slip); !outcome.Sound || outcome.Works() != (command == "enable") {
						t.Errorf("after %s, %s: %s\n%s", command, slip.Name, outcome, turn.Output)
					}
				}
			}
		})
	}
}
