package client

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
)

// Fault is the kind of a problem. Each is reported by one rule.
type Fault uint8

// The faults.
const (
	// Invalid means that the client skips the entry or dies on it.
	Invalid Fault = iota
	// Unread means that the client passes over a key or a file.
	Unread
	// DeadSwitch is an off switch that does nothing.
	DeadSwitch
	// Unexpanded is a reference that the client cannot fill.
	Unexpanded
	// Approved means that every tool runs unasked.
	Approved
)

// Loss is how much a client gives up over an entry that it refuses.
type Loss uint8

// The losses.
const (
	LosesEntry Loss = iota
	LosesFile
	LosesConfig
)

// Problem is something that a client will do with a file, and that its owner would not expect.
type Problem struct {
	Fault    Fault
	Evidence Evidence
	// Minor marks a problem that often does no harm.
	Minor bool
	Loss  Loss
	// Subject tells apart the problems of one entry. It is a key's name, never a value.
	Subject string
	// File is set where the cause lies in another file than the entry.
	File            string
	Pos             document.Pos
	Message, Remedy string
	// Edits carry out the remedy, where there is only one way to.
	Edits []document.Edit
	// EditsIn is set where they apply to another file than the entry's.
	EditsIn string
}

// Report adds a problem about one of the entry's keys. Unless it says otherwise, it is as sure as the dialect's shape.
func (e *Entry) Report(key string, problem Problem) {
	problem.Subject = key
	if problem.Pos == (document.Pos{}) {
		problem.Pos = e.Pos
		if field, ok := e.Node.Field(key); ok {
			problem.Pos = field.Pos
		}
	}
	if problem.Evidence == Unknown {
		problem.Evidence = max(e.Dialect().Shape, Reported)
	}
	e.Problems = append(e.Problems, problem)
}

// Ignore adds the problem that the client passes over one of the entry's keys, and keeps its values from the server.
func (e *Entry) Ignore(key string, problem Problem) {
	problem.Fault = Unread
	e.Report(key, problem)
	e.Withhold(key)
}

// Withhold keeps all that stands under a key from the server. The rules still see it.
func (e *Entry) Withhold(key string) {
	for i := range e.Values {
		value := &e.Values[i]
		if route := e.RouteTo(value.Node); len(route) <= len(e.Route) || route[len(e.Route)] != key {
			continue
		}
		value.Unread = true
		if value.Role == Folder && value.Name == "envFile" {
			e.EnvFile = ""
		} else if value.Role == Folder && value.Text == e.Cwd {
			e.Cwd = ""
		}
	}
}

// Refuse records that the client will not load the entry, for a cause such as "has no type".
func (e *Entry) Refuse(key, cause, remedy string, edits ...document.Edit) {
	e.refuse(max(e.Dialect().Shape, Reported), key, cause, remedy, edits...)
}

func (e *Entry) refuse(evidence Evidence, key, cause, remedy string, edits ...document.Edit) {
	loss := LosesEntry
	if d := e.Dialect(); d.Loses != nil {
		loss = d.Loses(e, key)
	} else if d.Fatal {
		loss = LosesConfig
	}
	effect := [...]string{"will not load it", "loads no server from this file", "refuses its whole config"}[loss]
	message := cause + ", so " + e.Source.Client.Verb(evidence, effect)
	e.Report(key, Problem{Fault: Invalid, Evidence: evidence, Loss: loss, Message: message, Remedy: remedy, Edits: edits})
}

// Stops reports whether the problem is known to keep the server from working.
func (p Problem) Stops() bool { return p.Fault == Invalid && p.Evidence == Confirmed && !p.Minor }

// Refused reports whether the client is known not to load the entry as it stands.
func (e *Entry) Refused() bool { return slices.ContainsFunc(e.Problems, Problem.Stops) }

// Causes reports whether the entry is known to cost its client that much.
func (e *Entry) Causes(loss Loss) bool {
	return slices.ContainsFunc(e.Problems, func(p Problem) bool { return p.Stops() && p.Loss == loss })
}

// Pair spells a key and a value in the syntax of the entry's file, for a remedy.
func (e *Entry) Pair(key string, value any) string {
	text := ""
	switch value := value.(type) {
	case bool:
		text = strconv.FormatBool(value)
	case *document.Node:
		text = value.Text
	case string:
		text = strconv.Quote(value)
	case []string:
		var quoted []string
		for _, item := range value {
			quoted = append(quoted, strconv.Quote(item))
		}
		text = "[" + strings.Join(quoted, ", ") + "]"
	case int:
		text = strconv.Itoa(value)
	}
	switch document.SyntaxOf(e.Source.File) {
	case document.TOML:
		return key + " = " + text
	case document.YAML:
		return key + ": " + text
	}
	return strconv.Quote(key) + ": " + text
}
