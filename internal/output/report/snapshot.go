package report

// Snapshot is a set-up in no client's dialect, with no secret and no home path.
type Snapshot struct {
	Header
	// OS is the system that it was taken on.
	OS      string          `json:"os"`
	Entries []SnapshotEntry `json:"entries"`
	// Notes say what it leaves out.
	Notes []string `json:"notes"`
}

// SnapshotEntry is one entry. ${NAME} in it is one of the user's variables, ${userHome} the home folder, and
// ${workspaceFolder} the project.
type SnapshotEntry struct {
	Name      string   `json:"name"`
	Client    string   `json:"client"`
	Scope     string   `json:"scope"`
	Enabled   bool     `json:"enabled"`
	Transport string   `json:"transport"`
	Command   Optional `json:"command"`
	Args      []string `json:"args"`
	Cwd       Optional `json:"cwd"`
	URL       Optional `json:"url"`
	Env       []Pair   `json:"env"`
	Headers   []Pair   `json:"headers"`
	// Settings are the client's own: time limits, tool filters and switches, each value as JSON.
	Settings []Pair `json:"settings"`
	// Guarded is set where mcpvet guard held it to its approved tools, which are each machine's own decision.
	Guarded bool `json:"guarded,omitempty"`
}

// Pair is a named value. The value is null where it is not shown.
type Pair struct {
	Name  string  `json:"name"`
	Value *string `json:"value"`
}
