package catalog

import (
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func TestTheEmbeddedCatalogIsFilled(t *testing.T) {
	entries, _ := builtIn()
	count := func(holds func(Entry) bool) (n int) {
		for _, e := range entries {
			if holds(e) {
				n++
			}
		}
		return n
	}
	npm := count(func(e Entry) bool { return e.Ecosystem == "npm" })
	for _, c := range []struct {
		what       string
		got, least int
	}{
		{"a tool count", count(func(e Entry) bool { return e.Tools != nil }), 100},
		{"a licence", count(func(e Entry) bool { return e.License != "" }), 105},
		{"a registry status", count(func(e Entry) bool { return e.InRegistry != nil }), 60},
		{"a verified npm hash", count(func(e Entry) bool { return e.Ecosystem == "npm" && e.Trust == Verified }), (npm*9 + 9) / 10},
		{"a rating", count(func(e Entry) bool { return e.Classification != Unrated }), len(entries) - 30},
		{"the rating Core", count(func(e Entry) bool { return e.Classification == Core }), 20},
	} {
		t.Logf("%d entries have %s", c.got, c.what)
		if c.got < c.least {
			t.Errorf("that is under %d", c.least)
		}
	}
}

func TestEmbeddedFiguresAreAccountedFor(t *testing.T) {
	entries, _ := builtIn()
	for _, e := range entries {
		for problem, has := range map[string]bool{
			"is unpinned without a reason, or the reverse": e.Package != "" && (e.Version == "") != (e.Unpinned != ""),
			"was never tried":                 e.Ecosystem == "npm" && e.Tokens == nil && e.Unlisted == "" && e.Withdrawn == "",
			"has a count that nobody made":    e.Tools != nil && e.Tokens == nil && e.ToolsSource == "",
			"has names unlike its count":      e.ToolNames != "" && len(strings.Fields(e.ToolNames)) != *e.Tools,
			"has figures without a source":    (e.Stars != nil || e.LastCommitDays != nil) && (e.StatsSource == "" || e.LastChecked == ""),
			"has a listing without a date":    e.InRegistry != nil && e.RegistryChecked == "",
			"has a mode that changes nothing": e.Narrow.Name != "" && e.Narrowed().InstallCmd == e.InstallCmd && e.Narrow.Env == nil,
			"has a mode on another server":    e.Narrow.URL != "" && !e.ServedAt(e.Narrow.URL),
		} {
			if has {
				t.Errorf("%s %s", e.Name, problem)
			}
		}
	}
}

func TestAScoreIsTrueOfItsDate(t *testing.T) {
	m := hosttest.New(t)
	db := hosttest.Write(t, m, "db.json", `{"tools": [{"name": "a", "last_commit_days": 29, "last_checked": "2020-01-01"}]}`)
	e := get(t, open(t, m, db), "a")
	checked := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	if *e.Score != 40 || IsOld(e.ScoredOn(), checked.AddDate(0, 0, 90)) || !IsOld(e.ScoredOn(), checked.AddDate(0, 0, 91)) || IsOld("", checked) {
		t.Errorf("got %s as of %s", e.Label(), e.ScoredOn())
	}
}

// An earlier release stored all figures together, with gaps for what it never knew.
func TestStoredFiguresHideNothingThatIsKnownNow(t *testing.T) {
	m := hosttest.New(t)
	want := get(t, open(t, m, ""), "playwright")
	for figures, check := range map[string]func(Entry) bool{
		`"stars": 7, "last_commit_days": 1, "last_checked": "2999-01-01", "in_registry": null, "license": null`: func(e Entry) bool {
			return *e.Stars == 7 && *e.InRegistry && e.License == want.License
		},
		`"stars": 7, "last_checked": "2020-01-01", "in_registry": false, "registry_checked": "2999-01-01"`: func(e Entry) bool {
			return *e.Stars == *want.Stars && !*e.InRegistry && *e.Score == *want.Score-30
		},
	} {
		hosttest.Write(t, m, "~/.local/state/mcpvet/catalog.json", `{"schema": "mcpvet.catalog/1", "figures": {"playwright": {`+figures+`}}}`)
		if e := get(t, open(t, m, ""), "playwright"); !check(e) {
			t.Errorf("%s: got %+v", figures, e.Figures)
		}
	}
}
