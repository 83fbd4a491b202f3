package merge

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// A home is the scans of one machine's home.
type home []*machineScan

func homesOf(scans []*machineScan) map[string][]home {
	machines := map[string][]home{}
	for _, s := range scans {
		homes := machines[s.origin.Machine]
		at := slices.IndexFunc(homes, func(h home) bool { return h[0].origin.Home == s.origin.Home })
		if at < 0 {
			at, homes = len(homes), append(homes, nil)
		}
		homes[at] = append(homes[at], s)
		machines[s.origin.Machine] = homes
	}
	return machines
}

// since compares two sets of judged scans. A machine that has not reported again has removed and mended nothing.
func since(earlier, later []*machineScan, wanted *search) *report.Since {
	result := &report.Since{Joined: []string{}, Left: []string{}, Changes: []report.Difference{}}
	for _, s := range earlier {
		if s.origin.GeneratedAt.After(result.GeneratedAt) {
			result.GeneratedAt = s.origin.GeneratedAt
		}
	}
	before, after := homesOf(earlier), homesOf(later)
	for _, machine := range slices.Sorted(maps.Keys(before)) {
		if after[machine] == nil {
			result.Left = append(result.Left, machine)
		}
	}
	for _, machine := range slices.Sorted(maps.Keys(after)) {
		old := before[machine]
		if old == nil {
			result.Joined = append(result.Joined, machine)
		}
		for _, now := range after[machine] {
			c := comparison{now: now, wanted: wanted, entries: map[named]bool{}, parkedFrom: map[named]string{}}
			at := slices.IndexFunc(old, func(h home) bool { return h[0].origin.Home == now[0].origin.Home })
			if at >= 0 {
				c.old = old[at]
			} else if len(old) == 1 && len(after[machine]) == 1 && old[0][0].origin.User == now[0].origin.User {
				// A machine's only home has moved, as a runner's does.
				c.old = old[0]
			}
			c.compareEntries()
			c.compareFindings()
			result.Changes = append(result.Changes, c.changes...)
		}
	}
	return result
}

type comparison struct {
	old, now home
	wanted   *search
	// entries holds the wanted ones, and whether each has changed.
	entries map[named]bool
	// parkedFrom has the file that an entry has left, or gone back to. Its findings move with it.
	parkedFrom map[named]string
	changes    []report.Difference
}

type named struct{ file, name string }

// pairs calls each for every row with its like in the other set, or nil where it has none.
// Rows of one key are paired by the first test that any two pass.
func pairs[T any](c *comparison, rows func(*machineScan) []T, key func(*machineScan, *T) [4]string, tests []func(a, b *T) bool, each func(old, now *held[T])) {
	waiting := map[[4]string][]*held[T]{}
	var olds, nows []*held[T]
	for _, s := range c.old {
		for i, list := 0, rows(s); i < len(list); i++ {
			h, k := &held[T]{row: &list[i], scan: s}, key(s, &list[i])
			olds, waiting[k] = append(olds, h), append(waiting[k], h)
		}
	}
	for _, s := range c.now {
		for i, list := 0, rows(s); i < len(list); i++ {
			nows = append(nows, &held[T]{row: &list[i], scan: s})
		}
	}
	for _, alike := range tests {
		for _, now := range nows {
			if now.match != nil {
				continue
			}
			candidates := waiting[key(now.scan, now.row)]
			if i := slices.IndexFunc(candidates, func(old *held[T]) bool { return old.match == nil && alike(old.row, now.row) }); i >= 0 {
				now.match, candidates[i].match = candidates[i], now
			}
		}
	}
	for _, now := range nows {
		each(now.match, now)
	}
	for _, old := range olds {
		if old.match == nil {
			each(old, nil)
		}
	}
}

// held is a row with its scan, and its like in the other set.
type held[T any] struct {
	row   *T
	scan  *machineScan
	match *held[T]
}

// isGone reports whether a later scan read the place of an earlier row.
func (c *comparison) isGone(old *machineScan, file string) bool {
	return slices.ContainsFunc(c.now, func(s *machineScan) bool { return s.speaksFor(old, file) })
}

func runs(s *report.Server) report.Optional {
	return report.Optional(strings.TrimSpace(s.Runs() + " " + s.Pin()))
}

