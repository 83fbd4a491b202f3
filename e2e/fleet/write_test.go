package fleet_test

import (
	"bytes"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/front/cli"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
	"github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

const commented = `// Our fleet.
{
	"owner": "platform",
	"servers": [
		{
			"id": "live", "package": "local:live", "transport": "stdio", "tier": "supporting",
			"known_tools": [
				"zeta", // the one that matters
				"gone",
				"alpha" /* rarely used */
			],
			"last_checked": "2026-01-01", // by hand
			"pager": {"team": 7.50},
			"secret_keys": ["API_TOKEN"], "secret_rotation_days": 30, "last_healthy": "2026-01-01", "status": "ok"
		},
		// Its README lists other tools than it has.
		{"id": "crash", "package": "mcp-server-acme", "transport": "stdio", "tier": "supporting", "known_tools": ["good"], "last_checked": "2026-01-01"},
		{"id": "half", "known_tools": ["kept"], "last_checked": "2026-01-01"}
	]
}
`

func commentedFleet(t *testing.T) (m host.Machine, path string) {
	m, fakes := faked(t)
	fakes.NPM.Publish(upstreamtest.Package{Name: "mcp-server-acme", Version: "1.0.0", Manifest: object{"repository": "acme/server"}})
	fakes.GitHub.Add(upstreamtest.Repo{Name: "acme/server", Files: map[string]string{"README.md": "## Tools\n- `other`\n"}})
	write(t, m, cursorFile, object{"mcpServers": object{"live": mocked(offering("alpha", "fresh", "zeta")), "crash": mocked(mock.Behaviour{Exit: 1})}})
	return m, hosttest.Write(t, m, registryFile, commented)
}

func TestFixRegistryLosesNothing(t *testing.T) {
	t.Parallel()
	m, path := commentedFleet(t)
	wantIn(t, run(t, m, 2, "audit", "--fix-registry").Stderr, "--yes")
	wantIn(t, run(t, m, 1, "audit", "--fix-registry", "--dry-run").Stdout, "-\t\t\t\t\"gone\",")
	if read(t, path) != commented {
		t.Fatal("the registry was written without consent")
	}

	fixed := audit(t, m, 1, "--fix-registry", "--yes")
	wantIn(t, fixed.Stderr, "Changed 1 file")
	got := read(t, path)
	_, today, _ := strings.Cut(got, `"last_checked": "`)
	if checked, err := time.Parse(time.DateOnly, today[:10]); err != nil || time.Since(checked) > 25*time.Hour {
		t.Errorf("last_checked is %s", today[:10])
	}
	want := strings.NewReplacer("\t\t\t\t\"gone\",\n", "", `"alpha" /* rarely used */`, "\"alpha\", /* rarely used */\n\t\t\t\t\"fresh\"").Replace(commented)
	if want = strings.Replace(want, `"last_checked": "2026-01-01"`, `"last_checked": "`+today[:10]+`"`, 2); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	after := audit(t, m, 0, "--id", "live").Servers[0]
	if len(after.Drift.Added)+len(after.Drift.Removed) > 0 || after.Rotation == nil || after.Rotation.Urgency != "OVERDUE" {
		t.Errorf("after the fix: %s; want no drift, and the rotation still overdue", after)
	}
	if run(t, m, 0, "undo", "--yes"); read(t, path) != commented {
		t.Errorf("undo left:\n%s", read(t, path))
	}
}

func TestRotatedRecordsToday(t *testing.T) {
	t.Parallel()
	m, path := commentedFleet(t)
	run(t, m, 2, "audit", "--rotated", "nobody", "--yes")
	run(t, m, 0, "audit", "--rotated", "live", "--yes")
	wantIn(t, audit(t, m, 0, "--id", "live", "--no-spawn").Stdout, `"rotation": null`, `"days_until_rotation": 29`)
	if got := regexp.MustCompile(`,\s*"last_rotated": "[\d-]+"`).ReplaceAllString(read(t, path), ""); got != commented {
		t.Errorf("more than last_rotated changed:\n%s", read(t, path))
	}
}

// Only a terminal is asked, so this runs the command line within the test.
func TestConsentIsPerServer(t *testing.T) {
	t.Parallel()
	m := hosttest.New(t)
	write(t, m, cursorFile, object{"mcpServers": object{"a": mocked(offering("declined")), "b": mocked(offering("accepted"))}})
	path := write(t, m, registryFile, []object{entry("a", "local:a", "supporting"), entry("b", "local:b", "supporting")})
	var out bytes.Buffer
	stream := tty.Stream{Writer: &out}
	env := cli.Env{Machine: m, Stdin: strings.NewReader("n\ny\ny\n"), Interactive: true, Stdout: stream, Stderr: stream}
	if exit := cli.Run(t.Context(), env, []string{"audit", "--fix-registry"}); exit != 0 {
		t.Fatalf("exit %d\n%s", exit, &out)
	}
	wantIn(t, out.String(), "Accept the tools of a (1 added, 0 removed)?")
	if got := read(t, path); !strings.Contains(got, "accepted") || strings.Contains(got, "declined") || strings.Count(got, "2026-12-25") != 2 {
		t.Errorf("the registry holds:\n%s", got)
	}
}
