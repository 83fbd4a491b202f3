//go:build linux

package clients

import (
	"fmt"
	"slices"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/rig"
)

// TestDefaultStartLimits starts ever slower servers, and reports between which two each client stops waiting.
func TestDefaultStartLimits(t *testing.T) {
	onRequest(t, "test-client-limits")
	delays := []int{3, 7, 13, 18, 27, 33, 55, 65, 110, 130, 170, 190, 290, 310, 580, 620}
	var slips []rig.Slip
	for _, delay := range delays {
		slip, err := rig.ParseSlip(fmt.Sprintf(`after-%d: server {"startDelay": %[1]d}`, delay))
		if err != nil {
			t.Fatal(err)
		}
		slips = append(slips, slip)
	}
	for _, c := range slices.DeleteFunc(rig.Clients(), rig.Client.IsExtra) {
		t.Run(c.ID, func(t *testing.T) {
			t.Parallel()
			turn := c.Stage(t, slips...).Turn(t, "")
			var awaited, dropped []int
			for i, slip := range slips {
				if turn.Outcome(slip).Works() {
					awaited = append(awaited, delays[i])
				} else {
					dropped = append(dropped, delays[i])
				}
			}
			t.Logf("%s waits for starts of %v seconds, and not for %v", c.ID, awaited, dropped)
			if len(awaited) == 0 || len(dropped) == 0 || awaited[len(awaited)-1] > dropped[0] {
				t.Errorf("that shows no limit:\n%s", turn.Output)
			}
		})
	}
}
