package report

import "time"

// Change is what a command that edits configs did, or would do.
type Change struct {
	Header
	Title string `json:"title"`
	// Status is "written", "unchanged", "dry_run" or "declined".
	Status string   `json:"status"`
	Files  []string `json:"files"`
	// Steps say in words what the change does.
	Steps []Step `json:"steps"`
	// Diff is a unified diff with secrets masked.
	Diff string `json:"diff"`
	// Notes are warnings, and steps that the user must take by hand.
	Notes []string `json:"notes"`
	// Refused lists the entries that the change leaves out.
	Refused []Refused `json:"refused"`
	// Fixed and Left are set by fix.
	Fixed []Finding `json:"fixed"`
	Left  []Left    `json:"left"`
	// Trim is set by trim.
	Trim *Trim `json:"trim,omitempty"`
}

// Step is one thing that a change does, which a person may take or leave.
type Step struct {
	What string `json:"what"`
	// Clients names those whose files it changes.
	Clients []string `json:"clients"`
}

// The statuses of a change.
const (
	Written   = "written"
	Unchanged = "unchanged"
	DryRun    = "dry_run"
	Declined  = "declined"
)

// Left is a finding that fix did not mend, and why.
type Left struct {
	Finding
	Reason string `json:"reason"`
}

// History lists the changes that can be undone.
type History struct {
	Header
	Changes []PastChange `json:"changes"`
}

// PastChange is one entry of the journal.
type PastChange struct {
	ID    int       `json:"id"`
	Title string    `json:"title"`
	Time  time.Time `json:"time"`
	Files []string  `json:"files"`
}

// Refused is an entry that a change leaves out, while it goes ahead with the others.
type Refused struct {
	Name   string `json:"name"`
	Client string `json:"client"`
	Reason string `json:"reason"`
}
