package edit_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/start/probe"
	"github.com/mcpvet/mcpvet/internal/start/stored"
)

var dottedTools = []string{"get.item", "put.item"}

func withDottedTools(t *testing.T) host.Machine {
	m, _ := world(t)
	result := probe.Result{}
	for _, name := range dottedTools {
		tool, err := tooldef.Parse([]byte(`{"name": "` + name + `", "inputSchema": {"type": "object"}}`))
		hosttest.Must(t, err)
		result.Tools = append(result.Tools, tool)
	}
	subject := stored.Subject{Name: "q", ID: "q", Smoke: true, Ecosystem: "npm", Package: "quillfern-mcp"}
	hosttest.Must(t, stored.Save(t.Context(), m, subject, result, stored.Conditions{Version: "1.4.2"}))
	return m
}

func offers(t *testing.T, m host.Machine, name, want string) {
	t.Helper()
	s := inventory.Load(m, inventory.Options{}).Named(name)[0]
	offered := slices.DeleteFunc(slices.Clone(dottedTools), func(tool string) bool { return !s.Filter.Permits(tool) })
	if got := strings.Join(offered, " "); got != want {
		t.Errorf("%s offers %q, want %q", name, got, want)
	}
}

const installGit = "install npm:quillfern-mcp@1.4.2 --as git -y --global --replace "

func TestOutsideFiltersUseTheClientsNames(t *testing.T) {
	m := withDottedTools(t)
	hosttest.Write(t, m, "~/.config/opencode/opencode.json", `{"tools": {"git_get_item": true}}`)
	run(t, m, installGit+"--client opencode --tools get.item").Expect(t, 0)
	offers(t, m, "git", "get.item")
	run(t, m, installGit+"--client claude-code --tools get.item").Expect(t, 0)
	holds(t, m, "~/.claude/settings.json", `{"permissions": {"deny": ["mcp__git__put_item"]}}`)
	run(t, m, installGit+"--client claude-code --tools put.item").Expect(t, 0)
	holds(t, m, "~/.claude/settings.json", `{"permissions": {"deny": ["mcp__git__get_item"]}}`)
}

func TestAFilterSparesAServerWithALongerName(t *testing.T) {
	m := withDottedTools(t)
	hosttest.Write(t, m, "~/.config/opencode/opencode.json", `{"mcp": {"git.hub": {"type": "local", "command": ["hub"]}}}`)
	for _, tool := range dottedTools {
		run(t, m, installGit+"--client opencode --tools "+tool).Expect(t, 0)
		offers(t, m, "git", tool)
		offers(t, m, "git.hub", "get.item put.item")
	}
}

func TestALaterServerWithALongerNameIsSparedToo(t *testing.T) {
	m := withDottedTools(t)
	run(t, m, installGit+"--client opencode --tools get.item").Expect(t, 0)
	run(t, m, "install npm:quillfern-mcp@1.4.2 --as git_hub -y --global --client opencode").Expect(t, 0)
	offers(t, m, "git", "get.item")
	offers(t, m, "git_hub", "get.item put.item")
}
