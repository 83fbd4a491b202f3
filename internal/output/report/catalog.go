package report

import "strconv"

// Catalog is a list of entries, in the shape that --db reads. Package catalog owns that shape, and gives its Entry.
type Catalog[Entry any] struct {
	Header
	Tools []Entry `json:"tools"`
}

// Score is a health score with the points that make it up.
type Score struct {
	Header
	HealthScore    float64   `json:"health_score"`
	Classification string    `json:"classification"`
	Breakdown      Breakdown `json:"breakdown"`
}

// Rating ranks an entry. It never outweighs a failed check.
type Rating struct {
	// Score is never nil in an entry that came from the catalog.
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

// Breakdown is the points that each input earned.
type Breakdown struct {
	Popularity float64 `json:"popularity"`
	Recency    float64 `json:"recency"`
	Registry   float64 `json:"registry"`
	InstallCmd float64 `json:"install_cmd"`
	LowIssues  float64 `json:"low_issues"`
	License    float64 `json:"license"`
}

// Refresh is what a refresh of the catalog did.
type Refresh struct {
	Header
	// File is where figures are stored.
	File        string         `json:"file"`
	RateLimited bool           `json:"rate_limited"`
	Entries     []RefreshEntry `json:"entries"`
}

// RefreshEntry is one entry, with its rating afterwards.
type RefreshEntry struct {
	Name string `json:"name"`
	// Status is "updated", "current" (nothing to ask), "partial" or "failed".
	Status string `json:"status"`
	Rating
	Problems []string `json:"problems"`

	// Before is the rating that the refresh replaced.
	Before Rating `json:"-"`
}
