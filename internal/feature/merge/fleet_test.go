package merge_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

const malware = "postmark-mcp@1.0.16"

// laptop saves its reports in a collector's folder, each an hour after the last.
type laptop struct {
	host.Machine
	t         *testing.T
	label     string
	collector host.Machine
	hours     int
}

func newLaptop(t *testing.T, collector host.Machine, label string) *laptop {
	m := hosttest.New(t)
	hosttest.Install(t, m, "npx")
	return &laptop{Machine: m, t: t, label: label, collector: collector}
}

// has writes a config of "name=spec" entries.
func (l *laptop) has(file string, entries ...string) *laptop {
	for i, entry := range entries {
		name, spec, _ := strings.Cut(entry, "=")
		entries[i] = fmt.Sprintf(`%q: {"command": "npx", "args": [%q]}`, name, spec)
	}
	hosttest.Write(l.t, l.Machine, file, "{\"mcpServers\": {\n"+strings.Join(entries, ",\n")+"}}")
	return l
}

func (l *laptop) lacks(file string) *laptop {
	hosttest.Must(l.t, os.Remove(hosttest.Path(l.Machine, file)))
	return l
}

func (l *laptop) reports(file string, flags ...string) *laptop {
	r := decode(l.t, clitest.Run(l.t, l.Machine, append([]string{"export", "--machine", l.label}, flags...)...))
	l.hours++
	r.GeneratedAt = r.GeneratedAt.Add(time.Duration(l.hours) * time.Hour)
	hosttest.Write(l.t, l.collector, file, encode(l.t, r))
	return l
}

const invented = `{"id": "MAL-2026-1", "modified": "2026-01-01T00:00:00Z",
	"affected": [{"package": {"ecosystem": "npm", "name": "invented"}, "versions": ["1.0.0"]}]}`

func learn(t *testing.T, m host.Machine, records string) {
	clitest.Run(t, m, "advisories", "update", "--from", hosttest.Write(t, m, "osv.json", records)).Expect(t, 0)
}

func names(r *report.Report) (list []string) {
	for _, s := range r.Servers {
		list = append(list, s.Name)
	}
	return list
}

