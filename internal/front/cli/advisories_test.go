package cli_test

import (
	"archive/zip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	fake "github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

const (
	everyVersion = `"ranges": [{"type": "SEMVER", "events": [{"introduced": "0"}]}]`
	onlyTheFirst = `"versions": ["1.0.0"]`
)

func osvRecord(id, name, versions string) string {
	return fmt.Sprintf(`{"id": %q, "modified": "2026-12-01T00:00:00Z", "affected": [{"package": {"ecosystem": "npm", "name": %q}, %s}]}`, id, name, versions)
}

func osvWithdrawal(id string) string {
	return `{"id": "` + id + `", "modified": "2026-12-20T00:00:00Z", "withdrawn": "2026-12-20T00:00:00Z"}`
}

// advised is a machine whose one entry runs a package, and whose registry has quillfern-mcp 1.0.0.
type advised struct {
	*testing.T
	*fake.Services
	machine host.Machine
}

func newAdvised(t *testing.T, spec string) advised {
	services := fake.New(t)
	services.NPM.Publish(fake.Package{Name: "quillfern-mcp", Version: "1.0.0"})
	m := services.Attach(hosttest.New(t))
	hosttest.Install(t, m, "npx")
	hosttest.Write(t, m, "~/.cursor/mcp.json", `{"mcpServers": {"quill": {"command": "npx", "args": ["-y", "`+spec+`"]}}}`)
	return advised{t, services, m}
}

func (a advised) run(line string, exit int, texts ...string) clitest.Result {
	a.Helper()
	return clitest.Run(a, a.machine, strings.Fields(line)...).Expect(a, exit, texts...)
}

func (a advised) store() string { return filepath.Join(a.machine.StateDir(), "advisories.db") }

func TestEveryCommandKnowsWhatWasLearnt(t *testing.T) {
	for _, c := range []struct{ spec, versions, learn string }{
		{"quillfern-mcp@1.0.0", onlyTheFirst, "verify"},
		{"quillfern-mcp", onlyTheFirst, "verify"},
		{"quillfern-mcp@1.0.0", everyVersion, "advisories update"},
		{"quillfern-mcp@^1", everyVersion, "advisories update before.json"},
		{"quillfern-mcp@1.0.0", `"versions": ["0.9.0"], ` + everyVersion, "advisories update --from own.json"},
	} {
		t.Run(c.learn+" "+c.spec, func(t *testing.T) {
			a, record := newAdvised(t, c.spec), osvRecord("MAL-2026-9001", "quillfern-mcp", c.versions)
			a.run("export -o before.json", 0)
			a.OSV.Add(record, "npm/quillfern-mcp@1.0.0")
			hosttest.Write(t, a.machine, "own.json", record)
			a.run(c.learn, map[bool]int{true: 1}[c.learn == "verify"])

			asked := len(a.OSV.Requests(""))
			a.run("scan", 1, "known-malicious-package", "MAL-2026-9001")
			a.run("merge before.json", 1, "MAL-2026-9001", "new since the scan")
			a.run("cost", 0, "never started, because of known-malicious-package")
			a.run("doctor", 1, "because of known-malicious-package, but its client would start it", "MAL-2026-9001", "1 critical")
			a.run("smoke npm:quillfern-mcp@1.0.0 --no-spawn", 1, "MAL-2026-9001")
			a.run("run -- npx -y "+c.spec, 1, "known-malicious-package")
			a.run("verify --offline", 1, "MAL-2026-9001 (malware)")
			a.run("install npm:quillfern-mcp@1.0.0 --client codex --no-audit -y", 1, "MAL-2026-9001")
			a.run("fix --no-audit -y", 0, "remove this malware in ")
			if now := len(a.OSV.Requests("")); now != asked || len(a.NPM.Requests(".tgz")) > 0 {
				t.Errorf("OSV was asked %d times more, or the package was downloaded", now-asked)
			}
		})
	}
}

func TestFixAndUpdateGoByStoredAdvisories(t *testing.T) {
	a := newAdvised(t, "quillfern-mcp@1.0.0")
	for _, version := range []string{"1.0.1", "1.1.0", "1.2.0"} {
		a.NPM.Publish(fake.Package{Name: "quillfern-mcp", Version: version})
	}
	flaw := osvRecord("ACME-7", "quillfern-mcp", `"database_specific": {"severity": "HIGH"}, "ranges": [{"events": [{"introduced": "0"}, {"fixed": "1.0.1"}]}]`)
	hosttest.Write(t, a.machine, "own.jsonl", flaw+"\n"+osvRecord("MAL-2026-9001", "quillfern-mcp", `"versions": ["1.2.0"]`))
	a.run("advisories update --from own.jsonl", 0, "2 added")
	a.run("scan", 1, "quillfern-mcp 1.0.0 has ACME-7", "quillfern-mcp@1.0.1")
	a.run("fix --dry-run", 0, "1.0.0 → 1.0.1")
	a.run("update --dry-run", 0, "1.0.0 → 1.1.0", "1.2.0 is skipped, as it is malware")
	a.run("advisories update", 0)
	if told := a.OSV.Requests("ACME"); len(told) > 0 {
		t.Errorf("a company's own id went to %s", told[0].URL)
	}
}

func TestInstallRefusesWhatOSVOnlyHintsAt(t *testing.T) {
	const vector = "CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N"
	for want, record := range map[string]string{
		"MAL-2026-9001 (malware)": osvRecord("MAL-2026-9001", "quillfern-mcp", `"versions": ["0.9.0"], `+everyVersion),
		"GHSA-1 (critical)":       `{"severity": [{"type": "CVSS_V4", "score": "` + vector + `"}], ` + osvRecord("GHSA-1", "quillfern-mcp", everyVersion)[1:],
	} {
		a := newAdvised(t, "another-mcp@1.0.0")
		a.OSV.Add(record, "npm/quillfern-mcp@1.0.0")
		a.run("install npm:quillfern-mcp --client cursor -y", 1, want)
	}
}

func TestVerifyClearsAnUnpinnedPackageThatRunsASoundRelease(t *testing.T) {
	a := newAdvised(t, "quillfern-mcp")
	hosttest.Write(t, a.machine, "own.json", osvRecord("MAL-2026-9001", "quillfern-mcp", `"versions": ["0.9.0"]`))
	a.run("advisories update --from own.json", 0)
	a.run("scan", 1, "is not pinned, and has poisoned releases", "mcpvet verify tells")
	a.run("verify", 0)
	a.run("scan", 0, "unpinned-package")
}

func TestWithdrawalsAreHeardOf(t *testing.T) {
	for _, line := range []string{"advisories update", "verify"} {
		a := newAdvised(t, "quillfern-mcp@1.0.0")
		record := osvRecord("MAL-2026-9001", "quillfern-mcp", everyVersion)
		a.OSV.Add(record, "npm/quillfern-mcp@1.0.0")
		a.run("advisories update", 0, "1 added")
		a.OSV.Add(osvWithdrawal("MAL-2026-9001"))
		a.run(line, 0)
		hosttest.Write(t, a.machine, "old.json", record)
		a.run("advisories update --from old.json", 0, "1 older than the stored copy")
		a.run("scan", 0, "no findings")
	}
	a := newAdvised(t, "mcp-remote@0.1.15")
	a.run("scan", 1, "CVE-2025-6514")
	a.OSV.Add(osvWithdrawal("CVE-2025-6514"))
	a.run("advisories update", 0, "1 withdrawn")
	if result := clitest.Run(t, a.machine, "scan"); strings.Contains(result.Stdout, "CVE-2025-6514") {
		t.Errorf("a withdrawn built-in record is still shown:\n%s", result.Stdout)
	}
}

func TestAReportSaysHowOldItsAdvisoriesAre(t *testing.T) {
	a := newAdvised(t, "quillfern-mcp@1.0.0")
	now := a.machine.Now().AddDate(2, 0, 0)
	a.machine.Now = func() time.Time { return now }
	a.run("scan --json", 0, `"updated_at": null`).Fits(t, "report")
	hosttest.Write(t, a.machine, "own.json", strings.Replace(osvRecord("ACME-1", "other", everyVersion), "2026-12-01", "2028-03-04", 1))
	a.run("advisories update --from own.json --json", 0, `"as_of": "2028-03-04T`, `"updated_at": "2028-12-25T`).Fits(t, "advisories")
	a.OSV.Fail("querybatch", 1, fake.Status(400))
	a.run("advisories update", 3, "no whole answer on 1 package", "advisories of 2028-03-04")
	a.run("advisories update", 0)
	a.run("export -o mine.json", 0)
	for _, line := range []string{"scan", "scan --md", "scan --html", "merge mine.json"} {
		a.run(line, 0, "advisories of 2028-12-25")
	}
}

func zipOf(t *testing.T, namesAndTexts ...string) string {
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	for i := 0; i < len(namesAndTexts); i += 2 {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: namesAndTexts[i]})
		hosttest.Must(t, err)
		fmt.Fprint(member, namesAndTexts[i+1])
	}
	hosttest.Must(t, archive.Close())
	return packed.String()
}

