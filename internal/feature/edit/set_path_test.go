package edit_test

import (
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func TestSetFollowsAPath(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	t.Parallel()
	m, _ := world(t)
	hosttest.Write(t, m, "~/new/s.js", "")
	fill := strings.NewReplacer("HOME", m.Home).Replace
	check := staged(t, m, map[string]string{
		claudeJSON: fill(entryQ(`"command": "node", "args": ["HOME/‹old→new›/s.js", "--data=HOME/‹old→new›", "HOME/older"], "env": {"Q_DB": "HOME/‹old→new›/q.db"}`)),
		cursorJSON: fill(entryQ(`"command": "node", "args": ["‹${userHome}/old→HOME/new›/s.js"]`)),
		codexTOML:  fill("[mcp_servers.q] # mine\ncommand = 'HOME/‹old→new›/run'\ncwd = 'HOME/‹old→new›'\n"),
		geminiJSON: entryQ(`"command": "node"`),
	})
	run(t, m, "set q --path ~/old/=../new -y").Expect(t, 0, "point q at", "~/.gemini/settings.json has no path ~/old")
	check()
	run(t, m, "set q --path ~/new=/absent --dry-run").Expect(t, 0, "/absent does not exist on this machine")
	for _, pair := range []string{"old", "=new", "/=new", "old="} {
		run(t, m, "set q -y --path "+pair).Expect(t, 2, "OLD=NEW")
	}
}

func TestSetMovesNoPathOfTheGuard(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	t.Parallel()
	m := installed(t, cursorFile, wren("WREN_TOKEN", "TOKEN_A"))
	run(t, m, "set wren --add-arg "+m.Home+"/notes -y").Expect(t, 0)
	run(t, m, moveAll).Expect(t, 0)
	run(t, m, "set wren --path "+m.Home+"=/srv -y").Expect(t, 0)
	holds(t, m, cursorFile, m.StateDir(), `"/srv/notes"`)
	gets(t, m, "cursor wren", "WREN_TOKEN=TOKEN_A")
}

func TestSetTakesOnlyPathsForPaths(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	t.Parallel()
	m, _ := world(t)
	check := staged(t, m, map[string]string{
		cursorJSON: entryQ(`"command": "npx", "args": ["-y", "@wren/mcp@1.0.0"]`),
		claudeJSON: entryQ(`"command": "docker", "args": ["run", "-i", "-v", "‹/old→/new›:/old:ro", "wren/box:1.0"]`),
		geminiJSON: entryQ(`"command": "‹absent→node›"`),
	})
	run(t, m, "set q -y --path @wren=/srv --path /old=/new --path absent=node").Expect(t, 0, "has no path @wren")
	run(t, m, "set q -y --path=-y=/srv").Expect(t, 2, "OLD=NEW")
	check()
}