func TestANewerReportReplacesAnOlderAndDropsNoMalwareUnseen(t *testing.T) {
	const own = "~/.cursor/mcp.json"
	elsewhere := func(l *laptop) []string { return []string{"--project", hosttest.Path(l.Machine, "~/other")} }
	for name, c := range map[string]struct {
		story func(*laptop)
		want  string
		note  string
		// needsExtent is set where a report that does not say where it looked cannot tell.
		needsExtent bool
	}{
		"two homes": {want: "a bad", story: func(l *laptop) {
			l.has(own, "bad="+malware).reports("r/1.json")
			second := newLaptop(t, l.collector, l.label).has(own, "a=a")
			second.hours = 5
			second.reports("r/2.json", "--project", l.Project)
		}},
		"a scan, then a tree": {want: "a bad", story: func(l *laptop) {
			l.has(own, "bad="+malware).has("svc/.mcp.json", "a=a").reports("r/1.json").reports("r/2.json", "-r")
		}},
		"a tree, then a scan": {want: "a bad", story: func(l *laptop) {
			l.has(own, "a=a").has("svc/.mcp.json", "bad="+malware).reports("r/1.json", "-r").reports("r/2.json")
		}},
		"a scan, then an empty project": {want: "bad", story: func(l *laptop) {
			l.has(own, "bad="+malware).reports("r/1.json").reports("r/2.json", "--project-only")
		}},
		"a scan, then one client": {want: "a bad", needsExtent: true, story: func(l *laptop) {
			l.has(own, "bad="+malware).has("~/.claude.json", "a=a").reports("r/1.json").reports("r/2.json", "--client", "claude-code")
		}},
		"the same home from another folder": {want: "a", note: "1 report had malware that a newer one no longer finds", story: func(l *laptop) {
			l.has(own, "bad="+malware).reports("r/1.json").lacks(own).has("~/.claude.json", "a=a").has("~/other/x").reports("r/2.json", elsewhere(l)...)
		}},
		"another folder's project goes": {want: "a", note: "1 report left out", story: func(l *laptop) {
			l.has(own, "a=a").has(".mcp.json", "old=old").reports("r/1.json").has("~/other/x").reports("r/2.json", elsewhere(l)...)
		}},
		"malware that only the collector knows": {want: "a bad", story: func(l *laptop) {
			l.has(own, "a=a").has(".mcp.json", "bad=invented@1.0.0").reports("r/1.json").has("~/other/x").reports("r/2.json", elsewhere(l)...)
			learn(t, l.collector, invented)
		}},
		"malware that only the machine knows": {want: "a bad", story: func(l *laptop) {
			learn(t, l.Machine, invented)
			l.has(own, "a=a").has(".mcp.json", "bad=invented@1.0.0").reports("r/1.json").has("~/other/x").reports("r/2.json", elsewhere(l)...)
		}},
		"a file can no longer be read": {want: "bad", story: func(l *laptop) {
			l.has(own, "bad="+malware).reports("r/1.json")
			hosttest.Write(t, l.Machine, own, "{")
			l.reports("r/2.json")
		}},
		"a list of projects can no longer be read": {want: "bad", story: func(l *laptop) {
			const list = "~/.gemini/projects.json"
			hosttest.Write(t, l.Machine, list, fmt.Sprintf(`{"projects": {%q: ""}}`, hosttest.Path(l.Machine, "~/other")))
			l.has("~/other/.mcp.json", "bad="+malware).reports("r/1.json", "--all-projects")
			hosttest.Write(t, l.Machine, list, "{")
			l.reports("r/2.json", "--all-projects")
		}},
		"all projects, then one": {want: "a b", needsExtent: true, story: func(l *laptop) {
			hosttest.Write(t, l.Machine, "~/.gemini/projects.json", fmt.Sprintf(`{"projects": {%q: ""}}`, hosttest.Path(l.Machine, "~/other")))
			l.has(own, "a=a").has("~/other/.mcp.json", "b=b").reports("r/1.json", "--all-projects").reports("r/2.json")
		}},
		"another folder's malware stays": {want: "a bad", note: "1 report kept in part, for malware", story: func(l *laptop) {
			l.has(own, "old=a").has(".mcp.json", "bad="+malware).reports("r/1.json").has(own, "a=a").has("~/other/x").reports("r/2.json", elsewhere(l)...)
		}},
		"a file of a tree is gone": {want: "a", story: func(l *laptop) {
			l.has("a/.mcp.json", "a=a").has("b/.mcp.json", "bad="+malware).reports("r/1.json", "-r").lacks("b/.mcp.json").reports("r/2.json", "-r")
		}},
		"all is gone": {needsExtent: true, story: func(l *laptop) {
			l.has(own, "bad="+malware).reports("r/1.json").lacks(own).reports("r/2.json")
		}},
	} {
		m := hosttest.New(t)
		c.story(newLaptop(t, m, "pc"))
		check := func(args ...string) {
			run := clitest.Run(t, m, append([]string{"merge", "--json"}, args...)...)
			if got := strings.Join(names(decode(t, run)), " "); got != c.want || (run.Exit == 1) != strings.Contains(c.want, "bad") {
				t.Errorf("%s, %v: got %q and exit %d, want %q", name, args, got, run.Exit, c.want)
			}
		}
		check("r")
		if said := clitest.Run(t, m, "merge", "r").Stderr; !strings.Contains(said, c.note) {
			t.Errorf("%s: said %q, want %q", name, said, c.note)
		}
		clitest.Run(t, m, "merge", "r", "-o", "all.json")
		check("all.json")
		check("all.json", "r")
		for _, file := range []string{"1.json", "2.json"} {
			text, err := os.ReadFile(hosttest.Path(m, "r/"+file))
			hosttest.Must(t, err)
			hosttest.Write(t, m, "released/"+file, regexp.MustCompile(`(?s)"extent": \{.*?\},`).ReplaceAllString(string(text), ""))
		}
		if !c.needsExtent {
			check("released")
		}
	}
}

