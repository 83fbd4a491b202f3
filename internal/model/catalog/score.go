package catalog

import (
	"math"
	"strconv"
)

// The classifications, best first. Unrated takes Deprecated's place while a score is provisional.
const (
	Core         = "Core"
	Recommended  = "Recommended"
	Experimental = "Experimental"
	Deprecated   = "Deprecated"
	Unrated      = "Unrated"
)

// Rating ranks an entry. It never outweighs a failed check.
type Rating struct {
	// Score is never nil in an entry that came from a Catalog or from Rate.
	Score *float64 `json:"health_score"`
	// Provisional says that some inputs were unknown, and earned nothing.
	Provisional    bool   `json:"provisional"`
	Classification string `json:"classification"`
}

// Label is the score for people: 92.5, or 80+ while it is provisional.
func (r Rating) Label() string {
	if r.Provisional {
		return strconv.Itoa(int(*r.Score)) + "+"
	}
	return strconv.FormatFloat(*r.Score, 'f', -1, 64)
}

// Inputs are what a score is made of; nil is unknown.
type Inputs struct {
	Stars, LastCommitDays *int
	InRegistry            *bool
	HasInstall            bool
	CriticalIssues        *float64
	// License costs nothing while nil.
	License *string
}

// Breakdown is the points that each input earned.
type Breakdown struct {
	Popularity float64 `json:"popularity"`
	Recency    float64 `json:"recency"`
	Registry   float64 `json:"registry"`
	InstallCmd float64 `json:"install_cmd"`
	LowIssues  float64 `json:"low_issues"`
	License    float64 `json:"license"`
}

// Rate computes a score, to two decimals.
func Rate(in Inputs) (Rating, Breakdown) {
	var b Breakdown
	if in.Stars != nil {
		b.Popularity = twoDecimals(min(20, 10*math.Log10(float64(max(*in.Stars, 0))+1)))
	}
	switch days := in.LastCommitDays; {
	case days == nil:
	case *days < 30:
		b.Recency = 40
	case *days < 90:
		b.Recency = 20
	case *days < 180:
		b.Recency = 10
	}
	if in.InRegistry != nil && *in.InRegistry {
		b.Registry = 30
	}
	if in.HasInstall {
		b.InstallCmd = 15
	}
	if in.CriticalIssues != nil && *in.CriticalIssues < 5 {
		b.LowIssues = 5
	}
	if in.License != nil && !OpenSource(*in.License) {
		b.License = -10
	}
	score := twoDecimals(b.Popularity + b.Recency + b.Registry + b.InstallCmd + b.LowIssues + b.License)
	provisional := in.Stars == nil || in.LastCommitDays == nil || in.InRegistry == nil || in.CriticalIssues == nil
	return Rating{&score, provisional, classify(score, provisional)}, b
}

func twoDecimals(x float64) float64 { return math.Round(x*100) / 100 }

func classify(score float64, provisional bool) string {
	switch {
	case score >= 85:
		return Core
	case score >= 65:
		return Recommended
	case score >= 40:
		return Experimental
	case provisional:
		return Unrated
	}
	return Deprecated
}

// Inputs gives the entry's figures as Rate takes them. One open issue in ten counts as critical.
func (e Entry) Inputs() Inputs {
	in := Inputs{Stars: e.Stars, LastCommitDays: e.LastCommitDays, InRegistry: e.InRegistry, HasInstall: e.InstallCmd != ""}
	if e.OpenIssues != nil {
		in.CriticalIssues = new(float64(*e.OpenIssues) / 10)
	}
	if e.License != "" {
		in.License = &e.License
	}
	return in
}

func (e *Entry) rate() { e.Rating, _ = Rate(e.Inputs()) }
