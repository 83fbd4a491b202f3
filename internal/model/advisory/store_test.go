package advisory

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

const openRange = `"ranges":[{"events":[{"introduced":"0"}]}]`

func on(t testing.TB, id, date, name, versions string) Record {
	return decode(t, `{"id":"`+id+`","modified":"`+date+`T00:00:00Z","affected":[{"package":{"ecosystem":"npm","name":"`+name+`"},`+versions+`}]}`)
}

func withdrawal(id, date string) Record {
	return Record{ID: id, Modified: date + "T00:00:00Z", Withdrawn: date + "T00:00:00Z"}
}

func save(t testing.TB, m host.Machine, records ...Record) report.AdvisoryChanges {
	t.Helper()
	b := Batch{IsUpdate: true}
	for _, r := range records {
		hosttest.Must(t, b.Add(r))
	}
	changes, _, err := On(m).Save(t.Context(), &b)
	hosttest.Must(t, err)
	return changes
}

func isMalware(m host.Machine, name, version string) bool {
	_, listed := On(m).Malware(launch.Package{Ecosystem: "npm", Name: name, Version: version, Pinned: launch.IsExact("npm", version)})
	return listed
}

func TestTheNewestCopyOfEachRecordCountsInAnyOrder(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		m := hosttest.New(t)
		newest, day := map[string]Record{}, rapid.Permutation([]int{10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21}).Draw(rt, "days")
		for _, days := range [][]int{day[:4], day[4:5], day[5:]} {
			var records []Record
			for _, n := range days {
				id, date := "GHSA-"+rapid.SampledFrom([]string{"a", "b", "c", "d", "e"}).Draw(rt, "id"), fmt.Sprint("2026-01-", n)
				r := withdrawal(id, date)
				if name := rapid.SampledFrom([]string{"", "x", "y", "z"}).Draw(rt, "package"); name != "" {
					r = on(t, id, date, name, openRange)
				}
				if records = append(records, r); r.Modified > newest[id].Modified {
					newest[id] = r
				}
			}
			save(t, m, records...)
		}
		var got, want []string
		for _, name := range []string{"x", "y", "z"} {
			for _, a := range On(m).For("npm", name) {
				got = append(got, a.Record+" "+name)
			}
		}
		for id, r := range newest {
			if r.Withdrawn == "" {
				want = append(want, id+" "+r.Affected[0].Package.Name)
			}
		}
		slices.Sort(got)
		slices.Sort(want)
		if !slices.Equal(got, want) || On(m).Age().Stored != len(want) {
			rt.Fatalf("got %q, counted as %d; want %q", got, On(m).Age().Stored, want)
		}
	})
}

func TestChangesAreCounted(t *testing.T) {
	m := hosttest.New(t)
	first := []Record{on(t, "A-1", "2026-02-01", "a", openRange), on(t, "A-2", "2026-02-01", "a", openRange), on(t, "A-3", "2026-02-01", "a", openRange), on(t, "A-4", "2026-02-01", "a", openRange)}
	save(t, m, first...)
	foreign := on(t, "A-6", "2026-02-01", "a", openRange)
	foreign.Affected[0].Package.Ecosystem = "Go"
	got := save(t, m, first[0], on(t, "A-2", "2026-02-01", "b", openRange), withdrawal("A-3", "2026-02-01"), withdrawal("A-4", "2026-01-01"), on(t, "A-5", "2026-02-01", "a", openRange), foreign)
	if want := (report.AdvisoryChanges{Added: 1, Changed: 1, Withdrawn: 1, Unchanged: 1, Older: 1, Ignored: 1}); got != want {
		t.Errorf("got %+v", got)
	}
	if got := save(t, m, first[2]); got.Older != 1 {
		t.Errorf("a copy of the same date undid a withdrawal: %+v", got)
	}
	foreign.ID, foreign.Modified = "A-1", "2026-03-01T00:00:00Z"
	save(t, m, foreign)
	if got := save(t, m, first[0]); got.Older != 1 || On(m).Age().Stored != 3 {
		t.Errorf("a record came back to a package that it no longer names: %+v, %+v", got, On(m).Age())
	}
}

