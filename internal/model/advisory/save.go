package advisory

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Batch is records that are saved together, or not at all. The zero value is empty.
type Batch struct {
	// IsUpdate dates the store. IsCurrent says that nothing newer was to be had, or else the newest record gives the age.
	IsUpdate, IsCurrent bool

	entries map[string]*entry
	newest  time.Time
	size    int
}

// A fate is what becomes of an entry, given the stored copy of its record.
type fate uint8

const (
	added fate = iota
	unchanged
	replaces
	outdated
)

// Add takes a record that has passed Check. The error is for one that is unclear, which is taken at its widest.
func (b *Batch) Add(r Record) (unclear error) {
	e, unclear := entryOf(r)
	if e.lines != "" {
		b.newest = latest(b.newest, r.changed())
	}
	b.put(r.ID, e)
	return unclear
}

// AddSighting notes the release that a package's tag or range leads to.
func (b *Batch) AddSighting(pkg launch.Package, version string, at time.Time) {
	seen, key := sighting{Spec: cmp.Or(pkg.Version, "latest"), Version: version}, keyOf(pkg.Ecosystem, pkg.Name)
	body, _ := json.Marshal(seen) // strings always encode
	r := row{key, seenLead + key + "@" + strings.Join(strings.Fields(seen.Spec), " "), at.UTC().Format(stampLayout), string(body)}
	b.put(r.id, entry{lines: r.line(), modified: r.modified})
}

func (b *Batch) put(id string, e entry) {
	if b.entries == nil {
		b.entries = map[string]*entry{}
	}
	if held := b.entries[id]; held == nil || !e.isOlderThan(held.modified, held.withdrawn) {
		b.entries[id] = &e
	}
	b.size += len(id) + len(e.lines)
}

// Size is about how many bytes the batch would take in the store.
func (b *Batch) Size() int { return b.size }

// Save adds the batch to the store, where a record takes the place of an older copy and never of a newer one.
func (k *Known) Save(ctx context.Context, b *Batch) (report.AdvisoryChanges, *report.AdvisoryAge, error) {
	var none report.AdvisoryChanges
	if k.path == "" {
		return none, nil, errors.New("there is no state folder to keep advisories in")
	}
	unlock, err := store.Lock(ctx, k.path)
	if err != nil {
		return none, nil, err
	}
	defer unlock()
	store.Sweep(k.path)
	s := saving{Batch: b}
	s.old, err = openFile(k.path)
	if err == nil {
		defer s.old.Close()
		s.header, err = s.old.header, s.compare()
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return none, nil, &StoreError{k.path, err}
	}
	changes := s.settle(k.now().UTC().Truncate(time.Second))
	return changes, s.age(), store.WriteStream(k.path, 0o600, s.write)
}

// Learn is Save for what was met in passing. It writes only if something is new, since it writes the whole store.
func (k *Known) Learn(ctx context.Context, b *Batch) error {
	for id, e := range b.entries {
		for _, r := range e.rows() {
			if !slices.ContainsFunc(k.stored(r.key, withdrawnKey(id)), func(held row) bool { return held == r || held.id == id && e.yieldsTo(held) }) {
				_, _, err := k.Save(ctx, b)
				return err
			}
		}
	}
	return nil
}

// saving merges a batch into a store. The old rows are read twice, and never held in memory.
type saving struct {
	*Batch
	header
	old *file
	// kept counts the old rows, and fresh holds the new ones in their order.
	kept  int
	fresh []hashedLine
}

type hashedLine struct {
	hash uint32
	line string
}

// compare gives each entry its fate.
func (s *saving) compare() error {
	return s.old.each(func(line string) {
		held := parseRow(line)
		e := s.entries[held.id]
		if e == nil || e.yieldsTo(held) {
			s.kept++
		}
		switch {
		case e == nil:
			return
		case e.yieldsTo(held):
			e.fate = outdated
		case e.fate != replaces && strings.Contains(e.lines, line):
			e.fate, e.matched = unchanged, e.matched+len(line)
		default:
			e.fate = replaces
		}
		e.wasLive = !held.isWithdrawal() && !strings.HasPrefix(held.key, emptiedLead)
	})
}

// settle counts what changes, dates the store, and lines up the new rows.
func (s *saving) settle(now time.Time) (changes report.AdvisoryChanges) {
	s.fresh = make([]hashedLine, 0, len(s.entries))
	for id, e := range s.entries {
		isLive := e.lines != "" && !e.withdrawn
		if e.fate == unchanged && e.matched < len(e.lines) {
			e.fate = replaces
		}
		if e.lines == "" && e.fate == replaces {
			e.lines = row{emptiedLead + id, id, e.modified, "{}"}.line()
		}
		if e.fate != outdated {
			for line := range strings.Lines(e.lines) {
				s.fresh = append(s.fresh, hashedLine{hashOf(parseRow(line).key), line})
			}
		}
		if !strings.HasPrefix(id, seenLead) {
			s.count(&changes, e, isLive)
		}
	}
	slices.SortFunc(s.fresh, func(a, b hashedLine) int {
		return cmp.Or(cmp.Compare(a.hash, b.hash), strings.Compare(a.line, b.line))
	})
	if s.IsUpdate {
		reach := s.newest
		if s.IsCurrent || reach.After(now) {
			reach = now
		}
		s.UpdatedAt, s.AsOf = now, latest(s.AsOf, reach.Truncate(time.Second))
	}
	return changes
}

func (s *saving) count(changes *report.AdvisoryChanges, e *entry, isLive bool) {
	switch {
	case e.fate == outdated:
		changes.Older++
		return
	case e.fate == unchanged:
		changes.Unchanged++
	case e.withdrawn:
		changes.Withdrawn++
	case e.fate == replaces:
		changes.Changed++
	case isLive:
		changes.Added++
	default:
		changes.Ignored++
	}
	if e.wasLive {
		s.Records--
	}
	if isLive {
		s.Records++
	}
}

func (s *saving) write(out io.Writer) error {
	w, fresh := newWriter(out, s.header, s.kept+len(s.fresh)), s.fresh
	err := s.old.each(func(line string) {
		held := parseRow(line)
		if e := s.entries[held.id]; e != nil && e.fate != outdated {
			return
		}
		hash := hashOf(held.key)
		for ; len(fresh) > 0 && fresh[0].hash < hash; fresh = fresh[1:] {
			w.add(fresh[0].hash, fresh[0].line)
		}
		w.add(hash, line)
	})
	for _, r := range fresh {
		w.add(r.hash, r.line)
	}
	if s.old != nil {
		// Windows does not replace a file that is open.
		s.old.Close()
	}
	return cmp.Or(err, w.finish())
}
