package choose

import (
	"slices"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func TestTheKnownHeavyServersAreCalledSo(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Install(t, m, "docker", "uvx")
	hosttest.Write(t, m, ".mcp.json", `{"mcpServers": {
		"image": {"command": "docker", "args": ["run", "-i", "--rm", "ghcr.io/github/github-mcp-server"]},
		"hosted": {"type": "http", "url": "https://api.githubcopilot.com/mcp/"},
		"jira": {"command": "uvx", "args": ["mcp-atlassian"]},
		"filtered": {"command": "uvx", "args": ["mcp-atlassian"], "env": {"ENABLED_TOOLS": "jira_search"}}}}`)
	var heavy []string
	for _, finding := range document[report.Report](t, m, "report", "scan", "--catalog", "--fail-on", "none").Findings {
		if finding.Rule == "heavy-unbounded" {
			heavy = append(heavy, string(finding.Server))
		}
	}
	if slices.Sort(heavy); !slices.Equal(heavy, []string{"hosted", "image", "jira"}) {
		t.Errorf("heavy are %v", heavy)
	}
}

func TestOldAndApproximateFiguresAreShownAsSuch(t *testing.T) {
	m := hosttest.New(t)
	db := hosttest.Write(t, m, "db.json", `{"tools": [{"name": "wren", "install_cmd": "npx wren@2.0.0", "last_commit_days": 1, "last_checked": "2020-01-01",
		"est_tools_count": 7, "measured_version": "1.0.0"}]}`)
	contains(t, run(t, m, 0, "catalog", "list", "--db", db).Stdout, "55+*", "~7", "over 90 days old")
	contains(t, run(t, m, 0, "catalog", "show", "wren", "--db", db).Stdout, "from old figures", "(old: as of 2020-01-01)", "~7, at 1.0.0")
	contains(t, run(t, m, 0, "recommend", "--query", "wren", "--db", db).Stdout, "55+*", "~7 tools", "over 90 days old")
}
