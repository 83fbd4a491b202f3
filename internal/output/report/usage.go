package report

import (
	"slices"
	"time"
)

// Standing is what the history says of a server.
type Standing string

// The standings. Unused means only that the history which was seen has no call.
const (
	Used       Standing = "used"
	Unused     Standing = "unused"
	UseUnknown Standing = "unknown"
)

// Usage says which servers and tools the clients have called. It holds no prompt, argument or result.
type Usage struct {
	Header
	// Since is where --since cut the history off.
	Since   *time.Time      `json:"since"`
	Servers []ServerUse     `json:"servers"`
	History []ClientHistory `json:"history"`
	Notes   []string        `json:"notes"`
	// Step is what trim can do with this, in words, or "".
	Step string `json:"-"`
}

// Use adds up some calls.
type Use struct {
	Calls    int        `json:"calls"`
	Errors   int        `json:"errors"`
	LastUsed *time.Time `json:"last_used"`
	// ResultBytes is the size of all results, as their clients noted them.
	ResultBytes int64 `json:"result_bytes"`
	// Projects lists the folders in which calls were made, and Unplaced counts the calls whose folder is not known.
	Projects []string `json:"projects"`
	Unplaced int      `json:"unplaced_calls"`
}

// ServerUse is one server, under whatever names and in whichever clients.
type ServerUse struct {
	Name    string   `json:"name"`
	Clients []string `json:"clients"`
	// Status is Unused only where that is so for each entry that loads.
	Status Standing `json:"status"`
	Use
	// Tokens is the largest stored cost of an entry.
	Tokens *int      `json:"tokens"`
	Tools  []ToolUse `json:"tools"`
	// Entries is empty for a server that was called and is in no config now. Calls from a client that has no such
	// entry any more count for the server, and for none of these.
	Entries []EntryUse `json:"entries"`
}

// EntryUse is one entry's share.
type EntryUse struct {
	Name   string `json:"name"`
	Client string `json:"client"`
	File   string `json:"file"`
	Line   Place  `json:"line"`
	// Project is null for an entry that applies in all projects.
	Project Optional `json:"project"`
	// Loads is set where the client loads the entry in some project.
	Loads  bool     `json:"loads"`
	Status Standing `json:"status"`
	// Unknown says why the history does not show all of the entry's calls. An entry with calls may have it too.
	Unknown Optional `json:"unknown"`
	// Seen is the history in which the entry could have been called: its client's in its project, or else the guard's log.
	Seen Span `json:"seen"`
	Use
	Tokens *int `json:"tokens"`
	// Tools has those that were called, and those of the stored list.
	Tools []ToolUse `json:"tools"`
	// Offered counts the stored tools that pass its filter, and Idle those of them that were never called.
	Offered, Idle int `json:"-"`
	Signs         `json:"-"`
}

// Signs tell trim how old an entry and its tools are, and whether it serves more than tools. Zero times are unknown.
type Signs struct {
	// ListsBegin is the client's first list of offered tools, and FirstOffer the first that has one of the entry's.
	FirstCall, ListsBegin, FirstOffer time.Time
	Offers                            map[string]time.Time
	// OtherUses counts the prompts that were run, and one for any resources that were read.
	OtherUses int
}

// ToolUse is one tool. Name is the server's own where Listed is set, and else may be as the client encoded it.
type ToolUse struct {
	Name string `json:"name"`
	// Listed is set for a tool of the stored list.
	Listed bool `json:"listed"`
	Use
	Tokens *int `json:"tokens"`
}

// Span is an amount of history.
type Span struct {
	Sessions int        `json:"sessions"`
	From     *time.Time `json:"from"`
	To       *time.Time `json:"to"`
}

// GuardLog stands for the log of mcpvet run among the clients. Each start of a server is a session of it.
const GuardLog = "guard"

// ClientHistory is what was seen of one client.
type ClientHistory struct {
	Client string `json:"client"`
	Span
	// Unknown says why the history is missing, or some of it. None of the client's servers is then unused on its word.
	Unknown Optional `json:"unknown"`
	// Unconfirmed is set for a reader that has not been tried on the real client.
	Unconfirmed bool `json:"unconfirmed"`
}

// Loads reports whether any client loads the server.
func (s ServerUse) Loads() bool {
	return slices.ContainsFunc(s.Entries, func(e EntryUse) bool { return e.Loads })
}

// Doubt says why the server may have calls that were not counted. An entry that no client loads counts only where there is no other.
func (s ServerUse) Doubt() Optional {
	loads := s.Loads()
	for _, e := range s.Entries {
		if e.Unknown != "" && e.Loads == loads {
			return e.Unknown
		}
	}
	return ""
}
