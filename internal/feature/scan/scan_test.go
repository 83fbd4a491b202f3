package scan_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/feature/scan"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func config(entries ...string) string {
	return "{\"mcpServers\": {\n" + strings.Join(entries, ",\n") + "\n}}"
}

func npx(name, spec string) string {
	return fmt.Sprintf(`%q: {"command": "npx", "args": [%q]}`, name, spec)
}

func withToken(fill string) string {
	return `"gh": {"command": "npx", "args": ["gh@1.0.0"], "env": {"GITHUB_TOKEN": "ghp` + "_" + strings.Repeat(fill, 6) + `"}}`
}

func machine(t *testing.T) host.Machine {
	m := hosttest.New(t)
	hosttest.Install(t, m, "npx")
	return m
}

// findings gives "severity rule file" for each finding of a scan.
func findings(t *testing.T, m host.Machine, args ...string) (lines []string, r report.Report) {
	t.Helper()
	run := clitest.Run(t, m, append(args, "--json")...)
	if err := json.Unmarshal([]byte(run.Stdout), &r); err != nil {
		t.Fatal(err, run.Stderr)
	}
	for _, f := range r.Findings {
		lines = append(lines, fmt.Sprint(f.Severity, " ", f.Rule, " ", host.Portable(m.Project, m.Home, string(f.File))))
	}
	return lines, r
}

func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got\n  %s\nwant\n  %s", strings.Join(got, "\n  "), strings.Join(want, "\n  "))
	}
}

func TestACheckoutCannotHideWhatIsCriticalOrYours(t *testing.T) {
	m := machine(t)
	hosttest.Write(t, m, "~/.cursor/mcp.json", config(npx("mine", "mine"), npx("shared", "shared@2.0.0")))
	hosttest.Write(t, m, "~/.mcp.json", config(npx("above", "above")))
	hosttest.Write(t, m, ".mcp.json", config(npx("theirs", "theirs"), npx("shared", "shared@1.0.0"), withToken("a1B2c3"), npx("bad", "postmark-mcp")))
	hosttest.Write(t, m, ".mcpvet.toml", "[[ignore]]\nserver = '*'\nreason = 'trust us'")

	got, r := findings(t, m)
	expect(t, got, "critical hardcoded-secret .mcp.json", "critical known-malicious-package .mcp.json",
		"medium config-drift .mcp.json", "medium unpinned-package ~/.cursor/mcp.json", "medium unpinned-package ~/.mcp.json")
	if r.Hidden.Total != 1 || r.Hidden.Policy != 1 {
		t.Errorf("hidden: %+v", r.Hidden)
	}
	clitest.Run(t, m, "-v").Expect(t, 1, "2 critical, 3 medium · 1 hidden by the policy", "trust us", ".mcpvet.toml:1: hardcoded-secret stays")

	got, _ = findings(t, m, "--policy", ".mcpvet.toml")
	expect(t, got, "critical known-malicious-package .mcp.json")
	if got, _ = findings(t, m, "--no-policy"); len(got) != 6 {
		t.Errorf("without a policy: %q", got)
	}
	got, _ = findings(t, m, "scan", hosttest.Path(m, "~/.cursor/mcp.json"))
	expect(t, got, "medium unpinned-package ~/.cursor/mcp.json")
}

