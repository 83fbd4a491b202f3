package fleet

import (
	"math"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/tty"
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
	// A day of grace, as today's date east of Greenwich may be tomorrow's in UTC.
	case e.RotatedAt.After(now.AddDate(0, 0, 1)):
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