func TestAWithdrawalClearsWhatAMachineReported(t *testing.T) {
	m := hosttest.New(t)
	l := newLaptop(t, m, "ann").has("~/.cursor/mcp.json", "a=invented@1.0.0", "b=b@1.0.0", "c=c@1.0.0")
	record := func(id, name, more string) string {
		return fmt.Sprintf(`{"id": %q, "summary": "It has one. And two", "affected": [{"package": {"ecosystem": "npm", "name": %q}, "versions": ["1.0.0"]}]%s}`, id, name, more)
	}
	learn(t, l.Machine, invented+record("ACME-1", "b", "")+record("ACME-2", "b", "")+record("ACME-3", "b", "")+
		record("ACME-4", "c", `, "database_specific": {"cwe_ids": ["CWE-506"]}, "references": [{"url": "https://example.com/x"}]`))
	l.reports("r.json")
	for _, step := range [][2]string{{"ACME-9", "a c b"}, {"MAL-2026-1", "c b"}, {"ACME-1", "c b"}, {"ACME-3", "c b"}, {"ACME-2", "c"}, {"ACME-4", ""}} {
		learn(t, m, fmt.Sprintf(`{"id": %q, "withdrawn": "2026-02-01T00:00:00Z"}`, step[0]))
		var got []string
		for _, f := range decode(t, clitest.Run(t, m, "merge", "r.json", "--json")).Findings {
			got = append(got, string(f.Server))
		}
		expect(t, []string{strings.Join(got, " ")}, step[1])
	}
	clitest.Run(t, m, "merge", "r.json").Expect(t, 0, "3 findings left out for a withdrawn advisory, such as MAL-2026-1")
}

func TestWhoRunsAPackage(t *testing.T) {
	m := collect(t, map[string]*report.Report{
		"r/1.json": scanned(t, "ann", malware, "a@1.0.0"), "r/2.json": scanned(t, "bob", "postmark-mcp@1.0.15", "a@2.0.0"),
		"r/3.json": scanned(t, "cy", "a"), "r/4.json": scanned(t, "di", "@b/c@1.0.0"),
	})
	for spec, want := range map[string]string{
		"postmark-mcp": "ann bob", "npm:postmark-mcp@>=1.0.16": "ann", "a@2": "bob cy", "@b/*": "di", "pypi:a": "", "absent": "",
	} {
		var got []string
		for _, s := range decode(t, clitest.Run(t, m, "merge", "r", "--package", spec, "--json").Fits(t, "report")).Servers {
			got = append(got, s.Machine)
		}
		if slices.Sort(got); strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", spec, got, want)
		}
	}
	for _, format := range []string{"--verbose", "--json", "--jsonl", "--md", "--html", "--sarif", "--cyclonedx"} {
		if text := clitest.Run(t, m, "merge", "r", "--package", "a", format).Expect(t, 0, "cy").Stdout; strings.Contains(text, "postmark") {
			t.Errorf("%s has another package:\n%s", format, text)
		}
	}
	clitest.Run(t, m, "merge", "r", "--package", malware, "--package", "@b/c").Expect(t, 1, "on 2 of 4 machines", "npm postmark-mcp 1.0.16 on 1 machine ann")
	for _, bad := range []string{"", "npm:", "a@>>1", "a b"} {
		clitest.Run(t, m, "merge", "r", "--package", bad).Expect(t, 2, "--package")
	}
	clitest.Run(t, m, "merge", "r", "--package", "a", "-o", "r/answer.json").Expect(t, 0)
	clitest.Run(t, m, "merge", "r").Expect(t, 3, "an answer to --package")

	broken := newLaptop(t, m, "ed")
	hosttest.Write(t, broken.Machine, ".mcp.json", "{")
	broken.reports("r/answer.json")
	clitest.Run(t, m, "merge", "r", "--package", "absent").Expect(t, 1, "on 0 of 5 machines, and perhaps in 1 file that could not be read")
}

func TestAFleetSaysWhereProjectsWentUnread(t *testing.T) {
	m := hosttest.New(t)
	l := newLaptop(t, m, "ann").has("~/other/.mcp.json", "bad="+malware)
	hosttest.Write(t, l.Machine, "~/.claude.json", fmt.Sprintf(`{"projects": {%q: {}}}`, hosttest.Path(l.Machine, "~/other")))
	l.reports("r/0.json", "--all-projects").reports("r/1.json")
	for _, format := range []string{"--strict=false", "--md", "--html", "--sarif"} {
		clitest.Run(t, m, "merge", "r/1.json", "--package", malware, format).Expect(t, 0, "read: other projects on 1 machine")
	}
	if text := clitest.Run(t, m, "merge", "r").Expect(t, 1).Stdout; strings.Contains(text, "not read") {
		t.Errorf("one report has all projects:\n%s", text)
	}
}

