//go:build linux

package clients

import (
	"slices"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/rig"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

// The npx here is a script that becomes the server, and that works only with the arguments and variable of its entry.
const launched = `launched: script /bin/npx | set {"command": "npx", "args": ["-y", "quillfern-mcp", "--headless"], "env": {"WORD": "plum"}}` +
	` | needs arg --headless | needs env WORD=plum`

// The first has a secret that fix swaps for a reference. The second needs no login, and must not come to lack one.
var remotes = []string{
	`inline: http | set {"headers": {"authorization": "Bearer pear"}} | needs header Authorization=Bearer pear`,
	`open: http | set {"headers": {"Authorization": "Bearer ${RIG_UNSET}"}}`,
}

func TestWhatWorkedStillWorksAfterFixSyncAndUpdate(t *testing.T) {
	// Each of these works in spite of a fault that the scan finds.
	faulty := []string{"key-args-letter", "key-timeout-title"}
	for _, c := range slices.DeleteFunc(rig.Clients(), rig.Client.IsExtra) {
		t.Run(c.ID, func(t *testing.T) {
			t.Parallel()
			record := rig.ReadRecord(t, recordFile(c))
			slips := slices.DeleteFunc(c.Slips(t, slipTables), func(slip rig.Slip) bool {
				return !slices.Contains(faulty, slip.Name) || !record.Outcomes[slip.Name].Works()
			})
			for _, text := range slices.Concat(remotes, []string{launched}) {
				slip, err := rig.ParseSlip(text)
				hosttest.Must(t, err)
				slips = append(slips, slip)
			}
			scene, services := c.Stage(t, slips...), upstreamtest.New(t)
			m, name := services.Attach(scene.Machine), scene.Names["launched"]

			services.NPM.Publish(upstreamtest.Package{Name: "quillfern-mcp", Version: "1.3.0"})
			clitest.Run(t, m, "fix", "--yes").Expect(t, 0, "1.3.0", "Changed")
			hosttest.Write(t, m, "~/.cursor/mcp.json", `{"mcpServers": {"`+name+`": {
				"command": "npx", "args": ["-y", "quillfern-mcp@1.3.0", "--quiet", "--headless"], "env": {"WORD": "plum"}}}}`)
			clitest.Run(t, m, "sync", name, "--from", "cursor", "--yes").Expect(t, 0, "--quiet", "Changed")
			services.NPM.Publish(upstreamtest.Package{Name: "quillfern-mcp", Version: "1.4.2"})
			clitest.Run(t, m, "update", "--yes").Expect(t, 0, "1.3.0 → 1.4.2")

			turn := scene.Turn(t, "")
			for _, slip := range slips {
				if outcome := turn.Outcome(slip); !outcome.Works() || !outcome.Sound {
					t.Errorf("%s: %s\n%s", slip.Name, outcome, turn.Output)
				}
			}
		})
	}
}
