//go:build linux

package clients

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/rig"
)

func TestRealClientsOfferExactlyTheToolsThatWeSet(t *testing.T) {
	all := []string{"alpha", "beta", "gamma"}
	// Each entry goes through its filters in turn, and is to offer what the last one says.
	filters := map[string][]string{
		"narrowed": {"beta"},
		"widened":  {"alpha", "alpha,gamma"},
		"moved":    {"alpha,beta", "gamma"},
		"lifted":   {"alpha", "*"},
	}
	for _, c := range slices.DeleteFunc(rig.Clients(), rig.Client.IsExtra) {
		t.Run(c.ID, func(t *testing.T) {
			var slips []rig.Slip
			for _, name := range slices.Sorted(maps.Keys(filters)) {
				slips = append(slips, parseSlip(t, name+": beside beta | beside gamma"))
			}
			scene := c.Stage(t, slips...)
			mcpvet(t, scene.Machine, "cost")
			for name, lists := range filters {
				for _, list := range lists {
					mcpvet(t, scene.Machine, "set", scene.Names[name], "--tools", list, "-y")
				}
			}
			turn := scene.Turn(t, "")
			for _, slip := range slips {
				lists, outcome := filters[slip.Name], turn.Outcome(slip)
				want := strings.Replace(lists[len(lists)-1], "*", strings.Join(all, ","), 1)
				offered := slices.DeleteFunc(slices.Clone(all), func(tool string) bool {
					return !slices.ContainsFunc(outcome.Tools, func(name string) bool { return strings.HasSuffix(name, tool) })
				})
				if strings.Join(offered, ",") != want || len(outcome.Tools) != len(offered) || !outcome.Sound {
					t.Errorf("%s: offered %q, want %s\n%s", slip.Name, outcome.Tools, want, turn.Output)
				}
			}
		})
	}
}
