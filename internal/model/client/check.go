package client

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
)

// check finds why the entry's client would refuse it.
func (e *Entry) check() {
	switch {
	case !e.Node.Is(document.Map):
		e.refuse(Confirmed, "", "the entry is not a map of settings", "give it a command or a URL, or remove it")
		return
	case e.Transport == "" && !e.Partial:
		e.Incomplete()
		return
	case e.Transport == Stdio:
		e.checkCommand()
	case e.Transport != "":
		e.checkURL()
	}
	e.checkType()
	e.checkNamed(e.EnvKey(), envKeys...)
	e.checkNamed(e.Dialect().headersKey(), headerKeys...)
}

// EnvKey is the key from which the client takes this entry's variables.
func (e *Entry) EnvKey() string {
	d := e.Dialect()
	if d.EnvAlias != "" && e.Transport == Stdio && e.Node.Get(d.EnvAlias) != nil && e.Node.Get(d.envKey()) == nil {
		return d.EnvAlias
	}
	return d.envKey()
}

// Incomplete records that the entry names nothing to start or to connect to.
func (e *Entry) Incomplete() {
	d := e.Dialect()
	remedy := fmt.Sprintf("add %q or %q, or remove the entry", d.commandKey(), d.urlKeys()[0])
	e.refuse(Confirmed, "", "the entry has neither a command nor a URL", remedy)
}

