package catalog

import (
	"math"

	"github.com/mcpvet/mcpvet/internal/output/report"
)

// The classifications, best first. Unrated takes Deprecated's place while a score is provisional.
const (
	Core         = "Core"
	Recommended  = "Recommended"
	Experimental = "Experimental"
	Deprecated   = "Deprecated"
	Unrated      = "Unrated"
)

// Inputs are what a score is made of; nil is unknown.
type Inputs struct {
	Stars, LastCommitDays *int
	InRegistry            *bool
	HasInstall            bool
	CriticalIssues        *float64
	// License costs nothing while nil.
	License *string
}

// Rate computes a score, to two decimals.
func Rate(in Inputs) (report.Rating, report.Breakdown) {
	var b report.Breakdown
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
	return report.Rating{Score: &score, Provisional: provisional, Classification: classify(score, provisional)}, b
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
