//go:build linux

package clients

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/rig"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// checkTrim trims a scene of stageUse, and holds one more turn to the tools that were called in it.
func checkTrim(t *testing.T, c rig.Client, scene *rig.Scene) {
	trim := func(flags ...string) (result report.Change) {
		output := clitest.Run(t, scene.Machine, append([]string{"trim", "-y", "--json"}, flags...)...).Expect(t, 0).Stdout
		hosttest.Must(t, json.Unmarshal([]byte(output), &result))
		return result
	}
	if short := trim(); short.Status != report.Unchanged {
		t.Errorf("it cuts on the history of a minute:\n%s", short.Diff)
	}
	result := trim("--force")
	if again := trim("--force"); again.Status != report.Unchanged {
		t.Errorf("a second trim changes more:\n%s", again.Diff)
	}

	// Each client spells the names its own way, so only their letters count.
	letters := func(name string) string { return strings.NewReplacer("_", "", "-", "", ".", "", "/", "").Replace(name) }
	turn := scene.Turn(t, "")
	var offered []string
	for _, name := range turn.Tools {
		name = strings.TrimPrefix(letters(name), "mcp")
		isOurs := slices.ContainsFunc(slices.Collect(maps.Values(scene.Names)), func(server string) bool { return strings.HasPrefix(name, letters(server)) })
		if isOurs {
			offered = append(offered, name)
		}
	}
	slices.Sort(offered)
	kept := []string{"githubfailingtwo", "githublog", "githubpull", "gitpush", "mysrvxyfailingone", "mysrvxygetitemx"}
	if !slices.Equal(offered, kept) {
		t.Errorf("it offers %q, want %q, after\n%s%+v\n%s", offered, kept, result.Diff, result.Trim.Spared, turn.Output)
	}
	if figures := result.Trim.Clients[0]; figures.Client != c.ID || figures.After.Tools != len(offered) || figures.After.Tokens >= figures.Before.Tokens {
		t.Errorf("it offers %d tools, and the prediction is %+v", len(offered), figures)
	}
}