func changes(t *testing.T, run clitest.Result) (lines []string) {
	for _, d := range decode(t, run.Fits(t, "report")).Since.Changes {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprint(d.Machine, " ", d.Kind, " ", d.Server, " ", d.Rule, " ", d.From, " ", d.To)), " "))
	}
	return lines
}

func TestWhatChangedSince(t *testing.T) {
	const own = "~/.cursor/mcp.json"
	m := hosttest.New(t)
	newLaptop(t, m, "ann").has(own, "bad="+malware, "pin=p", "same=s").reports("old/ann.json").
		has(own, "same=s", "pin=p@1.0.0", "fresh=f").reports("new/ann.json")
	newLaptop(t, m, "left").has(own, "bad="+malware).reports("old/left.json")
	newLaptop(t, m, "joined").has(own, "j=j@1.0.0").reports("new/joined.json")
	newLaptop(t, m, "narrow").has(own, "bad="+malware).reports("old/narrow.json").reports("new/narrow.json", "--project-only")
	broken := newLaptop(t, m, "broken").has(own, "bad="+malware).reports("old/broken.json")
	hosttest.Write(t, broken.Machine, own, "{")
	broken.reports("new/broken.json")
	newLaptop(t, m, "runner").has(own, "r=r@1.0.0").reports("old/runner.json")
	newLaptop(t, m, "runner").has(own, "r=r@1.1.0").reports("new/runner.json")

	clitest.Run(t, m, "merge", "old", "-o", "week.json").Expect(t, 1)
	for _, args := range [][]string{{"--since", "old"}, {"--since", "week.json"}, {"--since", "week.json", "--baseline", "week.json"}} {
		expect(t, changes(t, clitest.Run(t, m, append([]string{"merge", "new", "--json"}, args...)...)),
			"ann added fresh npm f (unpinned)", "ann moved pin npm p (unpinned) npm p 1.0.0", "ann removed bad npm postmark-mcp 1.0.16",
			"ann found fresh unpinned-package", "ann mended bad known-malicious-package", "ann mended pin unpinned-package",
			"broken found unreadable-config", "joined added j npm j 1.0.0", "runner moved r npm r 1.0.0 npm r 1.1.0")
	}
	expect(t, changes(t, clitest.Run(t, m, "merge", "new", "--json", "--since", "old", "--package", "postmark-mcp")),
		"ann removed bad npm postmark-mcp 1.0.16", "ann mended bad known-malicious-package")
	expect(t, changes(t, clitest.Run(t, m, "merge", "old", "--json", "--since", "week.json")))
	for format, want := range map[string][]string{
		"--strict=false": {"entries 2 added, 1 removed, 2 moved; findings 2 found, 2 mended", "r: npm r 1.0.0 → 1.1.0 on runner", "No longer reporting left"},
		"--md":           {"| mended | critical | known-malicious-package in bad | 1 | ann |", "| Reporting for the first time | 1 | joined |"},
		"--html":         {"<h2>Entries removed</h2>", "bad: npm postmark-mcp 1.0.16"},
		"--jsonl":        {`"changes":[{"kind":"moved","machine":"runner"`},
		"--sarif":        {`"baselineState": "new"`, `"baselineState": "unchanged"`, `"kind": "mended"`},
		"--cyclonedx":    {`"name": "mcpvet:removed", "value": "ann bad: npm postmark-mcp 1.0.16"`},
	} {
		clitest.Run(t, m, "merge", "new", "--since", "old", format).Expect(t, 1, want...)
	}
	hosttest.Write(t, m, "old/cut.json", "{")
	clitest.Run(t, m, "merge", "new", "--since", "old").Expect(t, 3, "cut.json")
	for _, bad := range []string{"old/cut.json", "absent", ""} {
		clitest.Run(t, m, "merge", "new", "--since", bad).Expect(t, 2)
	}
	clitest.Run(t, m, "merge", "new", "--since", "week.json", "-o", "week.json").Expect(t, 2, "choose another file")
}

