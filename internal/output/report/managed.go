package report

// Compilation is a policy as the clients' own lists, and what those would do.
type Compilation struct {
	// Dir is null where nothing was written.
	Dir     Optional       `json:"dir"`
	Files   []ManagedFile  `json:"files"`
	Clients []ClientLimits `json:"clients"`
	// Entries covers those that are switched on.
	Entries []Effect `json:"entries"`
}

// ManagedFile is one of an administrator's files.
type ManagedFile struct {
	// Path is below Dir: the system, then the path from the root of its disk.
	Path string `json:"path"`
	// System is "linux", "macos" or "windows".
	System  string   `json:"system"`
	Clients []string `json:"clients"`
	Content []byte   `json:"-"`
}

// ClientLimits says what one client cannot enforce.
type ClientLimits struct {
	Client string   `json:"client"`
	Name   string   `json:"name"`
	Limits []string `json:"limits"`
}

// What the lists do to an entry. It depends where a variable supplies its host.
const (
	Runs    = "runs"
	Stops   = "stops"
	Depends = "depends"
)

// Effect is what becomes of alike entries in one client.
type Effect struct {
	Name   string `json:"name"`
	Client string `json:"client"`
	// Runs is their command line or URL.
	Runs      string   `json:"runs"`
	Machines  []string `json:"machines"`
	Permitted bool     `json:"permitted"`
	Effect    string   `json:"effect"`
	// Reason says why the policy refuses them or may, or why a list cannot admit them.
	Reason Optional `json:"reason"`
}
