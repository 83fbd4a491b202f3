//go:build linux

package clients

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/rig"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
)

func TestExtraClientsLoadWhatWeInstall(t *testing.T) {
	onRequest(t, "test-client-installs")
	for _, c := range slices.DeleteFunc(rig.Clients(), func(c rig.Client) bool { return !c.IsExtra() }) {
		t.Run(c.ID, func(t *testing.T) {
			// These entries stand in a file that no client reads, so only the installed ones can reach their servers.
			local := parseSlip(t, `local: in ~/unread.json | needs env RIG_TOKEN=pear | needs arg plum`)
			remote := parseSlip(t, `remote: in ~/unread.json | http`)
			guarded := parseSlip(t, `guarded: in ~/unread.json | http | needs header Authorization=Bearer pear`)
			scene := c.Stage(t, local, remote, guarded)
			install := func(slip rig.Slip, words ...string) clitest.Result {
				flags := []string{"install", "-y", "--global", "--client", c.ID, "--as", scene.Names[slip.Name]}
				return clitest.Run(t, scene.Machine, append(flags, words...)...)
			}
			address := func(slip rig.Slip) string {
				return "http://" + scene.Machine.Getenv("RIG_HOST") + "/" + scene.Names[slip.Name] + "/mcp"
			}
			install(local, "--env", "RIG_TOKEN", "--", filepath.Join(scene.Machine.Home, "bin", scene.Names[local.Name]), "plum").Expect(t, 0)
			install(remote, address(remote)).Expect(t, 0)
			result := install(guarded, address(guarded), "--env", "RIG_TOKEN")
			result.Expect(t, 0)
			leftToUser := strings.Contains(strings.Join(strings.Fields(result.Stdout+result.Stderr), " "), "add Authorization by hand")

			turn := scene.Turn(t, "")
			works := []bool{turn.Outcome(local).Works(), turn.Outcome(remote).Works(), turn.Outcome(guarded).Works()}
			if want := []bool{true, true, !leftToUser}; !slices.Equal(works, want) {
				config, _ := os.ReadFile(filepath.Join(scene.Machine.Home, strings.TrimPrefix(c.File, "~/")))
				t.Errorf("local, remote and guarded work: %v, want %v\n%s\n%s", works, want, config, turn.Output)
			}
		})
	}
}

func parseSlip(t *testing.T, line string) rig.Slip {
	slip, err := rig.ParseSlip(line)
	if err != nil {
		t.Fatal(err)
	}
	return slip
}
