package report

import (
	"time"
)

// Health is whether an entry works in its client.
type Health string

// The healths. Works means that the client would offer the server's tools to its model.
const (
	Works   Health = "works"
	Fails   Health = "fails"
	Off     Health = "off"
	Unknown Health = "unknown"
)

// Doctor says for each entry whether it works in its own client, and if not, why.
type Doctor struct {
	Header
	Entries []Diagnosis `json:"entries"`
	Judged
}

// Diagnosis is what doctor makes of one entry.
type Diagnosis struct {
	Name   string `json:"name"`
	Client string `json:"client"`
	File   string `json:"file"`
	Line   Place  `json:"line"`
	Status Health `json:"status"`
	// Cause is the first thing in the way. An entry that works has one where its client will ask something first.
	Cause  Optional `json:"cause"`
	Remedy Optional `json:"remedy"`
	// Fixable is set where mcpvet fix has that remedy to try.
	Fixable bool `json:"fixable"`
	// Detail is what the start showed, where the cause was known without it.
	Detail Optional `json:"detail"`
	// Tools names those that the client would offer. It is null unless the server gave a list.
	Tools *[]string `json:"tools"`
	Log   *LogQuote `json:"log"`
}

// LogQuote is the last failure of a server in its client's own log or in ours, masked.
type LogQuote struct {
	File string     `json:"file"`
	At   *time.Time `json:"at"`
	Text string     `json:"text"`
	// ByRun is set where the log is that of mcpvet run, which all clients share.
	ByRun bool `json:"by_run,omitempty"`
}