func TestHidingIsNoMending(t *testing.T) {
	m := hosttest.New(t)
	l := newLaptop(t, m, "ann").has("~/.cursor/mcp.json", "a=a").reports("old.json")
	hosttest.Write(t, l.Machine, "~/.config/mcpvet/policy.toml", "[[ignore]]\nserver = 'a'\nreason = 'r'")
	l.reports("new.json")
	clitest.Run(t, m, "merge", "new.json", "--since", "old.json").Expect(t, 0, "unpinned-package in a (or now hidden there)")
	hosttest.Write(t, m, "p.toml", "deny.packages = ['npm:a']")
	clitest.Run(t, m, "merge", "old.json", "--policy", "p.toml", "-o", "strict.json").Expect(t, 1)
	expect(t, changes(t, clitest.Run(t, m, "merge", "old.json", "--since", "strict.json", "--json")))
}

func TestWhoIsSilent(t *testing.T) {
	stale := scanned(t, "bob")
	stale.GeneratedAt = stale.GeneratedAt.AddDate(0, 0, -20)
	m := collect(t, map[string]*report.Report{"r/1.json": scanned(t, "ann"), "r/2.json": stale, "r/3.json": scanned(t, "extra")})
	for _, list := range []string{
		"ann\nbob\ncy", "\uFEFF# laptops\r\n ANN \r\n\r\nbob # on leave\r\ncy\r\ncy\r\n", "Device name,Owner\n\"ann\",\"A, B\"\nbob,x\ncy,y\n,\n",
		"sep=;\nhostname;os\nann;x\n\"bob\";y\ncy;z", "Our laptops\nName,Host name\nA,ann\nB,bob\nC,cy\n", "ann\tx\rbob\ty\rcy\tz",
		"Desk,Host\nDesk #1,ann\n\"Desk #2\",bob\nDesk #3,cy\n", "Owner;Host\nA, B;ann\nC, D;bob\nE, F;cy\n",
		"\"Notes\",\"Host\"\n\"two\nlines\",ann\n\"13\"\"\",bob\n,cy\n", "ann # on leave, until May\n  # gone, both\nbob\ncy",
	} {
		hosttest.Write(t, m, "list", list)
		clitest.Run(t, m, "merge", "r", "--expect", "list").Expect(t, 1, "silent: 1 of 3 expected machines", "Silent cy Reporting, and not on the list extra")
	}
	for format, want := range map[string]string{
		"--strict=false": "bob (last on 2026-12-05), cy", "--md": "| Silent | 2 | bob (last on 2026-12-05), cy |", "--html": "bob (last on 2026-12-05), cy",
		"--json": `"machine": "cy", "last_scan": null`, "--jsonl": `"silent":true`, "--sarif": "Silent: 2 of 3", "--cyclonedx": `"mcpvet:silent", "value": "cy"`,
	} {
		clitest.Run(t, m, "merge", "r", "--expect", "list", "--max-age", "14", format).Expect(t, 1, want)
	}
	for line := range strings.Lines(clitest.Run(t, m, "merge", "r", "--expect", "list", "--jsonl").Stdout) {
		clitest.Result{Stdout: line}.Fits(t, "entry")
	}
	clitest.Run(t, m, "merge", "r", "--expect", "list", "--fail-on", "none", "--json").Expect(t, 0).Fits(t, "report")
	hosttest.Write(t, m, "none/.keep", "")
	clitest.Run(t, m, "merge", "none", "--expect", "list").Expect(t, 1, "silent: 3 of 3")
	clitest.Run(t, m, "merge", "r", "--expect", hosttest.Write(t, m, "list", "ann\nbob")).Expect(t, 0, "silent: 0 of 2")
	for text, cause := range map[string]string{"# none\n": "names no machine", `["ann"]`: "JSON", "ann\n\"bob": "line 2", "caf\xe9": "UTF-8"} {
		clitest.Run(t, m, "merge", "r", "--expect", hosttest.Write(t, m, "list", text)).Expect(t, 2, cause)
	}
	clitest.Run(t, m, "merge", "r", "--expect", "absent").Expect(t, 2, "no file")
	clitest.Run(t, m, "merge", "r", "--max-age", "3").Expect(t, 2, "needs --expect")
}