func TestAdvisoriesComeInEveryUsualShape(t *testing.T) {
	record, other := osvRecord("MAL-2026-9001", "quillfern-mcp", everyVersion), osvRecord("ACME-1", "other", everyVersion)
	wide := "\xff\xfe"
	for _, unit := range utf16.Encode([]rune(record + "\r\n")) {
		wide += string([]byte{byte(unit), byte(unit >> 8)})
	}
	for name, text := range map[string]string{
		"list.json": "[" + other + ",\n" + record + "]", "answer.json": `{"vulns": [` + record + `]}`, "marked.json": "\ufeff" + record, "wide.json": wide,
		"npm/deep/one.JSON": record, "all.zip": zipOf(t, "a.json", record, "__MACOSX/._a.json", "\x00", "b.json", osvRecord("GHSA-2", "other", `"versions": []`)),
	} {
		a := newAdvised(t, "quillfern-mcp@1.0.0")
		hosttest.Write(t, a.machine, "in/"+name, text)
		hosttest.Write(t, a.machine, "in/.git/x.json", "{")
		hosttest.Write(t, a.machine, "in/more.yaml", "id: x")
		a.run("advisories update --from in", 0, "added", "more.yaml")
		a.run("advisories update --from in/"+name, 0, "unchanged")
		a.run("scan", 1, "MAL-2026-9001")
	}
}

