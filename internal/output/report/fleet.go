package report

import "time"

// The kinds of Extent.
const (
	// OfHome is the user's files, the system's and one project's. OfProjects adds the projects that the clients name.
	OfHome     = "home"
	OfProjects = "all-projects"
	OfProject  = "project"
	OfTree     = "recursive"
	OfFiles    = "files"
)

// Extent is where a scan looked, which tells a file that is gone from one that was not read.
type Extent struct {
	Kind    string   `json:"kind"`
	Clients []string `json:"clients,omitempty"`
	// LeftOut counts the other projects that the scan knows of, and did not read.
	LeftOut int `json:"projects_left_out"`
	// Below names them, where they lie below the project.
	Below []string `json:"-"`
}

// User is one whose home a scan of all users went through.
type User struct {
	Name string `json:"name"`
	Home string `json:"home"`
}

// Answers are what a merge was asked beside the report. Each is absent unless it was.
type Answers struct {
	// Packages are the patterns that the rows were narrowed to.
	Packages []string  `json:"packages,omitempty"`
	Since    *Since    `json:"since,omitempty"`
	Expected *Expected `json:"expected,omitempty"`
}

// Since is how a fleet differs from its earlier reports.
type Since struct {
	// GeneratedAt is the time of the newest earlier scan.
	GeneratedAt time.Time `json:"generated_at"`
	// Joined are the machines that only the later reports have, and Left those that only the earlier ones have.
	Joined  []string     `json:"joined"`
	Left    []string     `json:"left"`
	Changes []Difference `json:"changes"`
}

// The kinds of Difference. The first three are of entries, and the others of findings.
const (
	EntryAdded    = "added"
	EntryRemoved  = "removed"
	EntryMoved    = "moved"
	FindingFound  = "found"
	FindingMended = "mended"
)

// SwitchedOff is the To of an entry that counts as removed, and is only switched off.
const SwitchedOff = "off"

// Difference is one change on one machine.
type Difference struct {
	Kind    string   `json:"kind"`
	Machine string   `json:"machine"`
	User    string   `json:"user,omitempty"`
	Server  Optional `json:"server"`
	Client  Optional `json:"client"`
	File    Optional `json:"file"`
	// From and To are what an entry ran, and what it runs.
	From Optional `json:"from"`
	To   Optional `json:"to"`
	// Rule, Severity and Fingerprint are a finding's.
	Rule        string   `json:"rule,omitempty"`
	Severity    Severity `json:"severity,omitempty"`
	Fingerprint string   `json:"fingerprint,omitempty"`
	// MayBeHidden is set where a finding is gone from a machine that now hides more of them.
	MayBeHidden bool `json:"may_be_hidden,omitempty"`
}

// Expected compares the reports with a list of machines.
type Expected struct {
	Machines int      `json:"machines"`
	Silent   []Silent `json:"silent"`
	// Unlisted are the machines that reported, and that the list lacks.
	Unlisted []string `json:"unlisted"`
}

// Silent is a machine with no report, or only one that is too old.
type Silent struct {
	Machine  string     `json:"machine"`
	LastScan *time.Time `json:"last_scan"`
}

// SetUser puts the user on each row.
func (r *Report) SetUser(name string) {
	for i := range r.Files {
		r.Files[i].User = name
	}
	for i := range r.Servers {
		r.Servers[i].User = name
	}
	for i := range r.Findings {
		r.Findings[i].User = name
	}
	for i := range r.Hidden.Findings {
		r.Hidden.Findings[i].User = name
	}
}

// IsMerged tells the report of a merge from that of a scan.
func (r *Report) IsMerged() bool { return len(r.Machines) > 0 || r.Expected != nil }
