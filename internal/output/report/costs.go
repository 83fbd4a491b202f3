package report

import "time"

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
