package teams

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

var screenshot = flag.String("screenshot", "", "save a picture of the demo home's page in this file")

type pageView struct {
	Requests, Errors, Violations []string
	Names, Drifted, Backgrounds  []string
	Elements, Overflow           int
	Tokens, Status               string
	Bars                         []float64
	Steps                        map[string][]string
}

// browse opens a page in Chromium, and checks what must hold for every page. With -screenshot, it leaves pictures in the project.
func browse(t *testing.T, m host.Machine, page string) pageView {
	t.Helper()
	chromium := harness.Need(t, "chromium", "apt-get install chromium")
	script, _ := filepath.Abs("testdata/page.cjs")
	cmd := harness.Command(t, m, harness.Need(t, "node", "apt-get install nodejs"), script, chromium, hosttest.Write(t, m, "page.html", page))
	if *screenshot != "" {
		cmd.Args = append(cmd.Args, m.Project)
	}
	cmd.Env = append(cmd.Env, "NODE_PATH="+harness.NodeModules(t, "formats"))
	result := harness.Finish(t, cmd)
	if result.Exit != 0 {
		t.Fatal(result.Stderr)
	}
	seen := decode[pageView](t, result.Stdout)
	if faults := slices.Concat(seen.Requests, seen.Errors, seen.Violations); len(faults) > 0 {
		t.Errorf("requests, errors or barriers:\n%s", strings.Join(faults, "\n"))
	}
	if seen.Elements != 1 || seen.Overflow > 0 || seen.Backgrounds[0] == seen.Backgrounds[1] {
		t.Errorf("%d scripts and images, %d pixels too wide for a phone, backgrounds %q", seen.Elements, seen.Overflow, seen.Backgrounds)
	}
	return seen
}

// npxStandIn starts the installed release of a package, since the tests have no registry. The demo's old pin is refused.
const npxStandIn = `#!/bin/sh
[ "$1" = -y ] && shift
case $1 in
*/server-filesystem@2026*) exec node %[1]q/.bin/mcp-server-filesystem "$HOME" ;;
*/server-memory@*) exec node %[1]q/.bin/mcp-server-memory ;;
@playwright/mcp*) exec node %[1]q/@playwright/mcp/cli.js ;;
esac
exit 1
`

func TestPageOfTheDemoHome(t *testing.T) {
	t.Parallel()
	m := hosttest.New(t)
	if err := os.CopyFS(m.Home, os.DirFS(filepath.Join(hosttest.Repository(t), "examples/home"))); err != nil {
		t.Fatal(err)
	}
	if err := os.Chmod(hosttest.Write(t, m, "/bin/npx", fmt.Sprintf(npxStandIn, harness.NodeModules(t, "servers"))), 0o700); err != nil {
		t.Fatal(err)
	}
	if page := run(t, m, "--html"); !strings.Contains(page, "Not measured yet") || strings.Contains(page, m.Home) {
		t.Error("before cost, the page has bars, or it spells out the home folder")
	}
	measured := decode[report.Probe](t, run(t, m, "cost", "browser", "filesystem", "memory", "--json"))
	seen := browse(t, m, run(t, m, "--html"))

	listed := 0
	for _, server := range measured.Servers {
		if server.Tokens != nil {
			if listed++; !strings.Contains(seen.Tokens, tty.Thousands(*server.Tokens)) {
				t.Errorf("the %d tokens of %s are not in:\n%s", *server.Tokens, server.Name, seen.Tokens)
			}
		}
	}
	if listed < 3 || !strings.Contains(seen.Tokens, measured.GeneratedAt.Format(time.DateOnly)) || seen.Bars[2] <= 0 || seen.Bars[2] >= seen.Bars[0] {
		t.Errorf("%d servers measured, bars %v:\n%s", listed, seen.Bars, seen.Tokens)
	}
	want := map[string][]string{}
	findings := decode[report.Report](t, run(t, m, "--json")).Findings
	for _, f := range findings {
		inClaude := f.Client == "claude-code" || slices.ContainsFunc(f.Related, func(r report.Related) bool { return r.Client == "claude-code" })
		for step, shown := range map[string]bool{
			"all": true, "first server": f.Server == "browser", "no medium": f.Severity.String() != "medium",
			"first client": inClaude, "search": f.Rule == "known-vulnerable-package",
		} {
			if shown {
				want[step] = append(want[step], f.Rule)
			}
		}
	}
	if diff := cmp.Diff(want, seen.Steps); diff != "" {
		t.Error(diff)
	}
	if !strings.HasPrefix(seen.Status, fmt.Sprintf("Showing %d of %d", len(want["no medium"]), len(findings))) || !slices.Equal(seen.Drifted, []string{"≠ 2025.3.28"}) {
		t.Errorf("the status is %q, and the drifted cells are %q", seen.Status, seen.Drifted)
	}
	checkBudget(t, m)
	if *screenshot != "" {
		picture, err := os.ReadFile(hosttest.Path(m, "light.png"))
		if err != nil || os.WriteFile(*screenshot, picture, 0o644) != nil {
			t.Fatal("cannot save the picture", err)
		}
	}
}