func TestALargeFleetOpensWithItsWorstAndStaysShort(t *testing.T) {
	m := hosttest.New(t)
	text := encode(t, scanned(t, "NAME", flawed, "own-NAME"))
	text = strings.ReplaceAll(text, `"severity": "high"`, `"severity": "critical"`)
	hosttest.Write(t, m, "r/bad.json", encode(t, scanned(t, "bad", malware)))
	for i := range 200 {
		hosttest.Write(t, m, fmt.Sprint("r/", i, ".json"), strings.ReplaceAll(text, "NAME", fmt.Sprint("pc-", i)))
	}
	for width, most := range map[int]int{80: 100, 40: 170} {
		lines := strings.Split(clitest.OnTerminal(t, m, width, "merge", "r").Stdout, "\n")
		clitest.Result{Stdout: strings.Join(lines[:20], "\n")}.Expect(t, 0,
			"201 machines", "201 critical", "Worst packages critical npm postmark-mcp 1.0.16 on 1 machine")
		if len(lines) > most || slices.ContainsFunc(lines, func(line string) bool { return tty.Width(line) > width }) {
			t.Errorf("%d lines, or one wider than %d:\n%s", len(lines), width, strings.Join(lines, "\n"))
		}
	}
	clitest.Run(t, m, "merge", "r", "-v").Expect(t, 1, "own-pc-199")
	page := clitest.Run(t, m, "merge", "r", "--html").Stdout
	if totals, worst := strings.Index(page, `id="totals"`), strings.Index(page, `id="worst"`); totals < 0 || worst < totals ||
		strings.Index(page, "<section") != worst-len("<section ") || strings.Count(page, "card finding") != 23 {
		t.Errorf("the page opens with something else, or has %d cards", strings.Count(page, "card finding"))
	}
}

func TestASwitchedOffEntryCountsAsRemoved(t *testing.T) {
	m := hosttest.New(t)
	l := newLaptop(t, m, "ann").has("~/.cursor/mcp.json", "parked=p", "pin=q")
	hosttest.Write(t, l.Machine, "~/.codex/config.toml", "[mcp_servers.switched]\ncommand = 'npx'\nargs = ['s']\n")
	l.reports("on.json").has("~/.cursor/mcp.json", "parked=p", "pin=q@1.0.0")
	clitest.Run(t, l.Machine, "disable", "parked", "switched", "--yes").Expect(t, 0)
	l.reports("off.json")
	compare := func(now, old string) []string {
		return slices.Sorted(slices.Values(changes(t, clitest.Run(t, m, "merge", now, "--since", old, "--json"))))
	}
	expect(t, compare("off.json", "on.json"),
		"ann mended parked unpinned-package", "ann mended pin unpinned-package", "ann mended switched unpinned-package",
		"ann moved pin npm q (unpinned) npm q 1.0.0", "ann removed parked npm p (unpinned) off", "ann removed switched npm s (unpinned) off")
	expect(t, compare("on.json", "off.json"), "ann added parked npm p (unpinned)", "ann added switched npm s (unpinned)",
		"ann found parked unpinned-package", "ann found pin unpinned-package", "ann found switched unpinned-package",
		"ann moved pin npm q 1.0.0 npm q (unpinned)")
	clitest.Run(t, m, "merge", "off.json", "--since", "on.json").Expect(t, 0, "pin: npm q (unpinned) → 1.0.0 on ann", "parked: npm p (unpinned) → off")
}

func TestParkedMalwareIsNeitherMendedNorFound(t *testing.T) {
	m := hosttest.New(t)
	l := newLaptop(t, m, "ann").has("~/.cursor/mcp.json", "bad="+malware).reports("on.json")
	clitest.Run(t, l.Machine, "disable", "bad", "--yes").Expect(t, 0)
	l.reports("off.json")
	compare := func(now, old string, flags ...string) []string {
		return changes(t, clitest.Run(t, m, append([]string{"merge", now, "--since", old, "--json"}, flags...)...))
	}
	expect(t, compare("off.json", "on.json"), "ann removed bad npm postmark-mcp 1.0.16 off")
	expect(t, compare("off.json", "on.json", "--package", "postmark-mcp"), "ann removed bad npm postmark-mcp 1.0.16 off")
	expect(t, compare("on.json", "off.json"), "ann added bad npm postmark-mcp 1.0.16")

	l.has(".cursor/mcp.json", "bad="+malware).reports("twice.json")
	for _, old := range []string{"on.json", "off.json"} {
		all := decode(t, clitest.Run(t, m, "merge", "twice.json", "--since", old, "--json")).Since.Changes
		found := slices.DeleteFunc(all, func(d report.Difference) bool { return d.Rule != "known-malicious-package" })
		if len(found) != 1 || found[0].Kind != report.FindingFound || string(found[0].File) != hosttest.Path(l.Machine, ".cursor/mcp.json") {
			t.Errorf("since %s, only the project's copy is new: %+v", old, found)
		}
	}
}

