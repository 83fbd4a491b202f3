package client

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/tty"
)

// Contents is what one file holds.
type Contents struct {
	Entries []*Entry
	// Problems concern the file or a whole section of it.
	Problems []Problem
	// HasKey is set where the file has a key that its client reads servers from.
	HasKey bool
}

// foreignKeys are where the various clients keep servers. Under the wrong one they are silently ignored.
var foreignKeys = []document.Route{
	{"mcpServers"}, {"servers"}, {"mcp_servers"}, {"context_servers"}, {"mcp", "servers"}, {"mcp", "mcpServers"},
	{"mcp"}, {"mcpservers"}, {"mcpServer"}, {"mcp-servers"}, {"MCPServers"},
}

// Read finds every entry in a document, including those that stand where the client will not look.
func Read(source *Source, doc *document.Document) Contents { return ReadOnly(source, doc, "") }

// ReadOnly is Read for the entries under one key, or for "" all. Edits that go entry by entry need no others.
func ReadOnly(source *Source, doc *document.Document, key string) Contents {
	r := reader{source: source, root: doc.Root, only: key}
	for _, route := range source.Routes() {
		r.follow(route)
	}
	if source.Single == "" {
		r.strays()
	}
	r.duplicates(doc.Duplicates)
	if slip := doc.Forgiven; slip != nil {
		r.Problems = append(r.Problems, Problem{
			Fault: Unread, Evidence: Confirmed, Subject: "syntax", Pos: slip.Pos, Remedy: "correct that line; until then mcpvet cannot edit the file",
			Message: slip.Cause + "; " + source.Client.Name + " reads on, and drops what it cannot parse",
		})
	}
	return r.Contents
}

type reader struct {
	Contents
	source *Source
	root   *document.Node
	only   string
	// sections lists the routes that have been read.
	sections []document.Route
}

func (r *reader) follow(route document.Route) {
	star := slices.Index(route, "*")
	if star < 0 {
		r.section(route, r.root.Get(route...), "")
		return
	}
	for _, project := range r.root.Get(route[:star]...).Members() {
		r.section(route[:star].To(project.Key).To(route[star+1:]...), project.Value.Get(route[star+1:]...), project.Key)
	}
}

func (r *reader) section(route document.Route, node *document.Node, project string) {
	if node == nil || node.Is(document.Null) {
		return
	}
	r.HasKey = true
	r.sections = append(r.sections, route)
	source, first := r.source, len(r.Entries)
	switch {
	case source.Reshape != nil:
		r.add(source.Single, route, node.Pos, source.Reshape(node))
	case source.Single != "":
		r.add(source.Single, route, node.Pos, node)
	case node.Is(document.String) && source.DefaultScope() == Plugin, node.Is(document.List) && len(node.Items) == 0:
		// A plugin's manifest may name another file here.
	case node.Is(document.Map) || node.Is(document.List):
		r.members(route, node)
	default:
		r.wrongShape(route, node)
	}
	added := r.Entries[first:]
	for _, entry := range added {
		if project != "" {
			entry.Scope, entry.Project = Local, project
		}
	}
	if source.Instead != "" && len(added) > 0 {
		problem := ignore(added, Confirmed, dotted(route), "never reads servers from this file", "move them to "+source.Instead)
		r.Problems = append(r.Problems, problem)
	}
}

func (r *reader) members(route document.Route, node *document.Node) {
	first := len(r.Entries)
	eitherShape := r.source.Optional || r.source.DefaultScope() == Plugin
	for _, field := range node.Members() {
		inner := route.To(field.Key)
		switch {
		case isComment(field) && !r.source.Speaks().Fatal, r.isOwn(inner) && !isEntry(field.Value):
		case isSection(field):
			r.misplaced(inner, field.Value)
		default:
			r.add(field.Key, inner, field.Pos, field.Value)
		}
	}
	for i, item := range node.Elements() {
		inner := route.To(strconv.Itoa(i))
		switch fields := item.Members(); {
		case len(fields) == 1 && isEntry(fields[0].Value):
			r.add(fields[0].Key, inner.To(fields[0].Key), fields[0].Pos, fields[0].Value)
		case item.Is(document.String) && eitherShape:
			// The name of a server that is defined elsewhere.
		default:
			name := cmp.Or(item.Get("name").Scalar(), item.Get("uses").Scalar(), fmt.Sprintf("(item %d)", i+1))
			r.add(name, inner, item.Pos, item)
		}
	}
	if len(r.Entries) > first && node.Is(document.List) != r.source.Speaks().Listed && !eitherShape && r.isOwn(route) {
		r.wrongShape(route, node)
	}
}

func (r *reader) add(name string, route document.Route, pos document.Pos, node *document.Node) {
	if r.only != "" && name != r.only {
		return
	}
	if entry := ReadEntry(r.source, name, route, pos, node); entry != nil {
		entry.Root = r.root
		r.Entries = append(r.Entries, entry)
	}
}

func (r *reader) wrongShape(route document.Route, node *document.Node) {
	want := "a map from each server's name to its settings"
	if r.source.Speaks().Listed {
		want = "a list of entries, each with a name"
	}
	evidence := max(r.source.Speaks().Shape, Reported)
	r.Problems = append(r.Problems, Problem{
		Fault: Invalid, Evidence: evidence, Subject: dotted(route), Pos: node.Pos,
		Message: fmt.Sprintf("%q has the wrong shape, so %s", dotted(route), r.source.Client.Verb(evidence, "loads nothing from it")),
		Remedy:  "make it " + want,
	})
}