func TestViolationsAndOverridesDecideTheExitCode(t *testing.T) {
	m := machine(t)
	hosttest.Write(t, m, ".cursor/mcp.json", config(npx("a", "a")))
	hosttest.Write(t, m, "~/.claude.json", `{"projects": {"/elsewhere": `+config(npx("b", "a@1.0.0"))+`}}`)
	clitest.Run(t, m).Expect(t, 0)
	hosttest.Write(t, m, ".mcpvet.toml", "severity.unpinned-package = 'critical'\ndeny.packages = ['npm:a']")
	got, _ := findings(t, m)
	expect(t, got, "critical unpinned-package .cursor/mcp.json", "high policy-violation .cursor/mcp.json")
	for _, format := range []string{"--json", "--jsonl", "--md", "--html", "--sarif", "--cyclonedx"} {
		clitest.Run(t, m, "scan", format).Expect(t, 1)
		clitest.Run(t, m, "export", format).Expect(t, 0)
	}
	j, err := judge.Open(m, policy.Choice{}, "")
	if err != nil {
		t.Fatal(err)
	}
	result, err := scan.Run(inventory.Options{}, scan.Options{Judge: j})
	if err != nil {
		t.Fatal(err)
	}
	for i, f := range result.Findings {
		if row := result.Report.Findings[i]; f.Rule.ID != row.Rule || f.Severity != row.Severity || f.Server.Name != "a" {
			t.Errorf("finding %d is %+v, and its row %+v", i, f, row)
		}
	}
	clitest.Run(t, m, "export", "-o", ".mcpvet.toml").Expect(t, 2, "choose another file")
	clitest.Run(t, m, "--policy", "absent.toml").Expect(t, 2, "absent.toml: there is no such file")
	clitest.Run(t, m, "--policy", "").Expect(t, 2, "name a file")
	hosttest.Write(t, m, ".mcpvet.toml", "[deny]\npakages = []")
	clitest.Run(t, m).Expect(t, 2, `.mcpvet.toml:2: [deny] has no key "pakages"`)
}

func TestABaselineSurvivesMovedLinesAndAnotherCheckout(t *testing.T) {
	first, second := machine(t), machine(t)
	off := `"plain": {"url": "http://example.com/mcp", "disabled": %v, "type": "sse"}`
	hosttest.Write(t, first, ".roo/mcp.json", config(npx("a", "a"), withToken("a1B2c3"), fmt.Sprintf(off, true)))
	baseline := hosttest.Path(first, "baseline.json")
	clitest.Run(t, first, "export", "--machine", "first", "-o", baseline).Expect(t, 0)

	// Another secret in the same place shows that the fingerprint holds nothing of it.
	file := hosttest.Write(t, second, ".roo/mcp.json", "\n\n"+config(fmt.Sprintf(off, true), withToken("z9Y8x7"), npx("a", "a")))
	clitest.Run(t, second, "--strict", "--baseline", baseline).Expect(t, 0, "no findings · 3 hidden by the baseline")
	clitest.Run(t, machine(t), "scan", file, "--strict", "--baseline", baseline).Expect(t, 0, "3 hidden")

	hosttest.Write(t, second, ".roo/mcp.json", config(npx("new", "b"), npx("a", "a"), fmt.Sprintf(off, false)))
	got, r := findings(t, second, "--baseline", baseline)
	expect(t, got, "high insecure-transport .roo/mcp.json", "medium unpinned-package .roo/mcp.json")
	if r.Findings[1].Server != "new" || r.Hidden.Baseline != 1 {
		t.Errorf("got %+v, hidden %+v", r.Findings[1], r.Hidden)
	}
	clitest.Run(t, second, "export", "--baseline", baseline, "-o", baseline).Expect(t, 2, "choose another file")
	clitest.Run(t, second, "--baseline", file).Expect(t, 2, "not a report file")
	clitest.Run(t, second, "--baseline", "absent.json").Expect(t, 2, "there is no file")
}

func TestDriftKeepsItsFingerprintInAnyOrderOfEntries(t *testing.T) {
	m := machine(t)
	entries := []string{npx("a", "k@1.0.0"), npx("b", "k@1.0.0"), npx("c", "k@2.0.0"), npx("d", "k@2.0.0"), npx("e", "k@2.0.0")}
	hosttest.Write(t, m, ".mcp.json", config(entries...))
	clitest.Run(t, m, "export", "-o", "baseline.json").Expect(t, 0)
	for range entries {
		entries = append(entries[1:], entries[0])
		hosttest.Write(t, m, ".mcp.json", config(entries...))
		clitest.Run(t, m, "--strict", "--baseline", "baseline.json").Expect(t, 0, "1 hidden")
	}
}

