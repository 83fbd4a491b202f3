package known

import "github.com/mcpvet/mcpvet/internal/model/client"

// startsAnyway turns the shared checks' refusal of a key into a warning, and keeps its remedy.
func startsAnyway(e *client.Entry, key, message string) {
	for i := range e.Problems {
		if p := &e.Problems[i]; p.Subject == key && p.Stops() {
			p.Fault, p.Loss, p.Message = client.Unread, client.LosesEntry, message
		}
	}
}
