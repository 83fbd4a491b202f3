package report

import "time"

// Secrets lists the secrets that are stored or referred to. It never holds a value.
type Secrets struct {
	Header
	Secrets []StoredSecret `json:"secrets"`
}

// StoredSecret is one key in one store.
type StoredSecret struct {
	Key   string `json:"key"`
	Store string `json:"store"`
	// Servers refer to it. Ungranted are those of them with an entry that would be refused.
	Servers   []string `json:"servers"`
	Ungranted []string `json:"ungranted"`
	// ChangedAt is nil for one that is not stored, or that a password manager keeps.
	ChangedAt *time.Time `json:"changed_at"`
	Missing   bool       `json:"missing"`
}
