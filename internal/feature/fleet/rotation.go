package fleet

import (
	"math"
	"slices"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/model/grants"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// soon is the least of the urgencies, after OVERDUE and URGENT.
const soon = "SOON"

const secondsADay = 24 * 60 * 60

// rotation is nil where the entry has no period or no date to count from, or where fault says what is wrong with them.
// It has no urgency while it is more than two weeks away.
func (e Entry) rotation(now time.Time) (r *report.Rotation, fault string) {
	switch {
	case e.RotationFault != "" || e.RotatedFrom == "":
		return nil, e.RotationFault
	case isFuture(e.RotatedAt, now):
		return nil, e.RotatedFrom + " is in the future"
	}
	due := e.RotatedAt.UTC().AddDate(0, 0, e.RotationDays)
	r = &report.Rotation{Due: due.Format(time.DateOnly), CountedFrom: e.RotatedFrom, Keys: report.List(e.SecretKeys)}
	r.DaysUntilDue = int(math.Floor(float64(due.Unix()-now.Unix()) / secondsADay))
	switch {
	case r.DaysUntilDue <= 0:
		r.Urgency = "OVERDUE"
	case r.DaysUntilDue <= 7:
		r.Urgency = "URGENT"
	case r.DaysUntilDue <= 14:
		r.Urgency = soon
	}
	return r, ""
}

// isFuture gives a day of grace, as today's date east of Greenwich may be tomorrow's in UTC.
func isFuture(date, now time.Time) bool { return date.After(now.AddDate(0, 0, 1)) }

// takeStoredDates counts from the day by which "mcpvet secret set" had replaced all of the server's secrets.
func (e *Entry) takeStoredDates(index *grants.Index, matches []setup) {
	if index == nil || e.RotationDays == 0 {
		return
	}
	var wishes []grants.Wish
	for _, s := range matches {
		wishes = append(wishes, grants.Wishes(s.Entry)...)
	}
	var dates []time.Time
	for _, key := range e.SecretKeys {
		dates = append(dates, rotationsOf(index, wishes, key)...)
	}
	if len(e.SecretKeys) == 0 {
		for _, wish := range wishes {
			dates = append(dates, rotationsOf(index, wishes, wish.Key)...)
		}
	}
	if len(dates) == 0 {
		return
	}
	oldest := slices.MinFunc(dates, time.Time.Compare)
	if !oldest.IsZero() && (e.RotatedFrom != "last_rotated" || oldest.After(e.RotatedAt)) {
		e.RotatedAt, e.RotatedFrom = oldest, "secret_set"
	}
}

// rotationsOf dates each stored secret that a key of the registry stands for. A date that is not known is zero.
func rotationsOf(index *grants.Index, wishes []grants.Wish, key string) []time.Time {
	var dates []time.Time
	for _, wish := range wishes {
		if wish.Variable == key || wish.Key == key {
			dates = append(dates, index.RotatedAt(wish.Stored))
		}
	}
	if len(dates) == 0 {
		for _, record := range index.Named(key) {
			dates = append(dates, record.RotatedAt)
		}
	}
	if len(dates) == 0 {
		return []time.Time{{}}
	}
	return dates
}

func (r *Checkup) noteRotation(now time.Time) {
	due, fault := r.Entry.rotation(now)
	r.rotationFault = fault
	if due != nil {
		r.DaysUntilRotation = &due.DaysUntilDue
		if due.Urgency != "" {
			r.Rotation = due
		}
	}
}

// when words the time that is left: "due in 3 days".
func when(r *report.Rotation) string {
	switch {
	case r.DaysUntilDue > 0:
		return "due in " + tty.Count(r.DaysUntilDue, "day")
	case r.DaysUntilDue == 0:
		return "due within a day"
	}
	return "due since " + r.Due
}
