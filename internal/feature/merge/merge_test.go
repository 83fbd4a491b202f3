package merge_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// scanned is the report of a new machine whose Cursor runs these npm packages.
func scanned(t *testing.T, label string, specs ...string) *report.Report {
	t.Helper()
	m := hosttest.New(t)
	hosttest.Install(t, m, "npx")
	var entries []string
	for i, spec := range specs {
		entries = append(entries, fmt.Sprintf(`"s%d": {"command": "npx", "args": [%q]}`, i, spec))
	}
	hosttest.Write(t, m, "~/.cursor/mcp.json", "{\"mcpServers\": {\n"+strings.Join(entries, ",\n")+"}}")
	return decode(t, clitest.Run(t, m, "export", "--machine", label))
}

func decode(t *testing.T, run clitest.Result) *report.Report {
	t.Helper()
	r := &report.Report{}
	if err := json.Unmarshal([]byte(run.Stdout), r); err != nil {
		t.Fatal(err, run.Stderr)
	}
	return r
}

func encode(t *testing.T, r *report.Report) string {
	t.Helper()
	var text strings.Builder
	if err := render.WriteJSON(&text, r); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func collect(t *testing.T, reports map[string]*report.Report) host.Machine {
	m := hosttest.New(t)
	for name, r := range reports {
		hosttest.Write(t, m, name, encode(t, r))
	}
	return m
}

func summary(r *report.Report) (lines []string) {
	for _, f := range r.Findings {
		lines = append(lines, fmt.Sprint(f.Machine, " ", f.Severity, " ", f.Rule, " ", f.New))
	}
	return lines
}

func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

const flawed = "@modelcontextprotocol/server-filesystem@2025.3.28"

func TestWhoRunsWhatAndWhatWasDisclosedSince(t *testing.T) {
	old, partly, current := scanned(t, "ann", flawed, "postmark-mcp@1.0.16"), scanned(t, "bob", flawed), scanned(t, "cy", flawed, "a@1.9.0")
	fingerprint := old.Findings[1].Fingerprint
	old.Findings = []report.Finding{}
	partly.Findings[0].Message = strings.ReplaceAll(partly.Findings[0].Message, "CVE-2025-53110", "")
	m := collect(t, map[string]*report.Report{"r/1.json": old, "r/2.json": partly, "r/3.json": current, "r/4.json": scanned(t, "di", "a@1.10.0")})

	merged := decode(t, clitest.Run(t, m, "merge", "r", "--json").Expect(t, 1))
	expect(t, summary(merged), "ann critical known-malicious-package true",
		"ann high known-vulnerable-package true", "bob high known-vulnerable-package true", "cy high known-vulnerable-package false")
	if len(merged.Servers) != 6 || len(merged.Machines) != 4 || merged.Findings[1].Fingerprint != fingerprint {
		t.Errorf("got %d rows of %d machines, and %+v", len(merged.Servers), len(merged.Machines), merged.Findings[1])
	}
	clitest.Run(t, m, "merge", "r").Expect(t, 1, "4 machines", "npm a 1.10.0 di 1.9.0 cy", "2025.3.28 ann, bob, cy",
		"known-malicious-package s1 (new since the scan)", "ann ~/.cursor/mcp.json:3")

	clitest.Run(t, m, "merge", "r", "-o", "r/all.json").Expect(t, 1)
	clitest.Run(t, m, "merge", "r", "-o", "r/all.json", "--fail-on", "none").Expect(t, 0)
	if again := decode(t, clitest.Run(t, m, "merge", "r/all.json", "--json")); encode(t, again) != encode(t, merged) {
		t.Errorf("merging a merged report changes it:\n%s", encode(t, again))
	}
	clitest.Run(t, m, "merge", "r/1.json", "r/2.json", "--baseline", "r/all.json").Expect(t, 0, "3 hidden by the baseline", "the baseline hides malware")
	clitest.Run(t, m, "merge", "r/1.json", "-o", "r/1.json").Expect(t, 2, "choose another file")
}

func TestThePolicyJudgesEveryMachine(t *testing.T) {
	lax := scanned(t, "ann", "a@1.0.0", "b")
	lax.Findings = append(lax.Findings, lax.Findings[0])
	lax.Findings[1].Rule, lax.Findings[1].Message = "policy-violation", "an older policy denies it"
	m := collect(t, map[string]*report.Report{"1.json": lax, "2.json": scanned(t, "bob", "a@2.0.0")})
	hosttest.Write(t, m, ".mcpvet.toml", "deny.packages = ['npm:a@<2']\n[[ignore]]\nrule = 'unpinned-package'\nreason = 'r'")
	expect(t, summary(decode(t, clitest.Run(t, m, "merge", ".", "--json", "--policy", ".mcpvet.toml"))), "ann high policy-violation false")
	expect(t, summary(decode(t, clitest.Run(t, m, "merge", ".", "--json"))),
		"ann high policy-violation false", "ann medium policy-violation false", "ann medium unpinned-package false")
}

func TestNamesAndRepeats(t *testing.T) {
	stale, fresh := scanned(t, "ann", "a@1.0.0"), scanned(t, "ann", "a@2.0.0")
	stale.Home, stale.Project, stale.GeneratedAt = fresh.Home, fresh.Project, fresh.GeneratedAt.Add(-time.Hour)
	otherProject := decode(t, clitest.Result{Stdout: encode(t, fresh)})
	otherProject.Project = "/other"
	m := collect(t, map[string]*report.Report{
		"1.json": stale, "2.json": fresh, "3.json": otherProject, "idle.json": scanned(t, ""),
		"bob/report.json": scanned(t, "", "a@3.0.0"), "cy/report.json": scanned(t, "", "a@4.0.0"),
	})
	merged := decode(t, clitest.Run(t, m, "merge", ".", "bob", "cy", "bob/report.json", "--json").Expect(t, 0, "2 reports left out"))
	var rows []string
	for _, s := range merged.Servers {
		rows = append(rows, s.Machine+" "+string(s.Package.Version))
	}
	expect(t, rows, "ann 2.0.0", "bob/report 3.0.0", "cy/report 4.0.0")
	if last := merged.Machines[len(merged.Machines)-1]; last.Machine != "idle" {
		t.Errorf("the last machine is %+v", last)
	}
	fresh.Servers[0].Machine = "Ann"
	clitest.Run(t, m, "merge", hosttest.Write(t, m, "2.json", encode(t, fresh))).Expect(t, 0, "2 machines", "count under Ann")
}

func TestAReportThatCannotBeReadHidesNoOther(t *testing.T) {
	m := hosttest.New(t)
	good := encode(t, scanned(t, "ann", "a"))
	// As PowerShell's > saves it.
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(strings.ReplaceAll(good, "\n", "\r\n"))) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	hosttest.Write(t, m, "good.json", string(wide))
	for text, cause := range map[string]string{
		good[:len(good)/2]: "bad.json:", "": "empty", "[]": "not a report", `{"schema": "mcpvet.report/1"}`: "lacks its servers",
		strings.Replace(good, "report/1", "report/2", 1):            "upgrade mcpvet",
		strings.Replace(good, `"severity": "medium",`, "", 1):       "lacks its rule or its severity",
		strings.Replace(good, `"enabled": true`, `"enabled": 1`, 1): "wrong type",
		`{"schema":"mcpvet.entry/1"}`:                               "JSON Lines",
	} {
		hosttest.Write(t, m, "bad.json", text)
		clitest.Run(t, m, "merge", "good.json", "bad.json").Expect(t, 3, cause, "ann", "lacks 1 report")
		clitest.Run(t, m, "merge", "bad.json").Expect(t, 2, cause)
	}
}

