package report

// Trim is what trim adds to its change.
type Trim struct {
	// Clients has the figures of each client that has a server.
	Clients []TrimmedClient `json:"clients"`
	// Spared lists what has no call, and stays.
	Spared []Spared `json:"spared"`
	// Moves lists the user-wide servers that only one project calls.
	Moves []Move `json:"moves"`
	// Back holds the commands that bring back what the change cuts.
	Back []string `json:"back"`
	// Chosen is set where the person took only some steps, after seeing the figures for all.
	Chosen bool `json:"-"`
}

// TrimmedClient is what a client offers its model before and after the change.
type TrimmedClient struct {
	Client  string     `json:"client"`
	History Span       `json:"history"`
	Before  ClientCost `json:"before"`
	After   ClientCost `json:"after"`
}

// Spared is an entry, or some of its tools, that trim leaves alone.
type Spared struct {
	Name   string `json:"name"`
	Client string `json:"client"`
	// Tools is empty where the whole entry is meant.
	Tools []string `json:"tools"`
	// Cause is "unknown-use", "short-history", "new", "unknown-age", "not-only-tools", "shared", "not-ours", "no-list",
	// "light" or "refused".
	Cause  string `json:"cause"`
	Reason string `json:"reason"`
}

// The causes for which something is spared.
const (
	SparedUnknownUse   = "unknown-use"
	SparedShortHistory = "short-history"
	SparedNew          = "new"
	SparedUnknownAge   = "unknown-age"
	SparedNotOnlyTools = "not-only-tools"
	SparedShared       = "shared"
	SparedNotOurs      = "not-ours"
	SparedNoList       = "no-list"
	SparedLight        = "light"
	SparedRefused      = "refused"
)

// Move is a user-wide server that would do in one project.
type Move struct {
	Name    string `json:"name"`
	Client  string `json:"client"`
	Project string `json:"project"`
	Command string `json:"command"`
}
