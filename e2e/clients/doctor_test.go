//go:build linux

package clients

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/rig"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
)

// diagnosesAtOnce is above the number of cores, since a slow server's slip only waits.
const diagnosesAtOnce = 8

type diagnosis struct{ Name, Client, Status, Cause string }

// diagnose asks mcpvet about every entry on the machine. The project is the test's own, so its servers may start.
func diagnose(t *testing.T, m host.Machine) ([]diagnosis, error) {
	result := clitest.Run(t, m, "doctor", "--json", "--trust-project")
	var report struct{ Entries []diagnosis }
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil {
		return nil, fmt.Errorf("exit %d with no report: %w\n%s%s", result.Exit, err, result.Stdout, result.Stderr)
	}
	return report.Entries, nil
}

// TestDoctorAgrees holds mcpvet to what the real clients did. It needs none of them.
func TestDoctorAgrees(t *testing.T) {
	for _, c := range rig.Clients() {
		t.Run(c.ID, func(t *testing.T) {
			record := rig.ReadRecord(t, recordFile(c))
			var running sync.WaitGroup
			places := make(chan struct{}, diagnosesAtOnce)
			for _, slip := range c.Slips(t, slipTables) {
				outcome, known := record.Outcomes[slip.Name]
				if !known {
					continue // TestRecordHasEverySlip reports it
				}
				places <- struct{}{}
				running.Go(func() {
					defer func() { <-places }()
					t.Run(slip.Name, func(t *testing.T) { expectAgreement(t, c, slip, outcome) })
				})
			}
			running.Wait()
		})
	}
}

func expectAgreement(t *testing.T, c rig.Client, slip rig.Slip, outcome rig.Outcome) {
	scene := c.Stage(t, slip)
	all, err := diagnose(t, scene.Machine)
	if err != nil {
		t.Fatal(err)
	}
	for name, works := range map[string]bool{scene.Names[slip.Name]: outcome.Works(), rig.Sound: outcome.Sound} {
		said := slices.DeleteFunc(slices.Clone(all), func(d diagnosis) bool { return d.Client != c.ID || !isCalled(d, name) })
		if hasStatus(said, "unknown") || hasStatus(said, "works") != works {
			t.Errorf("the entry %q works in the real client: %t; mcpvet says: %s", name, works, describe(said))
		}
	}
	if t.Failed() {
		t.Logf("the slip: %s\nthe record: %s\n%s", slip, outcome, scene.Config())
	}
}

// isCalled also knows an entry under a plugin's prefix.
func isCalled(d diagnosis, name string) bool {
	return d.Name == name || strings.HasPrefix(d.Name, "plugin:") && strings.HasSuffix(d.Name, ":"+name)
}

func hasStatus(said []diagnosis, status string) bool {
	return slices.ContainsFunc(said, func(d diagnosis) bool { return d.Status == status })
}

func describe(said []diagnosis) string {
	if len(said) == 0 {
		return "nothing"
	}
	var parts []string
	for _, d := range said {
		parts = append(parts, strings.TrimSpace(d.Status+" "+d.Cause))
	}
	return strings.Join(parts, "; ")
}