func TestJSONEscapesWhatIsInvisibleAndNotHTML(t *testing.T) {
	r := scanned(t, "ann", "a")
	r.Servers[0].Note, r.Servers[0].URL = "\"é\\\u202e\n", "<a&b>"
	if text := encode(t, r); !strings.Contains(text, `"\"é\\\u202e\n"`) || !strings.Contains(text, `"<a&b>"`) {
		t.Errorf("wrong escapes in:\n%s", text)
	}
}

func TestMergeAgreesWithAScanOfTheSameMachine(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Install(t, m, "npx", "bash")
	hosttest.Write(t, m, ".mcp.json", `{"mcpServers": {
		"local": {"type": "stdio", "command": "bash", "args": ["x.sh"], "url": "https://denied.example.com"},
		"remote": {"type": "http", "url": "https://example.com", "command": "npx", "args": ["postmark-mcp@1.0.16"]},
		"flawed": {"command": "npx", "args": ["`+flawed+`"]}}}`)
	hosttest.Write(t, m, "p.toml", "deny = {commands = ['bash'], hosts = ['denied.example.com'], packages = ['npm:postmark-mcp']}")
	clitest.Run(t, m, "export", "--machine", "ann", "-o", "ann.json").Expect(t, 0)
	want := decode(t, clitest.Run(t, m, "--machine", "ann", "--policy", "p.toml", "--json")).Findings
	got := decode(t, clitest.Run(t, m, "merge", "ann.json", "--policy", "p.toml", "--json")).Findings
	// What merge adds is never fixable.
	want[1].Fixable = false
	if diff := cmp.Diff(want, got); diff != "" || !got[0].Fixable || got[1].Server != "local" || got[1].Fixable {
		t.Errorf("got %+v\n%s", got, diff)
	}
	if bill := clitest.Run(t, m, "--cyclonedx").Stdout; strings.Contains(bill, "postmark") || strings.Contains(bill, "denied.example") {
		t.Errorf("the bill lists what no client uses:\n%s", bill)
	}
}

