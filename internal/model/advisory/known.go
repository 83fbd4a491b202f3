package advisory

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Known is all the advisories that a machine has. Its answer on a package stays the same, whatever is saved meanwhile.
// It is safe for concurrent use.
type Known struct {
	// path is the store's, and "" on a machine with no state folder.
	path string
	now  func() time.Time

	mu      sync.Mutex
	header  header
	isEmpty bool
	rows    map[string][]row
	err     error
	held    *file
}

type memoKey string

// On gives the advisories of a machine, once in a run. Without a store that costs one stat.
func On(m host.Machine) *Known {
	path := filepath.Join(cmp.Or(m.CallersState, m.StateDir()), "advisories.db")
	if !filepath.IsAbs(path) {
		// With no home, the folder that we were started in would supply the store.
		path = ""
	}
	return host.Once(m, memoKey(path), func() *Known {
		k := &Known{path: path, now: m.Now, rows: map[string][]row{}}
		k.reading(func(f *file) error {
			k.header = f.header
			return nil
		})
		return k
	})
}

// reading opens the store for one job. No file stays open, as on Windows a guard would then hold up every update.
func (k *Known) reading(job func(*file) error) {
	if k.isEmpty {
		return
	}
	var err error
	f := k.held
	if f == nil {
		f, err = openFile(k.path)
	}
	if err == nil {
		err = job(f)
	}
	if f != k.held {
		f.Close()
	}
	k.isEmpty = errors.Is(err, fs.ErrNotExist)
	if err != nil && !k.isEmpty && k.err == nil {
		k.err = &StoreError{k.path, err}
	}
}

// Err is a *StoreError if the store, or a part of it that was asked for, could not be read. Answers then lack that part.
func (k *Known) Err() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.err
}

// Age says how recent the advisories are.
func (k *Known) Age() *report.AdvisoryAge { return k.header.age() }

func (h header) age() *report.AdvisoryAge {
	return &report.AdvisoryAge{AsOf: latest(builtInDate(), h.AsOf), UpdatedAt: report.Known(h.UpdatedAt), Stored: h.Records}
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// stored gives the rows under the keys, and opens the store at most once.
func (k *Known) stored(keys ...string) []row {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.isEmpty && len(k.rows) == 0 {
		return nil
	}
	unread := slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		_, isRead := k.rows[key]
		return isRead
	})
	if len(unread) > 0 {
		k.reading(func(f *file) (failed error) {
			for _, key := range unread {
				rows, err := f.find(key)
				k.rows[key], failed = rows, cmp.Or(failed, err)
			}
			return failed
		})
	}
	var rows []row
	for _, key := range keys {
		rows = append(rows, k.rows[key]...)
	}
	return rows
}

// Preload makes the look-ups of many packages cheaper.
func (k *Known) Preload(packages []launch.Package) {
	keys := make([]string, len(packages))
	for i, pkg := range packages {
		keys[i] = keyOf(pkg.Ecosystem, pkg.Name)
	}
	k.stored(keys...)
}

// For returns the advisories on a package, whatever their versions. Copies of one report start with the same id.
// Fresh records count as if they had been saved.
func (k *Known) For(ecosystem, name string, fresh ...Record) []Advisory {
	key := keyOf(ecosystem, name)
	rows := k.stored(key)
	var withdrawn []string
	for _, r := range fresh {
		copies := append(slices.DeleteFunc(slices.Clone(rows), func(held row) bool { return held.id != r.ID }), k.stored(withdrawnKey(r.ID))...)
		e, _ := entryOf(r)
		if slices.ContainsFunc(copies, e.yieldsTo) {
			continue
		}
		if e.withdrawn {
			withdrawn = append(withdrawn, r.ID)
		}
		rows = slices.DeleteFunc(rows, func(held row) bool { return held.id == r.ID })
		rows = append(rows, slices.DeleteFunc(e.rows(), func(own row) bool { return own.key != key })...)
	}
	builtIn := slices.DeleteFunc(BuiltIn(ecosystem, name), func(a Advisory) bool {
		// A duplicate is withdrawn too, while the report stands under another of its ids.
		stands := slices.ContainsFunc(rows, func(r row) bool { return slices.Contains(a.IDs, r.id) })
		return !stands && slices.ContainsFunc(a.IDs, func(id string) bool { return slices.Contains(withdrawn, id) || k.IsWithdrawn(id) })
	})
	if len(rows) == 0 {
		return builtIn
	}
	stored, sightings, err := decodeRows(ecosystem, launch.CanonicalName(ecosystem, name), rows)
	if err != nil {
		k.mu.Lock()
		k.err = &StoreError{k.path, err}
		k.mu.Unlock()
	}
	all := combine(builtIn, stored)
	for i := range all {
		all[i].sightings = sightings
	}
	return all
}

// IsWithdrawn reports whether the stored copy of a record takes it back.
func (k *Known) IsWithdrawn(id string) bool { return len(k.stored(withdrawnKey(id))) > 0 }

// combine gives stored advisories what the built-in ones know beyond OSV's format. A flaw's record that has changed
// since the list was made takes the place of the built-in copy.
func combine(builtIn, stored []Advisory) []Advisory {
	all := slices.Clone(builtIn)
	for _, a := range stored {
		at := slices.IndexFunc(all, a.IsSame)
		if at < 0 {
			all = append(all, a)
			continue
		}
		first := all[at]
		a.IDs = append(slices.Clone(first.IDs), lists.Without(a.IDs, first.IDs)...)
		a.Severity, a.Summary, a.ListeningOnly = cmp.Or(a.Severity, first.Severity), cmp.Or(a.Summary, first.Summary), first.ListeningOnly
		if first.Hijacked && first.Record == "" && a.Malicious {
			a.Hijacked, a.Narrowed = true, a.IsOpen()
			a.Spans = slices.DeleteFunc(a.Spans, Span.isOpen)
			a.isGenuine = !slices.ContainsFunc(a.Versions, func(version string) bool { return !first.Affects(version) })
		}
		if !a.Malicious && a.modified.After(builtInDate()) {
			all = slices.DeleteFunc(all, func(old Advisory) bool {
				return old.Record == "" && !old.Malicious && slices.Contains(old.IDs, a.Record)
			})
		}
		all = append(all, a)
	}
	return all
}

// Malware finds the report, if any, that Condemns the package. One that is certain comes first.
func (k *Known) Malware(pkg launch.Package) (Advisory, bool) {
	against := slices.DeleteFunc(k.For(pkg.Ecosystem, pkg.Name), func(a Advisory) bool { return !a.Condemns(pkg.Version, pkg.Pinned) })
	if len(against) == 0 {
		return Advisory{}, false
	}
	return against[max(0, slices.IndexFunc(against, func(a Advisory) bool { return pkg.Pinned || !a.MayRun(pkg.Version) }))], true
}

// Against returns the advisories that affect an exact version.
func (k *Known) Against(ecosystem, name, version string, fresh ...Record) []Advisory {
	return slices.DeleteFunc(k.For(ecosystem, name, fresh...), func(a Advisory) bool { return !a.Affects(version) })
}
