package oauth

import "fmt"

// Stamp changes when the person logs in or out, and not with a renewal. It asks neither a store nor the network.
func (h *Handle) Stamp() string {
	record, _ := load(h.path) // the next request says what is wrong
	return fmt.Sprint(record.LoggedInAt.UnixNano(), record.Ended, record.Scopes)
}