// strays finds servers under another client's key, or under none.
func (r *reader) strays() {
	for _, route := range foreignKeys {
		if node := r.root.Get(route...); holdsEntries(node) && !r.wasRead(route) {
			r.misplaced(route, node)
		}
	}
	if r.source.Settings || r.source.Keep != nil {
		return
	}
	first := len(r.Entries)
	for _, field := range r.root.Members() {
		if isEntry(field.Value) && !r.wasRead(document.Route{field.Key}) {
			r.add(field.Key, document.Route{field.Key}, field.Pos, field.Value)
		}
	}
	if loose := r.Entries[first:]; len(loose) > 0 && (!r.source.Bare || r.HasKey) {
		r.ignoreKey(loose, nil, "ignores servers that stand outside "+strconv.Quote(dotted(r.source.Routes()[0])))
	}
}

func (r *reader) misplaced(route document.Route, node *document.Node) {
	r.sections = append(r.sections, route)
	first := len(r.Entries)
	r.members(route, node)
	if added := r.Entries[first:]; len(added) > 0 {
		r.ignoreKey(added, route, "ignores servers under "+strconv.Quote(dotted(route)))
	}
}

func (r *reader) ignoreKey(entries []*Entry, route document.Route, verb string) {
	problem := ignore(entries, max(r.source.Speaks().Shape, Reported), dotted(route), verb, "move them to "+r.source.Instead)
	if r.source.Instead == "" {
		problem.Remedy, problem.Edits = r.rehome(entries, route)
	}
	r.Problems = append(r.Problems, problem)
}

// IgnoreFiles marks entries as never read, for a cause outside their files, and words one problem for each file.
func IgnoreFiles(entries []*Entry, verb, remedy string) []Problem {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool { return e.Ignored })
	var problems []Problem
	for _, ofFile := range lists.GroupBy(entries, func(e *Entry) *Source { return e.Source }) {
		problems = append(problems, ignore(ofFile, Confirmed, "file", verb, remedy))
	}
	return problems
}

// ignore marks entries of one file as never read, and words the one problem that covers them all.
func ignore(entries []*Entry, evidence Evidence, subject, verb, remedy string) Problem {
	const named = 3
	var names []string
	for _, entry := range entries {
		entry.Ignored, entry.Problems = true, nil
		names = append(names, entry.Name)
	}
	return Problem{
		Fault: Unread, Evidence: evidence, Subject: subject, File: entries[0].Source.File, Pos: entries[0].Pos, Remedy: remedy,
		Message: entries[0].Source.Client.Verb(evidence, verb) + " (" + tty.Some(names, named, named) + ")",
	}
}

func (r *reader) duplicates(repeats []document.Duplicate) {
	for _, repeat := range repeats {
		if len(repeat.Route) == 0 || !r.wasRead(repeat.Route) {
			continue
		}
		r.Problems = append(r.Problems, Problem{
			Fault: Unread, Evidence: Confirmed, Subject: "repeated " + dotted(repeat.Route), Pos: repeat.First,
			Message: fmt.Sprintf("%q is repeated on line %d, and only the last one counts", repeat.Route[len(repeat.Route)-1], repeat.Pos.Line),
			Remedy:  "merge the two, or rename one",
		})
	}
}

func (r *reader) isOwn(route document.Route) bool {
	return slices.ContainsFunc(r.source.Routes(), func(own document.Route) bool {
		return slices.EqualFunc(own, route, func(a, b string) bool { return a == b || a == "*" })
	})
}

// wasRead reports whether route is, or lies in, a section that has been read.
func (r *reader) wasRead(route document.Route) bool {
	return slices.ContainsFunc(r.sections, func(section document.Route) bool { return lists.HasPrefix(route, section) })
}

// isEntry reports whether a value names something to start or to connect to, in any client's words.
func isEntry(node *document.Node) bool {
	return slices.ContainsFunc(node.Members(), func(field document.Field) bool {
		holdsText := field.Value.Is(document.String) || field.Value.Is(document.List) || field.Value.Get("path") != nil
		return holdsText && slices.Contains([]string{"command", "cmd", "url", "serverUrl", "httpUrl", "uri"}, field.Key)
	})
}

func holdsEntries(node *document.Node) bool {
	return slices.ContainsFunc(node.Elements(), isEntry) ||
		slices.ContainsFunc(node.Members(), func(field document.Field) bool { return isEntry(field.Value) })
}

// isSection spots a whole config pasted inside the map of servers.
func isSection(field document.Field) bool {
	return !isEntry(field.Value) && holdsEntries(field.Value) && field.Value.Get("transport") == nil
}

// isComment spots the keys that people use for comments in strict JSON.
func isComment(field document.Field) bool {
	return !field.Value.Is(document.Map) && isRemark(field.Key)
}

func isRemark(key string) bool { return key != "" && strings.ContainsRune("/_$#", rune(key[0])) }

func dotted(route document.Route) string { return strings.Join(route, ".") }

// Shape finds the first key under which a document holds servers. A bare map of entries has the empty route.
func Shape(root *document.Node) (route document.Route, found bool) {
	for _, route := range append(foreignKeys[:len(foreignKeys):len(foreignKeys)], document.Route{"extensions"}, document.Route{"amp.mcpServers"}, document.Route{"mcp.servers"}) {
		if holdsEntries(root.Get(route...)) {
			return route, true
		}
	}
	return document.Route{}, holdsEntries(root)
}