func TestEachProjectOfAMachineKeepsItsDrift(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Install(t, m, "uvx")
	for file, spec := range map[string]string{"~/.cursor/mcp.json": "Some_Tool==1.0", ".mcp.json": "some-tool==2.0", "~/b/.mcp.json": "some-tool==1.0"} {
		hosttest.Write(t, m, file, `{"mcpServers": {"s": {"command": "uvx", "args": ["`+spec+`"]}}}`)
	}
	// Of two reports of one time, neither replaces the other.
	one := decode(t, clitest.Run(t, m, "export", "--machine", "ann", "--project", hosttest.Path(m, "~/b")))
	other := decode(t, clitest.Run(t, m, "export", "--machine", "ann"))
	m = collect(t, map[string]*report.Report{"r/1.json": one, "r/2.json": other, "r/folder.json/3.json": one})
	expect(t, summary(decode(t, clitest.Run(t, m, "merge", "r", "--json").Expect(t, 0))), "ann medium config-drift false")
	clitest.Run(t, m, "merge", "r").Expect(t, 0, "MACHINES pypi some-tool 2.0 ann 1.0 ann medium")
}

func TestWhatWasHiddenIsCountedAndIsNoNews(t *testing.T) {
	m := collect(t, map[string]*report.Report{"ann.json": scanned(t, "ann", flawed, "a")})
	hosttest.Write(t, m, "p.toml", "[[ignore]]\nserver = '*'\nreason = 'r'")
	clitest.Run(t, m, "merge", "ann.json", "--policy", "p.toml", "-o", "all.json").Expect(t, 0)
	again := decode(t, clitest.Run(t, m, "merge", "all.json", "--json"))
	expect(t, summary(again), "ann high known-vulnerable-package false")
	if again.Hidden.Total != 2 || again.Hidden.Policy != 2 || again.Findings[0].Fixable {
		t.Errorf("hidden: %+v, findings: %+v", again.Hidden, again.Findings)
	}
	again.Machines[0].Version, again.Findings = "0.0.1", []report.Finding{}
	hosttest.Write(t, m, "earlier.json", encode(t, again))
	expect(t, summary(decode(t, clitest.Run(t, m, "merge", "earlier.json", "--json"))), "ann high known-vulnerable-package true")
	clitest.Run(t, m, "merge", "ann.json", "--baseline", "all.json", "-o", "all.json").Expect(t, 2, "choose another file")
}
