package client

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
)

// Entry is one server as one file spells it. It holds secrets: show it only through a masker.
type Entry struct {
	Source *Source
	// Name is as the client shows it, and Key as the file has it.
	Name, Key string
	Scope     Scope
	// Project is the folder that a project or local entry belongs to.
	Project string
	Route   document.Route
	Pos     document.Pos
	Node    *document.Node
	// Root is the whole file.
	Root *document.Node

	Transport Transport
	// Explicit is set where the entry or its client fixes the transport. Otherwise HTTP falls back to SSE.
	Explicit     bool
	Command      string
	Args         []string
	URL          string
	Cwd, EnvFile string
	// Values lists every string of the entry with the part that it plays.
	Values []Value
	// Provided holds the variables that the client supplies beside the user's environment.
	Provided map[string]string
	// FromCheckout holds those that a checkout would supply to one of the user's entries. They count only once it is trusted.
	FromCheckout map[string]string
	// ApprovedVariables lists those that the user lets the client fill in, where it asks.
	ApprovedVariables []string
	// Partial is set where an entry without a command or URL is valid: an extension, or a change to another entry.
	Partial bool
	// SwitchOnly is set where a partial entry is valid even with nothing to change.
	SwitchOnly bool

	// Off is why the entry is switched off, and Waiting what the client will ask for before it loads it.
	Off, Waiting string
	// Step is what the user can do about either.
	Step string
	// LoadsUnasked is set where a waiting entry loads all the same when there is nobody to ask.
	LoadsUnasked bool
	// WaitsOnlyHere is set where it is the user's own, and the question is only about the folder that we happen to run in.
	WaitsOnlyHere bool
	// AlwaysLoaded is set where the client sends the entry's tools up front, though it defers those of others.
	AlwaysLoaded bool
	// Ignored is set where the client never reads the part of the file that holds the entry.
	Ignored  bool
	Filter   Filter
	Problems []Problem

	routes map[*document.Node]document.Route
	gap    gap
}

// Role is the part that a string plays in an entry.
type Role uint8

// The roles. A Helper is a shell command that the client runs, for example to make headers.
const (
	Other Role = iota
	Command
	Argument
	Env
	Header
	URL
	Folder
	Helper
)

// Value is one string of an entry.
type Value struct {
	Role Role
	// Name is the variable, header or key that holds it.
	Name string
	// Where the client forwards the variable From, Text is what goes before its value.
	Text, From string
	Node       *document.Node
	// Unread is set where the client passes over the value, so that the server never gets it.
	Unread bool
}

// Scheme is the word that opens a header's credential, with its space, or "".
func (v Value) Scheme() string {
	scheme, _, spaced := strings.Cut(v.Text, " ")
	if v.Role == Header && spaced && slices.Contains([]string{"Bearer", "Basic", "Token"}, scheme) {
		return scheme + " "
	}
	return ""
}

// With lists the values that play one role.
func (e *Entry) With(role Role) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for _, value := range e.Values {
			if value.Role == role && !yield(value) {
				return
			}
		}
	}
}

// Word finds the value that holds argument i, or the command for -1.
func (e *Entry) Word(i int) Value {
	for _, value := range e.Values {
		if value.Role == Command && i < 0 || value.Role == Argument && i == 0 {
			return value
		}
		if value.Role == Argument {
			i--
		}
	}
	return Value{Node: e.Node}
}

// Withheld reports whether the entry counts for nothing until the user has trusted or approved it.
func (e *Entry) Withheld() bool { return e.Waiting != "" && !e.LoadsUnasked && !e.WaitsOnlyHere }

// PassedArgs is Args without those that the client passes over.
func (e *Entry) PassedArgs() []string {
	if !slices.ContainsFunc(e.Values, func(v Value) bool { return v.Unread }) {
		return e.Args
	}
	written := slices.Collect(e.With(Argument))
	var args []string
	for i, arg := range e.Args {
		if i >= len(written) || !written[i].Unread {
			args = append(args, arg)
		}
	}
	return args
}

// Dialect is the dialect of the entry's file.
func (e *Entry) Dialect() *Dialect { return e.Source.Speaks() }

// InOtherProject reports whether the entry is the user's setting for a project other than the site's.
func (e *Entry) InOtherProject(site *Site) bool {
	return e.Scope == Local && !e.Source.InProject() && !site.IsThisProject(e.Project)
}

// RouteTo finds the way from the root of the file to one of the entry's nodes.
func (e *Entry) RouteTo(target *document.Node) document.Route {
	if e.routes == nil {
		e.routes = map[*document.Node]document.Route{}
		e.noteRoutes(e.Route, e.Node)
	}
	return e.routes[target]
}

func (e *Entry) noteRoutes(route document.Route, node *document.Node) {
	if _, seen := e.routes[node]; seen {
		return
	}
	e.routes[node] = route
	for _, field := range node.Members() {
		e.noteRoutes(route.To(field.Key), field.Value)
	}
	for i, item := range node.Elements() {
		e.noteRoutes(route.To(strconv.Itoa(i)), item)
	}
}