func TestANewAdvisoryIsNewsOnceAndLeadsToItsCure(t *testing.T) {
	m := hosttest.New(t)
	l := newLaptop(t, m, "ann").has("~/.cursor/mcp.json", "a=invented@1.0.0").reports("r/ann.json")
	clitest.Run(t, m, "merge", "r", "-o", "first.json").Expect(t, 0)
	learn(t, m, invented)
	expect(t, changes(t, clitest.Run(t, m, "merge", "r", "--since", "first.json", "--json")), "ann found a known-malicious-package")
	clitest.Run(t, m, "merge", "r", "-o", "second.json").Expect(t, 1, "wrote second.json: 1 critical")
	expect(t, changes(t, clitest.Run(t, m, "merge", "r", "--since", "second.json", "--json")))
	for _, id := range []string{"MAL-2026-1", "cve-2025-6514", "ACME-7", "GHSA-6xpm-ggf7-wc3p"} {
		clitest.Run(t, m, "merge", "r", "--package", id).Expect(t, 2, "looks like an advisory", "npm:"+id)
	}
	for _, spec := range []string{"nmp:invented", "pip:invented", "PyPy:invented"} {
		clitest.Run(t, m, "merge", "r", "--package", spec).Expect(t, 2, "is no ecosystem", "oci:"+spec)
	}
	for _, name := range []string{"cve-mcp", "server-2", "npm:ACME-7", "ghsa-mcp", "gpt-3-5", "node:20", "docker:dind", "oci:pip:latest"} {
		clitest.Run(t, m, "merge", "r", "--package", name).Expect(t, 0, "on 0 of 1")
	}

	clitest.Run(t, m, "merge", "r").Expect(t, 1, "run on its machines mcpvet advisories update")
	learn(t, l.Machine, invented)
	l.reports("r/ann.json")
	clitest.Run(t, m, "merge", "r").Expect(t, 1, "can fix 1 of them")
	clitest.Run(t, l.Machine, "fix", "--yes", "--offline").Expect(t, 0)
	l.reports("r/ann.json")
	clitest.Run(t, m, "merge", "r", "--since", "second.json").Expect(t, 0, "Findings mended critical known-malicious-package in a on ann")
}

func TestAMachineIsKnownWithOrWithoutItsDomain(t *testing.T) {
	reports := map[string]*report.Report{}
	for _, label := range []string{"Ann.local", "bob", "cy.eu", "di.eu.example", "web", "db.eu", "eddy", "10.0.0.1", "192"} {
		reports["r/"+label+".json"] = scanned(t, label)
	}
	m := collect(t, reports)
	hosttest.Write(t, m, "list", "ann\nBOB.example.com\ncy.us\ndi.eu\nweb.eu\nweb.us\ndb\ndb.eu\ned\n10.0.0.12\n192.168.0.7")
	got := decode(t, clitest.Run(t, m, "merge", "r", "--expect", "list", "--json").Expect(t, 1)).Expected
	var silent []string
	for _, s := range got.Silent {
		silent = append(silent, s.Machine)
	}
	expect(t, silent, "10.0.0.12", "192.168.0.7", "cy.us", "db", "ed", "web.eu", "web.us")
	expect(t, slices.Sorted(slices.Values(got.Unlisted)), "10.0.0.1", "192", "cy.eu", "eddy", "web")
	clitest.Run(t, m, "merge", "r", "--expect", "list", "-o", "fleet.html").Expect(t, 1, "wrote fleet.html: no findings · silent: 7 of 11")
}