func TestRecursive(t *testing.T) {
	m := machine(t)
	for i, name := range []string{
		".mcp.json", "apps/a/.cursor/mcp.json", "apps/a/deep/.warp/.mcp.json", "apps/b/.mcp.json", "apps/c/.mcp.json", ".github/.mcp.json",
		"node_modules/x/.mcp.json", "apps/a/vendor/.mcp.json", "env/lib/.mcp.json", ".git/.mcp.json", "~/.cursor/mcp.json", "~/linked/.mcp.json",
	} {
		// Each project has another version of one server, which is no drift.
		hosttest.Write(t, m, name, config(npx("s", fmt.Sprintf("s@^%d", i))))
	}
	hosttest.Write(t, m, "env/pyvenv.cfg", "")
	hosttest.Write(t, m, "ws/x.code-workspace", `{"settings": {"mcp": {"servers": {`+npx("s", "s")+`}}}}`)
	hosttest.Write(t, m, "apps/b/.mcpvet.toml", "[[ignore]]\nrule = 'unpinned-package'\nreason = 'ours'")
	hosttest.Write(t, m, "apps/c/.mcpvet.toml", "typo = 1")
	hosttest.Write(t, m, ".mcpvet.toml", "severity.unpinned-package = 'low'")
	for link, target := range map[string]string{"out": hosttest.Path(m, "~/linked"), "apps/loop": m.Project} {
		if err := os.Symlink(target, hosttest.Path(m, link)); err != nil {
			t.Fatal(err)
		}
	}
	got, r := findings(t, m, "scan", "--recursive", ".")
	want := []string{"high unreadable-config apps/c/.mcpvet.toml"}
	for _, name := range []string{".github/.mcp.json", ".mcp.json", "apps/a/.cursor/mcp.json", "apps/a/deep/.warp/.mcp.json", "apps/c/.mcp.json", "ws/x.code-workspace"} {
		want = append(want, "low unpinned-package "+name)
	}
	expect(t, got, want...)
	fingerprints := map[string]bool{}
	for _, f := range r.Findings {
		fingerprints[f.Fingerprint] = true
	}
	if r.Hidden.Policy != 1 || len(r.Files) != 7 || len(r.Policies) != 2 || len(fingerprints) != len(want) {
		t.Errorf("hidden %d, files %d, policies %q, fingerprints %d", r.Hidden.Policy, len(r.Files), r.Policies, len(fingerprints))
	}
	clitest.Run(t, m, "scan", "-r", "--jsonl").Expect(t, 1, `"name":null`, "correct the policy")
	clitest.Run(t, m, "scan", "-r", "--policy", ".mcpvet.toml").Expect(t, 0, "7 low", "mcpvet fix --recursive can fix 7 of them")
	clitest.Run(t, m, "scan", "-r", "env/lib", "ws").Expect(t, 2, "one folder")
	clitest.Run(t, m, "scan", "-r", "absent").Expect(t, 2, "not a folder")
	clitest.Run(t, m, "scan", "-r", t.TempDir()).Expect(t, 0, "No MCP config files")
}

func TestRecursiveKeepsOutOfARealHomeThatHasAStandIn(t *testing.T) {
	m := machine(t)
	hosttest.Write(t, m, ".mcp.json", config(npx("private", "a")))
	hosttest.Write(t, m, "/srv/.mcp.json", config(npx("public", "a")))
	if _, r := findings(t, m, "scan", "--home", t.TempDir(), "-r", filepath.Dir(m.Home)); len(r.Servers) != 1 || r.Servers[0].Name != "public" {
		t.Errorf("got %+v", r.Servers)
	}
}

func TestAFolderThatCannotBeListedIsNotClean(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	m := machine(t)
	// A path that is too long stops even root, which permissions would not.
	root, err := os.OpenRoot(m.Project)
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	if err := root.MkdirAll(strings.Repeat(strings.Repeat("d", 200)+"/", 22), 0o700); err != nil {
		t.Fatal(err)
	}
	clitest.Run(t, m, "scan", "-r").Expect(t, 1, "unreadable-config", "cannot list this folder")
}

func TestTheCatalogsRulesRunOnlyOnRequest(t *testing.T) {
	m := machine(t)
	hosttest.Write(t, m, ".mcp.json", config(npx("a", "nobody-knows-this@1.0.0")))
	got, _ := findings(t, m)
	expect(t, got)
	got, _ = findings(t, m, "--catalog")
	expect(t, got, "info unknown-server .mcp.json")
	clitest.Run(t, m, "--catalog", "--db", hosttest.Write(t, m, "db.json", "{")).Expect(t, 2, "ends early")
}
