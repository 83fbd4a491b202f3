package report

import "time"

// The statuses of a probed server.
const (
	ProbeOK      = "ok"
	ProbeFailed  = "failed"
	ProbeSkipped = "skipped"
)

// Probe is what cost, smoke or lock found.
type Probe struct {
	Header
	Tokenizer string         `json:"tokenizer"`
	Servers   []ProbedServer `json:"servers"`
	Clients   []ClientCost   `json:"clients"`
	Judged
	// Summary is the command's conclusion, and Step what to do next, for a terminal.
	Summary, Step string `json:"-"`
}

// Judged is the findings on servers that were probed.
type Judged struct {
	Findings []Finding `json:"findings"`
	// Policies and Hidden are as in a Report, and left out where there are none.
	Policies []string `json:"policies,omitempty"`
	Hidden   Hidden   `json:"hidden,omitzero"`
	// Notes are for stderr.
	Notes []string `json:"-"`
}

// ProbedServer is one name with one launch, in however many clients.
type ProbedServer struct {
	Name         string   `json:"name"`
	Clients      []string `json:"clients"`
	Status       string   `json:"status"`
	FailureClass Optional `json:"failure_class"`
	// Detail says why it failed or was skipped.
	Detail    Optional `json:"detail"`
	Warnings  []string `json:"warnings"`
	Protocol  Optional `json:"protocol"`
	Transport Optional `json:"transport"`
	Tools     *int     `json:"tools"`
	Tokens    *int     `json:"tokens"`
	LatencyMS *int64   `json:"latency_ms"`
	ToolNames []string `json:"tool_names"`
	// StoredAt is set where the result was read from the store, and nothing was started.
	StoredAt *time.Time `json:"stored_at"`

	// From cost: the costliest tools with --verbose, and the settings that would shrink a heavy server.
	Heaviest []ToolCost `json:"heaviest"`
	Advice   []string   `json:"advice"`
	// From cost and lock.
	Changes []ToolChange `json:"changes"`
	// From lock: only its client can reach it; and, from smoke too, its new tools look hostile, and were not approved.
	Unchecked  bool `json:"unchecked,omitempty"`
	Unapproved bool `json:"unapproved,omitempty"`

	// From smoke. Sandbox is "bubblewrap", "docker", "podman", or "none" with --unsafe.
	Sandbox        Optional `json:"sandbox"`
	Version        Optional `json:"version"`
	InstalledBytes *int64   `json:"installed_bytes"`
	CatalogTools   *int     `json:"catalog_tools"`
	// Descriptions come with --verbose.
	Descriptions []ToolDescription `json:"descriptions,omitempty"`
}

// ToolDescription is what a server tells a model of one tool. Tool is null for the server's instructions.
type ToolDescription struct {
	Tool        Optional               `json:"tool"`
	Description string                 `json:"description"`
	Parameters  []ParameterDescription `json:"parameters,omitempty"`
}

// ParameterDescription is what it tells of one parameter.
type ParameterDescription struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

// ToolCost is what one tool costs.
type ToolCost struct {
	Name   string `json:"name"`
	Tokens int    `json:"tokens"`
}

// ToolChange is one difference from the lock. Tool is null for the server's instructions.
type ToolChange struct {
	Kind    string   `json:"kind"`
	Tool    Optional `json:"tool"`
	Details []string `json:"details"`
}

// ClientCost is what one client offers its model, after its tool filters.
type ClientCost struct {
	Client string `json:"client"`
	// Loading is "upfront", "deferred", "mixed" or "unknown".
	Loading string `json:"loading"`
	Tools   int    `json:"tools"`
	Tokens  int    `json:"tokens"`
	// Uncounted is how many of its servers gave no list.
	Uncounted int `json:"uncounted"`
	// Waiting is how many of its servers it does not start until the user trusts them. They are in no other figure.
	Waiting int `json:"waiting,omitempty"`
}

// Costs is what the last cost measured.
type Costs struct {
	// Servers and Clients are sorted, costliest first.
	Servers, Clients []Bar
	// Budget is the policy's limit for each client, or 0.
	Budget int
}

// Bar is the weight of one server, or of all of a client's servers.
type Bar struct {
	Name, Detail  string
	Tools, Tokens int
	// Unknown is set for a client none of whose servers was measured.
	Unknown bool
	At      time.Time
}
