package fleet

import (
	"math"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/tty"
)

// Urgency says how near a rotation is. It is "" for one that is more than two weeks away.
type Urgency string

// The urgencies.
const (
	Overdue Urgency = "OVERDUE"
	Urgent  Urgency = "URGENT"
	Soon    Urgency = "SOON"
)

const secondsADay = 24 * 60 * 60

// Rotation is when a server's secrets must next be replaced.
type Rotation struct {
	Urgency Urgency
	Due     time.Time
	// Days until Due, rounded down.
	Days int
}

// rotation is nil where the entry has no period or no date to count from, or where fault says what is wrong with them.
func (e Entry) rotation(now time.Time) (r *Rotation, fault string) {
	switch {
	case e.RotationFault != "" || e.RotatedFrom == "":
		return nil, e.RotationFault
	// A day of grace, as today's date east of Greenwich may be tomorrow's in UTC.
	case e.RotatedAt.After(now.AddDate(0, 0, 1)):
		return nil, e.RotatedFrom + " is in the future"
	}
	r = &Rotation{Due: e.RotatedAt.UTC().AddDate(0, 0, e.RotationDays)}
	r.Days = int(math.Floor(float64(r.Due.Unix()-now.Unix()) / secondsADay))
	switch {
	case r.Days <= 0:
		r.Urgency = Overdue
	case r.Days <= 7:
		r.Urgency = Urgent
	case r.Days <= 14:
		r.Urgency = Soon
	}
	return r, ""
}

// When words the time that is left: "due in 3 days".
func (r *Rotation) When() string {
	switch {
	case r.Days > 0:
		return "due in " + tty.Count(r.Days, "day")
	case r.Days == 0:
		return "due within a day"
	}
	return "due since " + r.Due.Format(time.DateOnly)
}
