package report

import "time"

// Logins lists mcpvet's own logins to hosted servers. It never holds a token.
type Logins struct {
	Header
	Logins []Login `json:"logins"`
}

// The states of a login. NeedsScope is one that the server wants wider.
const (
	LoginActive     = "active"
	LoginExpired    = "expired"
	LoginNeedsScope = "needs-scope"
)

// Login is the one for an address, which is given without its query. Status is as of the server's last word.
type Login struct {
	URL        string     `json:"url"`
	Status     string     `json:"status"`
	Servers    []string   `json:"servers"`
	Store      Optional   `json:"store"`
	Issuer     Optional   `json:"issuer"`
	Scopes     []string   `json:"scopes"`
	Wanted     []string   `json:"wanted_scopes"`
	LoggedInAt *time.Time `json:"logged_in_at"`
	// ExpiresAt is nil for a login that renews itself, or has no known end.
	ExpiresAt *time.Time `json:"expires_at"`
}
