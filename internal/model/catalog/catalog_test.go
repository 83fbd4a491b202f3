package catalog

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/target"
)

func open(t testing.TB, m host.Machine, db string) *Catalog {
	t.Helper()
	c, err := Open(m, db)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func get(t *testing.T, c *Catalog, name string) Entry {
	t.Helper()
	e, err := c.Get(name)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func apply(t *testing.T, c *Catalog, change Change) {
	t.Helper()
	if err := c.Apply(t.Context(), change); err != nil {
		t.Error(err)
	}
}

func TestEmbeddedEntriesAreSound(t *testing.T) {
	entries, _ := builtIn()
	if !slices.IsSortedFunc(entries, compareEntries) {
		t.Error("not sorted")
	}
	names, packages := map[string]bool{}, map[string][]string{}
	for _, e := range entries {
		pinned, err := e.Target()
		rating, _ := Rate(e.Inputs())
		for problem, has := range map[string]bool{
			"is there twice":                  names[e.Name],
			"has no target":                   err != nil,
			"has no short description":        e.Description == "" || len(e.Description) > 60,
			"has a stale score":               !reflect.DeepEqual(rating, e.Rating),
			"has a stale command":             e.InstallCmd != e.standardCommand(),
			"is trusted unlike its hash":      (e.Trust == Verified) != (e.Integrity != ""),
			"has figures without a date":      e.Stars != nil && e.LastChecked == "" || e.Tokens != nil && e.MeasuredOn == "",
			"pins a version with an advisory": e.DeprecatedFor == "" && slices.ContainsFunc(advisory.BuiltIn(e.Ecosystem, e.Package), func(a advisory.Advisory) bool { return a.Affects(pinned.Version) }),
		} {
			if has {
				t.Errorf("%s %s", e.Name, problem)
			}
		}
		names[e.Name], packages[e.Ecosystem] = true, append(packages[e.Ecosystem], e.Package)
	}
	for _, e := range entries {
		if e.DeprecatedFor != "" && !strings.Contains(e.DeprecatedFor, " ") && !names[e.DeprecatedFor] {
			t.Errorf("%s has the unknown successor %s", e.Name, e.DeprecatedFor)
		}
	}
	for _, ecosystem := range []string{"npm", "oci", "pypi"} {
		if want := slices.Sorted(slices.Values(packages[ecosystem])); !slices.Equal(WellKnown(ecosystem), want) {
			t.Errorf("wellknown.txt should have the line:\n%s %s", ecosystem, strings.Join(want, " "))
		}
	}
}

func TestRate(t *testing.T) {
	known := func(stars, days int, listed bool, critical float64) Inputs {
		return Inputs{Stars: &stars, LastCommitDays: &days, InRegistry: &listed, HasInstall: true, CriticalIssues: &critical}
	}
	closed := known(1000, 0, true, 0)
	closed.License = new("BUSL-1.1")
	for _, c := range []struct {
		in   Inputs
		want string
	}{
		{known(1000, 29, true, 4.9), "110 Core"},
		{closed, "100 Core"},
		{known(99, 30, true, 5), "85 Core"},
		{known(98, 89, true, 5), "84.96 Recommended"},
		{known(9, 90, true, 5), "65 Recommended"},
		{known(9, 179, false, 0), "40 Experimental"},
		{known(50, 180, false, 0), "37.08 Deprecated"},
		{Inputs{Stars: new(500), LastCommitDays: new(2), HasInstall: true, CriticalIssues: new(0.0)}, "80+ Recommended"},
		{Inputs{HasInstall: true}, "15+ Unrated"},
	} {
		if rating, parts := Rate(c.in); rating.Label()+" "+rating.Classification != c.want {
			t.Errorf("got %s %s from %+v, want %s", rating.Label(), rating.Classification, parts, c.want)
		}
	}
}

func TestOpenSource(t *testing.T) {
	for want, licenses := range map[bool][]string{
		true: {
			"MIT", "mit", "AGPL-3.0-only", "GPL-3.0", "GPL-2.0+", "(MIT OR BUSL-1.1)", "BUSL-1.1 OR MIT", "MIT AND Apache-2.0",
			"Apache-2.0 WITH LLVM-exception", "(SSPL-1.0 OR AGPL-3.0-only) AND ISC", "GPL-3.0-or-later OR Elastic-2.0",
			"mit or BUSL-1.1", "MIT OR Proprietary", "MIT License", "Apache 2.0", "Apache License, Version 2.0",
		},
		false: {
			"", "Unknown", "NOASSERTION", "UNLICENSED", "SEE LICENSE IN LICENSE", "FSL-1.1-ALv2", "FSL-1.1-MIT", "SSPL-1.0", "Elastic-2.0",
			"MIT AND BUSL-1.1", "SSPL-1.0 OR Elastic-2.0", "Apache-2.0 WITH Commons-Clause", "MIT with Commons Clause", "(MIT", "MIT OR", "(", "MIT AND (",
			"MIT AND Proprietary", "MIT and Commons Clause", "Elastic License 2.0", "The License", "Proprietary OR UNLICENSED",
		},
	} {
		for _, license := range licenses {
			if OpenSource(license) != want {
				t.Errorf("OpenSource(%q) should be %t", license, want)
			}
		}
	}
}

func FuzzOpenSource(f *testing.F) {
	f.Add("(MIT OR ISC) AND GPL-2.0+ WITH LLVM-exception OR DocumentRef-a:LicenseRef-b")
	f.Fuzz(func(t *testing.T, text string) {
		if OpenSource(text) && OpenSource("("+text+") AND BUSL-1.1") {
			t.Errorf("%q outweighs a closed licence", text)
		}
	})
}

func TestLookUps(t *testing.T) {
	c := open(t, hosttest.New(t), "")
	for key, want := range map[string]string{
		"pypi MCP_Server.Git":                           "git",
		"npm mcp-server-git":                            "",
		"oci hashicorp/terraform-mcp-server":            "terraform",
		"url https://mcp.linear.app/sse":                "linear",
		"url https://mcp.neon.tech/mcp?a=b":             "neon",
		"url https://api.githubcopilot.com/mcp/x/repos": "github-remote",
		"url https://mcp.vercel.com.example.com":        "",
		"url https://gitlab.com/other":                  "",
	} {
		ecosystem, name, _ := strings.Cut(key, " ")
		got, _ := c.ForPackage(ecosystem, name)
		if ecosystem == "url" {
			got, _ = c.ForURL(name)
		}
		if got.Name != want {
			t.Errorf("%s is %q, want %q", key, got.Name, want)
		}
	}
	if got := c.Select(Query{Category: "Cache", Words: "REDIS streams"}); len(got) != 1 || got[0].Name != "redis" {
		t.Errorf("selected %v", got)
	}
	if _, err := c.Get("mcp-server-git"); err == nil || !strings.Contains(err.Error(), `did you mean "git"`) {
		t.Errorf("got %v", err)
	}
}

func TestAFileOfTheLeastShape(t *testing.T) {
	m, digest := hosttest.New(t), "sha256:"+strings.Repeat("0", 64)
	path := hosttest.Write(t, m, "db.json", `{"owner": "us", "tools": [
		{"name": "a", "category": "x", "install_cmd": "npx -y @s/a@1.0.0 <dir>", "health_score": 90, "trust": "verified", "pkg_integrity": "sha512-old", "ticket": 7},
		{"name": "b", "category": "x", "install_cmd": "uvx --from b[cli] b-server", "version": "2.0", "toolsets": ["--only a", "b"], "stars": null},
		{"name": "c", "category": "x", "install_cmd": "docker run -i example.com/c@`+digest+`"},
		{"name": "d", "category": "x", "install_cmd": "npx mcp-remote https://example.com/mcp"},
		{"name": "e", "category": "x", "install_cmd": "node server.js"}]}`)
	c := open(t, m, "db.json")
	var got []string
	for _, e := range c.Entries() {
		pinned, _ := e.Target()
		got = append(got, fmt.Sprint(e.Ecosystem, " ", pinned, " ", e.Classification))
	}
	want := []string{"npm npm:@s/a@1.0.0 Core", "pypi pypi:b@2.0 Unrated", "oci oci:example.com/c@" + digest + " Unrated", "remote https://example.com/mcp Unrated", "other  Unrated"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	apply(t, c, Change{Releases: map[string]Release{
		"a": get(t, c, "a").PinnedTo(target.Target{Version: "1.1.0"}, "sha512-new"),
		"b": get(t, c, "b").PinnedTo(target.Target{Version: "2.0"}, "sha256-00"),
	}})
	text, _ := os.ReadFile(path)
	for _, want := range []string{`"owner": "us"`, `"ticket": 7`, `"npx -y @s/a@1.1.0 <dir>"`, `"uvx --from b[cli]==2.0 b-server"`, `"npm:@s/a@1.0.0": "sha512-old"`} {
		if !strings.Contains(string(text), want) {
			t.Errorf("no %s in:\n%s", want, text)
		}
	}
}

func TestAFileMayHaveComments(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Write(t, m, "db.json", "// ours\n"+`{"tools": [{"name": "a",},]} // end`)
	get(t, open(t, m, "db.json"), "a")
}

func TestAFilterInASentence(t *testing.T) {
	for filter, want := range map[Filter]string{
		"use `--caps` to limit": "flag --caps", "set GITHUB_TOOLSETS=repos": "variable GITHUB_TOOLSETS",
		"TOOLS=a,b": "variable TOOLS", "TOOLS=read_file": "variable TOOLS", "add ?features=docs": "URL parameter features", "--tools read_file": "flag --tools",
	} {
		if kind, name := filter.Parse(); string(kind)+" "+name != want {
			t.Errorf("%q: got %s %s", filter, kind, name)
		}
	}
}

func TestAStatedScoreOutlastsARefreshWithGaps(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Write(t, m, "db.json", `{"tools": [{"name": "a", "install_cmd": "npx a", "health_score": 92}]}`)
	for _, c := range []struct {
		figures Figures
		want    string
	}{{Figures{InRegistry: new(false)}, "92"}, {Figures{Stars: new(9), LastCommitDays: new(1), OpenIssues: new(0), InRegistry: new(false)}, "70"}} {
		apply(t, open(t, m, "db.json"), Change{Figures: map[string]Figures{"a": c.figures}})
		if got := get(t, open(t, m, "db.json"), "a").Label(); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestBadFilesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{}`:              `no "tools"`,
		`{"tools": 1}`:    `"tools" is not`,
		`{"tools": [{}]}`: "entry 1: an entry has no name",
		`{"tools": [{"name": "a", "stars": "many"}]}`: `"stars" has the wrong type; it takes a whole number`,
		`{"tools": ["a"]}`:                            "entry 1: it is not an object",
		`[{"name": "a"}]`:                             `write {"tools"`,
		"{\n[":                                        "line 2",
		`{"tools": [{"name": "a"}, {"name": "a"}]}`:   "two entries",
		`{"schema": "mcpvet.catalog/2", "tools": []}`: "newer",
	} {
		m := hosttest.New(t)
		if _, err := Open(m, hosttest.Write(t, m, "db.json", text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestOverlay(t *testing.T) {
	m := hosttest.New(t)
	c := open(t, m, "")
	before := get(t, c, "memory")
	old, _ := before.Target()
	figures := before.Figures
	figures.InRegistry = new(true)
	apply(t, c, Change{Figures: map[string]Figures{"memory": figures}})
	for _, version := range []string{"9.0.0", "9.0.1"} {
		apply(t, c, Change{Releases: map[string]Release{"memory": get(t, c, "memory").PinnedTo(target.Target{Version: version}, "sha512-"+version)}})
	}
	apply(t, c, Change{Entries: []Entry{{Name: "git", Category: "mine", Ecosystem: "npm", Package: "my-git", Release: Release{Version: "1.0.0", Trust: Verified}}}})

	c = open(t, m, "")
	if e := get(t, c, "memory"); *e.Score != *before.Score+30 || !strings.HasSuffix(e.InstallCmd, "@9.0.1") || c.StoredHash(old) != before.Integrity {
		t.Errorf("memory is %+v", e)
	}
	shipped, _ := builtIn()
	if e := get(t, c, "git"); e.InstallCmd != "npx -y my-git@1.0.0" || e.Trust != Candidate || len(c.Entries()) != len(shipped) {
		t.Errorf("git is %+v", e)
	}

	stored, _ := os.ReadFile(c.Path())
	for _, change := range []Change{
		{Hashes: map[target.Target]string{old: "sha512-other"}},
		{Releases: map[string]Release{"memory": before.PinnedTo(target.Target{Version: "9.0.0"}, "sha512-other")}},
		{Entries: []Entry{{Name: "--flag"}}},
	} {
		err := c.Apply(t.Context(), change)
		if now, _ := os.ReadFile(c.Path()); err == nil || string(now) != string(stored) {
			t.Errorf("%+v was stored", change)
		}
	}
}

func TestALaterEmbeddedCatalogOverrulesWhatWasLookedUp(t *testing.T) {
	m := hosttest.New(t)
	want := get(t, open(t, m, ""), "memory")
	hosttest.Write(t, m, "~/.local/state/mcpvet/catalog.json", `{"schema": "mcpvet.catalog/1",
		"pins": {"memory": {"version": "0.2.0", "replaces": "npx -y @modelcontextprotocol/server-memory@0.1.0"}},
		"figures": {"memory": {"stars": 1, "last_checked": "2025-01-01"}}}`)
	if got := get(t, open(t, m, ""), "memory"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestWritersAtOnceLoseNothing(t *testing.T) {
	m := hosttest.New(t)
	var writers sync.WaitGroup
	for i := range 6 {
		c := open(t, m, "")
		writers.Go(func() { apply(t, c, Change{Entries: []Entry{{Name: fmt.Sprint("own-", i), Category: "own"}}}) })
	}
	writers.Wait()
	if got := open(t, m, "").Select(Query{Category: "own"}); len(got) != 6 {
		t.Errorf("%d entries are left", len(got))
	}
}

func BenchmarkOpen(b *testing.B) {
	m := hosttest.New(b)
	for b.Loop() {
		open(b, m, "")
	}
}

func BenchmarkWellKnown(b *testing.B) {
	for b.Loop() {
		WellKnown("npm")
	}
}

func TestACommandThatCannotBeSplitIsMaskedToo(t *testing.T) {
	var e Entry
	e.InstallCmd = "npx notes --token horse-battery <path>"
	if shown := e.ShownCommand(); strings.Contains(shown, "horse") || !strings.HasSuffix(shown, "<path>") {
		t.Errorf("got %q", shown)
	}
}

func TestArchivedServersAgreeWithTheAdvisories(t *testing.T) {
	entries, _ := builtIn()
	for _, e := range entries {
		successor, archived := advisory.Archived(launch.Package{Ecosystem: e.Ecosystem, Name: e.Package})
		if archived != strings.HasSuffix(e.SourceURL, "/servers-archived") || archived && successor != e.DeprecatedFor {
			t.Errorf("%s: archived is %v, with the successor %q", e.Name, archived, successor)
		}
	}
}