func TestHostileNamesStayText(t *testing.T) {
	t.Parallel()
	m := varied(t)
	names := []string{
		`"><img src=http://localhost:1/x onerror=alert(1)>`, `</script></style><iframe src=//localhost:1>`, `<script>alert(1)</script>`,
		"Z" + strings.Repeat("long", 100),
	}
	servers := object{}
	for _, name := range names {
		servers[name] = command("npx", "unpinned", name)
	}
	writeServers(t, m, ".mcp.json", servers)
	for i, label := range names {
		hosttest.Write(t, m, fmt.Sprint("r/", i, ".json"), run(t, m, "export", "--machine", label))
	}
	for _, args := range [][]string{{"scan", "--html", "--machine", names[2]}, {"merge", "r", "--html"}} {
		seen := browse(t, m, run(t, m, args...))
		if !slices.Equal(seen.Names[:len(names)], names) || !slices.Equal(seen.Steps["first server"], []string{"unpinned-package"}) {
			t.Errorf("%s: the names are %q, and the first has %q", args[0], seen.Names, seen.Steps["first server"])
		}
	}
}

func TestPageOfAFleet(t *testing.T) {
	t.Parallel()
	m := hosttest.New(t)
	hosttest.Install(t, m, "npx")
	for folder, spec := range map[string]string{"old": "innocent@1.0.0", "new": "postmark-mcp@1.0.16"} {
		writeServers(t, m, ".mcp.json", object{"mail": command("npx", spec), "other": command("npx", "other")})
		text := run(t, m, "export", "--machine", "MACHINE")
		for i := range 30 {
			name := fmt.Sprint("laptop-", i)
			hosttest.Write(t, m, folder+"/"+name+".json", strings.ReplaceAll(text, "MACHINE", name))
			if folder == "old" && i%2 == 0 {
				hosttest.Write(t, m, "behind/"+name+".json", strings.ReplaceAll(text, "MACHINE", "other-"+name))
			}
		}
	}
	list := hosttest.Write(t, m, "list", strings.Repeat("silent", 30))
	seen := browse(t, m, run(t, m, "merge", "new", "behind", "--since", "old", "--expect", list, "--html"))
	if !slices.Equal(seen.Names, []string{"mail", "mail", "other"}) || !slices.Equal(seen.Steps["first server"], []string{"known-malicious-package"}) {
		t.Errorf("the rows are %q, and the first badge shows %q", seen.Names, seen.Steps["first server"])
	}
}

// checkBudget needs stored results of more than 1,000 tokens.
func checkBudget(t *testing.T, m host.Machine) {
	hosttest.Write(t, m, ".mcpvet.toml", "[budget]\ntokens = 1000")
	for flag, exit := range map[string]int{"--verbose": 1, "--budget=1000000": 0, "--no-policy": 0} {
		if got := harness.Run(t, m, "cost", "--no-spawn", flag); got.Exit != exit || (exit == 1) != strings.Contains(got.Stderr, "budget of 1,000") {
			t.Errorf("cost %s: exit %d\n%s", flag, got.Exit, got.Stderr)
		}
	}
	if !strings.Contains(run(t, m, "--html"), "over budget") {
		t.Error("the page does not mark a client that is over budget")
	}
}