func (c *comparison) compareEntries() {
	key := func(s *machineScan, row *report.Server) [4]string {
		return [4]string{s.portable(row.File), s.portable(string(row.Project)), row.Client, row.Name}
	}
	tests := []func(a, b *report.Server) bool{
		func(a, b *report.Server) bool { return runs(a) == runs(b) },
		func(_, _ *report.Server) bool { return true },
	}
	pairs(c, func(s *machineScan) []report.Server { return s.Servers }, key, tests, func(old, now *held[report.Server]) {
		isWanted := old != nil && c.wanted.finds(old.row) || now != nil && c.wanted.finds(now.row)
		if !isWanted {
			return
		}
		last := cmp.Or(now, old)
		s := last.row
		d := report.Difference{Machine: s.Machine, User: s.User, Server: report.Optional(s.Name), Client: report.Optional(s.Client), File: report.Optional(s.File)}
		// Only what is switched on counts, or to park an entry would add one in another file.
		wasOn, isOn := old != nil && old.row.Enabled, now != nil && now.row.Enabled
		switch {
		case isOn && !wasOn:
			d.Kind, d.To = report.EntryAdded, runs(s)
			c.followSwitch(now, c.old)
		case wasOn && !isOn && c.isGone(old.scan, old.row.File):
			d.Kind, d.From = report.EntryRemoved, runs(old.row)
			isOff := c.followSwitch(old, c.now)
			if isOff {
				d.To = report.SwitchedOff
			}
		case wasOn && isOn && runs(old.row) != runs(s):
			d.Kind, d.From, d.To = report.EntryMoved, runs(old.row), runs(s)
		}
		place := named{last.scan.portable(s.File), s.Name}
		c.entries[place] = c.entries[place] || d.Kind != ""
		if d.Kind != "" {
			c.changes = append(c.changes, d)
		}
	})
}

func (c *comparison) compareFindings() {
	key := func(s *machineScan, f *report.Finding) [4]string {
		place := named{s.portable(string(f.File)), string(f.Server)}
		return [4]string{cmp.Or(c.parkedFrom[place], place.file), place.name, f.Rule}
	}
	// A fingerprint outlasts a change of wording, and the wording a scan from another folder.
	tests := []func(a, b *report.Finding) bool{
		func(a, b *report.Finding) bool { return a.Fingerprint == b.Fingerprint },
		func(a, b *report.Finding) bool { return a.Message == b.Message },
	}
	pairs(c, func(s *machineScan) []report.Finding { return s.Pressing() }, key, tests, func(old, now *held[report.Finding]) {
		if old != nil && now != nil && now.row.Severity <= old.row.Severity && !old.scan.disclosed[old.row.Fingerprint] {
			return
		}
		last := cmp.Or(now, old)
		f := last.row
		changed, isWanted := c.entries[named{last.scan.portable(string(f.File)), string(f.Server)}]
		d := report.Difference{
			Kind: report.FindingFound, Machine: f.Machine, User: f.User, Server: f.Server, Client: f.Client, File: f.File,
			Rule: f.Rule, Severity: f.Severity, Fingerprint: f.Fingerprint,
		}
		if now == nil {
			d.Kind, d.MayBeHidden = report.FindingMended, !changed && c.now.hides() > c.old.hides()
			// A violation that ends while its entry stays as it is was judged by another policy.
			if !c.isGone(old.scan, string(f.File)) || c.now.hid(f) || !changed && rule.ByID(f.Rule).Is(rule.Team) {
				return
			}
		}
		if isWanted || c.wanted == nil {
			c.changes = append(c.changes, d)
		}
	})
}

// followSwitch reports whether the other home has the entry switched off, in its file or parked, and notes where.
func (c *comparison) followSwitch(on *held[report.Server], other home) (isOff bool) {
	entry := on.row
	for _, s := range other {
		for i := range s.Servers {
			row := &s.Servers[i]
			if row.Enabled || row.Name != entry.Name || row.Client != entry.Client || row.Project != entry.Project {
				continue
			}
			isOff = true
			// An entry that has a like in the other home was switched where it stands.
			if on.match == nil {
				c.parkedFrom[named{s.portable(row.File), row.Name}] = on.scan.portable(entry.File)
			}
		}
	}
	return isOff
}

// hides counts the findings that the machine itself left out.
func (h home) hides() (count int) {
	for _, s := range h {
		count += s.origin.Hidden.Total - len(s.origin.Hidden.Findings)
	}
	return count
}

// hid reports whether this merge left such a finding out.
func (h home) hid(f *report.Finding) bool {
	return slices.ContainsFunc(h, func(s *machineScan) bool {
		return slices.ContainsFunc(s.origin.Hidden.Findings, func(hidden report.HiddenFinding) bool {
			return hidden.Rule == f.Rule && hidden.Server == f.Server && (hidden.Fingerprint == f.Fingerprint || hidden.Message == f.Message)
		})
	})
}
