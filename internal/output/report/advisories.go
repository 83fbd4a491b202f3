package report

import "time"

// AdvisoryAge says how recent the advisories are that a report was judged by.
type AdvisoryAge struct {
	// AsOf is the latest of the built-in list's date, the last whole answer of OSV, and the newest imported record.
	AsOf time.Time `json:"as_of"`
	// UpdatedAt is when mcpvet advisories update last stored anything, and null if it never has.
	UpdatedAt *time.Time `json:"updated_at"`
	// Stored counts the records beside the built-in ones, without withdrawn ones.
	Stored int `json:"stored"`
}

// AdvisoryChanges counts the records of an update by what became of them.
type AdvisoryChanges struct {
	Added     int `json:"added"`
	Changed   int `json:"changed"`
	Withdrawn int `json:"withdrawn"`
	Unchanged int `json:"unchanged"`
	// Older are those of which a newer copy is stored, and Ignored those with no npm or PyPI package and no image.
	Older   int `json:"older"`
	Ignored int `json:"ignored"`
}

// Advisories is what mcpvet advisories update did.
type Advisories struct {
	Header
	// Sources is "OSV", or the paths of --from. Asked counts the packages that OSV was asked about.
	Sources []string        `json:"sources"`
	Asked   int             `json:"asked"`
	Records AdvisoryChanges `json:"records"`
	Age     *AdvisoryAge    `json:"advisories"`
	Notes   []string        `json:"notes"`
	// Problems say what could not be read or asked.
	Problems []string `json:"problems"`
}
