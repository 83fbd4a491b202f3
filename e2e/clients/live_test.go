//go:build linux

package clients

import (
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/rig"
)

func TestLiveTurnMatchesRecord(t *testing.T) {
	for _, c := range slices.DeleteFunc(rig.Clients(), rig.Client.IsExtra) {
		t.Run(c.ID, func(t *testing.T) {
			record := rig.ReadRecord(t, recordFile(c))
			if version := c.Version(t); version != record.Version {
				t.Fatalf("the record is of version %s and %s is installed; run: make test-clients CLIENT=%s", record.Version, version, c.ID)
			}
			slips := quickSample(c.Slips(t, slipTables), record)
			turn := c.Stage(t, slips...).Turn(t, rig.Sound)
			for _, slip := range slips {
				if got, want := turn.Outcome(slip).String(), record.Outcomes[slip.Name].String(); got != want {
					t.Errorf("%s: %s, and the record has: %s", slip.Name, got, want)
				}
			}
			if !strings.Contains(turn.Result, "ran alpha") {
				t.Errorf("the call of the sound entry's tool gave %q", turn.Result)
			}
			if t.Failed() {
				t.Logf("%s said:\n%s", c.ID, turn.Output)
			}
		})
	}
}

// quickSample takes from each table the first few slips that work and that fail, of those that can share a turn and involve no waiting.
func quickSample(slips []rig.Slip, record rig.Record) []rig.Slip {
	type kind struct {
		table string
		works bool
	}
	var sample []rig.Slip
	taken := map[kind]int{}
	for _, slip := range slips {
		outcome := record.Outcomes[slip.Name]
		k := kind{slip.Table, outcome.Works()}
		waits := slices.ContainsFunc(slip.Steps, func(step rig.Step) bool { return step.Word == "server" })
		if outcome.Sound && !slip.NeedsOwnTurn() && !waits && taken[k] < 2 {
			taken[k]++
			sample = append(sample, slip)
		}
	}
	return sample
}