func TestStoredAndBuiltInRecords(t *testing.T) {
	m := hosttest.New(t)
	save(t, m, on(t, "MAL-2025-191195", "2026-01-01", "@browserbasehq/mcp", `"versions":["2.1.1"],`+openRange), withdrawal("GHSA-j9hg-hmwf-9qx7", "2026-01-01"))
	for version, want := range map[string]bool{"2.1.1": true, "2.2.0": false, "": false} {
		if isMalware(m, "@browserbasehq/mcp", version) != want {
			t.Errorf("the genuine package at %q: want malware %t", version, want)
		}
	}
	save(t, m, withdrawal("MAL-2025-191195", "2026-02-01"))
	if isMalware(m, "@browserbasehq/mcp", "2.1.1") {
		t.Error("a withdrawn built-in record still counts")
	}

	id := BuiltIn("npm", "mcp-remote")[0].IDs[0]
	narrower := `"ranges":[{"events":[{"introduced":"0.1.0"},{"fixed":"0.1.16"}]}]`
	for _, c := range []struct {
		date string
		want int
	}{{"2026-01-01", 1}, {"2099-01-01", 0}} {
		save(t, m, on(t, id, c.date, "mcp-remote", narrower))
		if got := On(m).Against("npm", "mcp-remote", "0.0.9"); len(got) != c.want {
			t.Errorf("beside a record of %s: %+v", c.date, got)
		}
	}
}

func TestUnpinnedUsesOfAPackageWithPoisonedReleases(t *testing.T) {
	m := hosttest.New(t)
	expect := func(when, name string, wants map[string]bool) {
		t.Helper()
		for spec, want := range wants {
			if isMalware(m, name, spec) != want {
				t.Errorf("%s, %s@%s: want malware %t", when, name, spec, want)
			}
		}
	}
	see := func(version, date string) {
		var b Batch
		at, _ := time.Parse(time.DateOnly, date)
		b.AddSighting(launch.Package{Ecosystem: "npm", Name: "a"}, version, at)
		hosttest.Must(t, On(m).Learn(t.Context(), &b))
	}
	save(t, m, on(t, "MAL-1", "2026-02-01", "a", `"versions":["1.0.1"]`), on(t, "MAL-2", "2026-02-01", "b", `"ranges":[{"events":[{"introduced":"1.0.1"},{"fixed":"1.0.2"}]}]`))
	expect("with a fix", "b", map[string]bool{"": false, "1.0.1": true})
	expect("unseen", "a", map[string]bool{"": true, "latest": true, "next": true, "^1": true, "^2": false, "1.0.1": true, "1.0.2": false})
	see("1.0.2", "2026-02-02")
	expect("seen to be sound", "a", map[string]bool{"": false, "latest": false, "next": true})
	save(t, m, on(t, "MAL-1", "2026-02-03", "a", `"versions":["1.0.1","1.0.3"]`))
	expect("reported again", "a", map[string]bool{"": true})
}

func TestNoDamageMakesAPackageClean(t *testing.T) {
	m := hosttest.New(t)
	var records []Record
	for n := range 9 {
		records = append(records, on(t, fmt.Sprint("MAL-", n), "2026-01-01", fmt.Sprint("p", n), openRange))
	}
	save(t, m, records...)
	path := On(m).path
	sound, err := os.ReadFile(path)
	hosttest.Must(t, err)
	check := func(what string, content []byte) {
		hosttest.Must(t, os.WriteFile(path, content, 0o600))
		k := On(m)
		for n := range records {
			if _, listed := k.Malware(launch.Package{Ecosystem: "npm", Name: fmt.Sprint("p", n)}); !listed && k.Err() == nil {
				t.Fatalf("%s: p%d is clean", what, n)
			}
		}
	}
	for i := 0; i < len(sound); i += 3 {
		flipped := slices.Clone(sound)
		flipped[i] ^= 1
		check(fmt.Sprint("byte ", i, " flipped"), flipped)
		check(fmt.Sprint("cut at ", i), sound[:i])
	}
	check("a line gone", []byte(strings.Replace(string(sound), strings.SplitAfter(string(sound), "\n")[3], "", 1)))
	damaged := []byte(strings.Replace(string(sound), "npm:p3", "npm:q3", 1))
	check("a name changed", damaged)
	_, _, err = On(m).Save(t.Context(), &Batch{})
	if now, _ := os.ReadFile(path); err == nil || !slices.Equal(now, damaged) {
		t.Errorf("a save went over the damage: %v", err)
	}
}

func TestSavesAtOnceLoseNothing(t *testing.T) {
	m := hosttest.New(t)
	var saving sync.WaitGroup
	for n := range 8 {
		var b Batch
		hosttest.Must(t, b.Add(on(t, fmt.Sprint("MAL-", n), "2026-01-01", "a", openRange)))
		saving.Go(func() {
			if err := On(m).Learn(t.Context(), &b); err != nil {
				t.Error(err)
			}
		})
	}
	saving.Wait()
	if got := On(m).For("npm", "a"); len(got) != 8 {
		t.Errorf("%d of 8 are left", len(got))
	}
}

func TestAMachineWithNoHomeReadsNoStore(t *testing.T) {
	m := hosttest.New(t)
	save(t, m, on(t, "MAL-1", "2026-01-01", "a", openRange))
	t.Chdir(m.Home)
	if m.Home = ""; isMalware(m, "a", "") || On(m).Err() != nil {
		t.Error("the working directory supplied the store")
	}
}
