package known

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// strictJSON is what a parser of plain JSON refuses.
var strictJSON = client.Rejects{
	Comments: client.Confirmed, TrailingComma: client.Confirmed, BOM: client.Confirmed, Effect: "loads no server from it",
}

func isRefused(e *client.Entry, key string) bool {
	return slices.ContainsFunc(e.Problems, func(p client.Problem) bool { return p.Stops() && p.Subject == key })
}

// withoutSubject withdraws what the shared checks say about a key that this client treats in its own way.
func withoutSubject(problems []client.Problem, key string) []client.Problem {
	return slices.DeleteFunc(problems, func(p client.Problem) bool { return p.Subject == key })
}

// deleteIfEmpty gives the edit that removes a key, where that loses nothing.
func deleteIfEmpty(e *client.Entry, key string) []document.Edit {
	if node := e.Node.Get(key); node.Text != "" || node.Len() > 0 {
		return nil
	}
	return []document.Edit{document.Delete(e.Route.To(key))}
}

// refuseNested refuses an entry whose command or URL stands only in "transport", where one other client keeps it.
func refuseNested(e *client.Entry) {
	nested := e.Node.Get("transport")
	if cmp.Or(nested.Get("command"), nested.Get("url")) != nil && cmp.Or(e.Node.Get("command"), e.Node.Get("url")) == nil && !e.Refused() {
		e.Refuse("transport", `the settings are nested in "transport"`, "move them up into the entry")
	}
}

// refuseRemarks finds a text that stands among a file's servers as a comment, where the parser takes it for an entry.
func refuseRemarks(entries []*client.Entry) []client.Problem {
	isEntry := map[*document.Node]bool{}
	for _, e := range entries {
		isEntry[e.Node] = true
	}
	var problems []client.Problem
	for i, e := range entries {
		if e.Ignored || i > 0 && entries[i-1].Source == e.Source && !entries[i-1].Ignored {
			continue
		}
		for _, field := range e.Root.Get(e.Source.Routes()[0]...).Members() {
			if field.Value.Is(document.String) && !isEntry[field.Value] {
				problems = append(problems, client.Problem{
					Evidence: client.Confirmed, Subject: "remark", File: e.Source.File, Pos: field.Pos, Remedy: "remove it",
					Message: "a remark stands among the servers, so " + e.Source.Client.Name + " loads no server from this file",
				})
				break
			}
		}
	}
	return problems
}

// refuseName refuses an entry for its name, which no parser stops at.
func refuseName(e *client.Entry, cause, remedy string) {
	e.Report("", client.Problem{Message: cause + ", so " + e.Source.Client.Name + " will not load it", Remedy: remedy})
}

func refuseReserved(e *client.Entry, names ...string) {
	if slices.Contains(names, e.Name) {
		refuseName(e, "its name is reserved", "rename the entry")
	}
}

// refuseWebSocket is for a client that tries any URL over HTTP.
func refuseWebSocket(e *client.Entry) {
	if e.Transport != client.Stdio && (strings.HasPrefix(e.URL, "ws://") || strings.HasPrefix(e.URL, "wss://")) {
		e.Report("url", client.Problem{
			Message: e.Source.Client.Name + " has no WebSocket transport", Remedy: "use the server's Streamable HTTP address",
		})
	}
}

// refuseKeys refuses the keys of the other transport.
func refuseKeys(e *client.Entry, beside string, keys ...string) {
	for _, key := range keys {
		if e.Node.Get(key) == nil || isRefused(e, key) {
			continue
		}
		e.Refuse(key, strconv.Quote(key)+" stands beside "+beside, "remove "+strconv.Quote(key), deleteIfEmpty(e, key)...)
	}
}

// startsAnyway turns the shared checks' refusal of a key into a warning, and keeps its remedy.
func startsAnyway(e *client.Entry, key, message string) {
	for i := range e.Problems {
		if p := &e.Problems[i]; p.Subject == key && p.Stops() {
			p.Fault, p.Loss, p.Message = client.Unread, client.LosesEntry, message
		}
	}
}
