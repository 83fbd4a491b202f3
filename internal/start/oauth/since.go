package oauth

import "time"

// LoggedInAt is when the person last logged in, or zero. It asks neither a store nor the network.
func (h *Handle) LoggedInAt() time.Time {
	record, _ := load(h.path) // the next request says what is wrong
	return record.LoggedInAt
}
