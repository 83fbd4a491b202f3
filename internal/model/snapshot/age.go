package snapshot

import (
	"cmp"
	"os"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// lastWritten is a time at which a file held all that it holds now.
func lastWritten(path string, now time.Time) time.Time {
	info, err := os.Stat(path)
	if err != nil || info.ModTime().After(now) {
		return now
	}
	return info.ModTime().UTC().Truncate(time.Second)
}

// earliest is the first time at which the entry is known to have stood in its file. Older snapshots have only Seen.
func (e Entry) earliest() time.Time { return cmp.Or(e.Since, e.Seen) }

// inheritAges gives each entry the age that earlier records of it have.
func inheritAges(present, earlier []Entry) {
	since := map[string]time.Time{}
	for _, e := range earlier {
		if known, seen := since[e.key()]; !e.Removed && (!seen || e.earliest().Before(known)) {
			since[e.key()] = e.earliest()
		}
	}
	for i, e := range present {
		if known, seen := since[e.key()]; seen && known.Before(e.Since) {
			present[i].Since = known
		}
	}
}

// Age gives the earliest time at which an entry is known to have stood in its file. If the snapshot saw that file
// without the entry, or with it switched off, lacking is when, and else zero.
func (s *Snapshot) Age(m host.Machine, server *inventory.Server) (since, lacking time.Time) {
	own := describe(m, server)
	since = lastWritten(server.File.File, m.Now())
	for _, e := range s.Entries {
		switch {
		case e.File != own.File || e.Removed:
		case e.key() != own.key():
			lacking = e.Seen
		case e.Off:
			return since, e.Seen
		case e.earliest().Before(since):
			return e.earliest(), time.Time{}
		default:
			return since, time.Time{}
		}
	}
	return since, lacking
}