func (e *Entry) checkCommand() {
	d := e.Dialect()
	key := e.Word(-1).Name
	command, args := e.Node.Get(key), e.Node.Get("args")
	switch {
	case command == nil:
		// It is nested, which checkType judges.
	case key != d.commandKey():
		e.wrongKey(key, d.commandKey())
	case d.CommandList && (!command.Is(document.List) || args != nil):
		edits := e.Respell(e.Command, e.Args)
		if args != nil {
			edits = append(edits, document.Delete(e.Route.To("args")))
		}
		e.Refuse(key, "the program and its arguments are not one list", "write "+e.Pair(key, []string{"program", "argument"}), edits...)
	case !d.CommandList && command.Is(document.List):
		e.Refuse(key, "the command is a list", `put the program in "command" and the rest in "args"`, e.Respell(e.Command, e.Args)...)
	case args.Is(document.String):
		var edits []document.Edit
		if !strings.ContainsAny(args.Text, `"'\`) {
			edits = e.Respell(e.Command, e.Args)
		}
		e.Refuse("args", `"args" is a string where a list belongs`, "write "+e.Pair("args", []string{"first", "second"}), edits...)
	case args != nil && !args.Is(document.List) && (d.Observed || !args.Is(document.Null)):
		e.Refuse("args", `"args" is not a list`, "write "+e.Pair("args", []string{"first", "second"}))
	case d.Observed:
		e.checkStrings("args", args.Elements(), "an argument")
	}
}

// Respell gives the edits that make the entry run another command line.
func (e *Entry) Respell(command string, args []string) []document.Edit {
	d := e.Dialect()
	if d.CommandList {
		return []document.Edit{document.Set(e.Route.To(d.commandKey()), document.NewStrings(append([]string{command}, args...)))}
	}
	return []document.Edit{
		document.Set(e.Route.To(d.commandKey()), document.NewString(command)),
		document.Set(e.Route.To("args"), document.NewStrings(args)),
	}
}

func (e *Entry) checkURL() {
	d := e.Dialect()
	var url Value
	for url = range e.With(URL) {
		break
	}
	switch {
	case d.StdioOnly:
		e.Report(url.Name, Problem{
			Message: e.Source.Client.Verb(d.Shape, "takes no URL in this file") + ", and may erase all of its servers on finding one",
			Remedy:  `add it as a connector in the app, or run it through "mcp-remote"`,
		})
	case e.Node.Get(url.Name) != nil && !slices.Contains(d.urlKeys(), url.Name):
		e.wrongKey(url.Name, d.urlKeys()[0])
	case !strings.Contains(e.URL, "://") && !strings.ContainsAny(e.URL, "${<%"):
		e.checkSchemeless(url.Name)
	}
}

func (e *Entry) wrongKey(found, wanted string) {
	var edits []document.Edit
	if e.Node.Get(wanted) == nil {
		edits = append(edits, document.Rename(e.Route.To(found), wanted))
	}
	e.Refuse(found, fmt.Sprintf("%q is not this client's key", found), fmt.Sprintf("rename it to %q", wanted), edits...)
}

func (e *Entry) checkType() {
	d := e.Dialect()
	if e.Transport == "" || d.StdioOnly {
		return
	}
	key, right := d.typeKey(), d.Write.Word(e.Transport)
	word := e.Node.Get(key).Scalar()
	remedy, edit := "write "+e.Pair(key, right), document.Set(e.Route.To(key), document.NewString(right))
	if right == "" {
		remedy, edit = "remove "+strconv.Quote(key), document.Delete(e.Route.To(key))
	}
	named := transports[word]
	switch {
	case d.Observed && e.Node.Get("transport").Is(document.Map):
		e.Refuse("transport", `the settings are nested in "transport"`, "move them up into the entry")
	case word == "" && (d.NeedsType == AllEntries || d.NeedsType == RemoteEntries && e.Transport != Stdio):
		e.Refuse(key, "the entry has no "+key, remedy, edit)
	case word == "" || d.Accepts == nil:
	case e.Transport == SSE && d.NoSSE:
		e.Refuse(key, "its "+key+" is SSE, a transport that this client lacks", `use the server's Streamable HTTP address, or run it through "mcp-remote"`)
	case !slices.Contains(d.Accepts, word):
		e.Refuse(key, "its "+key+" is not one of "+strings.Join(d.Accepts, ", "), remedy, edit)
	case named == Stdio && e.Transport != Stdio:
		e.Refuse(key, "its "+key+" needs a command, and the entry has a URL", remedy, edit)
	case named != Stdio && e.Transport == Stdio:
		e.Refuse(key, "its "+key+" needs a URL, and the entry has a command", remedy, edit)
	}
}

// checkNamed checks the map of variables or headers, and spots one under another client's key.
func (e *Entry) checkNamed(own string, spellings ...string) {
	d := e.Dialect()
	for _, key := range spellings {
		node := e.Node.Get(key)
		switch {
		case node == nil:
		case key != own && len(node.Members()) > 0 && d.Shape == Confirmed:
			problem := Problem{Fault: Unread, Message: fmt.Sprintf("%s ignores %q", e.Source.Client.Name, key), Remedy: fmt.Sprintf("rename it to %q", own)}
			if e.Node.Get(own) == nil {
				problem.Edits = []document.Edit{document.Rename(e.Route.To(key), own)}
			}
			e.Report(key, problem)
		case key != own:
		case !node.Is(document.Map) && (d.Observed || node.Scalar() != "" || len(node.Items) > 0):
			e.Refuse(key, strconv.Quote(key)+" is not a map of names to values", "write each as "+e.Pair("NAME", "value"))
		case d.Observed:
			var values []*document.Node
			for _, field := range node.Members() {
				values = append(values, field.Value)
			}
			e.checkStrings(key, values, "a value in "+strconv.Quote(key))
		}
	}
}

func (e *Entry) checkStrings(key string, nodes []*document.Node, what string) {
	wrong := slices.DeleteFunc(slices.Clone(nodes), func(node *document.Node) bool { return node.Is(document.String) })
	if len(wrong) == 0 {
		return
	}
	var edits []document.Edit
	if !slices.ContainsFunc(wrong, func(node *document.Node) bool { return node.Text == "" }) {
		for _, node := range wrong {
			edits = append(edits, document.Set(e.RouteTo(node), document.NewString(node.Text)))
		}
	}
	e.Refuse(key, what+" is not a string", "put it in quotes", edits...)
	e.Problems[len(e.Problems)-1].Pos = wrong[0].Pos
}
