//go:build linux

package clients

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/rig"
)

const slipTables = "testdata/slips"

func recordFile(c rig.Client) string { return "testdata/" + c.ID + ".record" }

func onRequest(t *testing.T, target string) {
	if os.Getenv("MCPVET_TEST_CLIENTS") == "" {
		t.Skip("this takes minutes; run it with: make " + target)
	}
}

// TestRewriteRecord is the experiment itself.
func TestRewriteRecord(t *testing.T) {
	onRequest(t, "test-clients")
	part := os.Getenv("MCPVET_TEST_SLIP")
	pattern, err := regexp.Compile(part)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range rig.Clients() {
		t.Run(c.ID, func(t *testing.T) {
			t.Parallel()
			slips, earlier := c.Slips(t, slipTables), rig.ReadRecord(t, recordFile(c))
			record := rig.Record{Version: c.Version(t), Outcomes: map[string]rig.Outcome{}}
			if part != "" && earlier.Version != "" && earlier.Version != record.Version {
				t.Fatalf("the record is of version %s and %s is installed: redo all of it", earlier.Version, record.Version)
			}
			for _, slip := range slips {
				if outcome, known := earlier.Outcomes[slip.Name]; known && earlier.Version == record.Version {
					record.Outcomes[slip.Name] = outcome
				}
			}
			// A client that cannot run here would otherwise be recorded as refusing every slip.
			if turn := c.Stage(t).Turn(t, ""); !turn.Outcome(rig.Slip{}).Sound {
				t.Fatalf("the sound entry does not work on its own:\n%s", turn.Output)
			}
			shown := ""
			rig.Experiment{Client: c, Earlier: earlier, Settled: func(slip rig.Slip, outcome rig.Outcome, turn rig.Turn) {
				if part != "" && turn.Output != shown {
					shown = turn.Output
					t.Logf("%s exited with %d and said:\n%s", c.ID, turn.Exit, turn.Output)
				}
				t.Logf("%s: %s", slip.Name, outcome)
				record.Outcomes[slip.Name] = outcome
				record.Write(t, recordFile(c))
			}}.Run(t, slices.DeleteFunc(slips, func(slip rig.Slip) bool { return !pattern.MatchString(slip.Name) }))
		})
	}
}

func TestRecordHasEverySlip(t *testing.T) {
	for _, c := range rig.Clients() {
		unclaimed := rig.ReadRecord(t, recordFile(c)).Outcomes
		for _, slip := range c.Slips(t, slipTables) {
			if _, known := unclaimed[slip.Name]; !known {
				t.Errorf("not yet tried; run: make test-clients CLIENT=%s SLIP='^%s$'", c.ID, slip.Name)
			}
			delete(unclaimed, slip.Name)
		}
		if len(unclaimed) > 0 {
			t.Errorf("%s has slips that no table has: %v", recordFile(c), slices.Sorted(maps.Keys(unclaimed)))
		}
	}
}