func TestABadAdvisoryFileChangesNothing(t *testing.T) {
	a := newAdvised(t, "quillfern-mcp@1.0.0")
	sound := osvRecord("ACME-1", "other", everyVersion)
	hosttest.Write(t, a.machine, "own.json", osvRecord("MAL-2026-9001", "quillfern-mcp", everyVersion))
	hosttest.Write(t, a.machine, "withdrawal.json", osvWithdrawal("MAL-2026-9001"))
	a.run("advisories update --from own.json", 0)
	before, err := os.ReadFile(a.store())
	hosttest.Must(t, err)
	archive := zipOf(t, "a.json", sound)
	for text, cause := range map[string]string{
		"":                              "the file is empty",
		"[]":                            "it holds no OSV record",
		sound[:40]:                      "the file is cut short",
		"[" + sound + ",":               "the file is cut short",
		"\n\n<html>":                    "line 3: this is not valid JSON",
		"[" + sound + ",\n{}]":          `line 2: it has no "id"`,
		"{\n\"id\": 7}":                 "line 2: a value is not of the type",
		"[[]]":                          "a value is not of the type",
		`{"id": "A-1", "id": "A-2"}`:    "a key is there twice",
		`{"id": "A\t1"}`:                "a control character",
		`{"id": "A-1"}`:                 `A-1: it has no "affected"`,
		`{"vulns": [{"id": "A-1"}]}`:    "names its records",
		`{"schema": "mcpvet.report/1"}`: "name it without --from",
		strings.Replace(sound, "2026-12-01T00:00:00Z", "yesterday", 1): `ACME-1: "modified" is no time`,
		strings.Replace(sound, `"0"`, `"1.x"`, 1):                      `"1.x", which is no version`,
		`{"details": "` + strings.Repeat("x", 33<<20) + `"}`:           "larger than 32 MiB",
		archive[:len(archive)-30]:                                      "no zip file, or it is cut short",
		strings.Replace(archive, "other", "otter", 1):                  "a.json: the zip file is damaged",
		zipOf(t, "a.json", sound, "b.json", "nothing"):                 "b.json: line 1: this is not valid JSON",
	} {
		hosttest.Write(t, a.machine, "bad.json", text)
		a.run("advisories update --from withdrawal.json --from bad.json", 2, "bad.json: ", cause, "nothing was stored")
	}
	if after, _ := os.ReadFile(a.store()); string(after) != string(before) {
		t.Errorf("the store changed:\n%s", after)
	}
}

func TestDamagedAdvisoriesAreNeverClean(t *testing.T) {
	a := newAdvised(t, "quillfern-mcp@1.0.0")
	a.run("export -o before.json", 0)
	hosttest.Write(t, a.machine, "own.json", osvRecord("MAL-2026-9001", "quillfern-mcp", everyVersion))
	a.run("advisories update --from own.json", 0)
	text, err := os.ReadFile(a.store())
	hosttest.Must(t, err)
	hosttest.Must(t, os.WriteFile(a.store(), []byte(strings.ReplaceAll(string(text), "quillfern", "quillfarn")), 0o600))
	a.run("scan", 1, "unreadable-advisories", "advisories.db", "delete the file")
	a.run("run -- npx -y quillfern-mcp@1.0.0", 1, "unreadable-advisories")
	a.run("cost", 0, "never started, because of unreadable-advisories")
	a.run("install npm:quillfern-mcp@1.0.0 --client codex -y", 1, "the file is damaged")
	for _, line := range []string{"verify", "merge before.json", "smoke npm:quillfern-mcp@1.0.0 --no-spawn", "advisories update", "advisories update --from own.json"} {
		a.run(line, 3, "the file is damaged")
	}
}

func TestStoredAdvisoriesOfEveryVersionOpenWhole(t *testing.T) {
	for _, sample := range storedSamples(t, "advisories") {
		scan := clitest.Run(t, storedMachine(t, sample, false), "scan", "--json").Expect(t, 1, "MAL-2026-9001", "led to a poisoned release", "has ACME-7", `"stored": 2`)
		if strings.Contains(scan.Stdout, "CVE-2025-6514") {
			t.Error("the withdrawal is lost")
		}
		clitest.Run(t, storedMachine(t, sample, true), "scan").Expect(t, 1, "unreadable-advisories", "999")
		clitest.Run(t, storedMachine(t, sample, true), "advisories", "update").Expect(t, 3, "999")
	}
}
