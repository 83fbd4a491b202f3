package advisory

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/launch"
)

// A row is one line of the store: its four parts, with tabs between them.
type row struct {
	// key is a package as ECOSYSTEM:NAME, or else one of the two kinds of key that keep a record without a package.
	key string
	// id is the record's, or for a sighting starts with seenLead.
	id string
	// modified is in stampLayout, so that its text sorts by time.
	modified string
	body     string
}

const (
	stampLayout = "2006-01-02T15:04:05.000000Z"
	// seenLead has a space, which no record's id may have.
	seenLead      = "seen "
	withdrawnLead = "withdrawn:"
	// emptiedLead keeps the date of a record that no longer names any package of ours.
	emptiedLead = "emptied:"
)

func keyOf(ecosystem, name string) string {
	return ecosystem + ":" + launch.CanonicalName(ecosystem, name)
}

func withdrawnKey(id string) string { return withdrawnLead + id }

func (r row) isWithdrawal() bool { return strings.HasPrefix(r.key, withdrawnLead) }

func (r row) isSighting() bool { return strings.HasPrefix(r.id, seenLead) }

func (r row) line() string { return r.key + "\t" + r.id + "\t" + r.modified + "\t" + r.body + "\n" }

func parseRow(line string) (r row) {
	r.key, line, _ = strings.Cut(line, "\t")
	r.id, line, _ = strings.Cut(line, "\t")
	r.modified, line, _ = strings.Cut(line, "\t")
	r.body = strings.TrimSuffix(line, "\n")
	return r
}

func decodeRows(ecosystem, name string, rows []row) (advisories []Advisory, sightings []sighting, err error) {
	for _, r := range rows {
		modified, _ := time.Parse(stampLayout, r.modified)
		a, s := Advisory{Ecosystem: ecosystem, Package: name, Record: r.id, modified: modified}, sighting{at: modified}
		switch {
		case r.isSighting() && json.Unmarshal([]byte(r.body), &s) == nil:
			sightings = append(sightings, s)
		case json.Unmarshal([]byte(r.body), &a) == nil && len(a.IDs) > 0:
			advisories = append(advisories, a)
		default:
			err = errDamaged
		}
	}
	return advisories, sightings, err
}

// An entry is one record, as the lines that it takes in the store. An import holds hundreds of thousands.
type entry struct {
	lines     string
	modified  string
	withdrawn bool
	// A save finds out the rest: whether the stored copy counted, and how many bytes of the lines it has already.
	fate    fate
	wasLive bool
	matched int
}

// entryOf gives an error, and still an entry, for a record that is unclear.
func entryOf(r Record) (e entry, unclear error) {
	e = entry{modified: r.changed().Format(stampLayout), withdrawn: r.Withdrawn != ""}
	if e.withdrawn {
		e.lines = row{withdrawnKey(r.ID), r.ID, e.modified, "{}"}.line()
		return e, nil
	}
	advisories, unclear := r.advisories()
	for _, a := range advisories {
		key := keyOf(a.Ecosystem, a.Package)
		a.Ecosystem, a.Package = "", ""
		body, _ := json.Marshal(a) // strings always encode
		e.lines += row{key, r.ID, e.modified, string(body)}.line()
	}
	return e, unclear
}

func (e entry) rows() (rows []row) {
	for line := range strings.Lines(e.lines) {
		rows = append(rows, parseRow(line))
	}
	return rows
}

// yieldsTo reports whether a stored copy of the record stays. Of two with one date, a withdrawal is the later.
func (e entry) yieldsTo(held row) bool { return e.isOlderThan(held.modified, held.isWithdrawal()) }

func (e entry) isOlderThan(modified string, withdrawn bool) bool {
	return e.modified < modified || e.modified == modified && withdrawn && !e.withdrawn
}
