// Package model is a fake language model behind four streaming APIs. It notes the tools that it is offered,
// calls one if asked to, and says "done".
package model

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
)

const callID = "call_rig"

// Seen is what the model learnt in a turn.
type Seen struct {
	// Asked is set once any request has come.
	Asked bool
	// Tools has every tool that the model could reach, whether sent in full or only named.
	Tools []string
	// Result is the raw JSON that came back for the call.
	Result string
	// StepsLeft counts the steps of the script that were not taken.
	StepsLeft int
}

// Model serves one turn.
type Model struct {
	// Call makes the model call the first tool whose name contains it.
	Call string
	// Script has one step for each answer, whose calls are made at once. What is left of it was not made.
	Script [][]Call

	mutex            sync.Mutex
	seen             Seen
	called, searched bool
	// offered has the tools of the request at hand.
	offered []string
	// subagent is what is left of the script that the call spawnID has started.
	subagent [][]Call
	spawnID  string
}

type object = map[string]any

// apis maps the end of a path to the function that turns a request into events.
var apis = map[string]func(*Model, []byte) ([]any, error){
	"/messages":              (*Model).anthropic,
	"/responses":             (*Model).responses,
	":streamGenerateContent": (*Model).gemini,
	"/chat/completions":      (*Model).chat,
}

// Seen reports on the turn so far.
func (m *Model) Seen() Seen {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.seen
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for suffix, answer := range apis {
		if r.Method != http.MethodPost || !strings.HasSuffix(r.URL.Path, suffix) {
			continue
		}
		m.awaitSubagent(r.Context(), body)
		m.offered = nil
		events, err := answer(m, body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		m.seen.Asked = true
		m.seen.StepsLeft = len(m.Script) + len(m.subagent)
		writeEvents(w, events)
		return
	}
	http.NotFound(w, r)
}

func writeEvents(w http.ResponseWriter, events []any) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		fields, isObject := event.(object)
		if !isObject {
			fmt.Fprintf(w, "data: %s\n\n", event)
			continue
		}
		if kind, named := fields["type"]; named {
			fmt.Fprintf(w, "event: %s\n", kind)
		}
		data, _ := json.Marshal(fields)
		fmt.Fprintf(w, "data: %s\n\n", data)
	}
}

func (m *Model) see(names ...string) {
	for _, name := range names {
		if name != "" {
			m.offered = append(m.offered, name)
		}
		if name != "" && !slices.Contains(m.seen.Tools, name) {
			m.seen.Tools = append(m.seen.Tools, name)
		}
	}
}

// wanted is the tool that is still to be called, or "".
func (m *Model) wanted() string {
	at := slices.IndexFunc(m.seen.Tools, func(name string) bool { return strings.Contains(name, m.Call) })
	if m.Call == "" || m.called || at < 0 {
		return ""
	}
	return m.seen.Tools[at]
}

// takeCall is like wanted, and counts the call as made.
func (m *Model) takeCall() string {
	name := m.wanted()
	m.called = m.called || name != ""
	return name
}
