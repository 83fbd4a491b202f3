package client

import (
	"cmp"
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
	e.checkSpelling()
	if d := e.Dialect(); !d.Observed {
		e.checkNamed(e.EnvKey())
		e.checkNamed(d.headersKey())
	}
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
	cause := "the entry has neither a command nor a URL"
	remedy := fmt.Sprintf("add %q or %q, or remove the entry", d.commandKey(), d.urlKeys()[0])
	for _, key := range append([]string{d.commandKey()}, d.urlKeys()...) {
		if e.Node.Get(key) != nil {
			cause, remedy = strconv.Quote(key)+" is empty, or holds no text", "fill it in, or remove the entry"
		}
	}
	e.refuse(Confirmed, "", cause, remedy)
}

func (e *Entry) checkCommand() {
	d := e.Dialect()
	key := e.Word(-1).Name
	command, args := e.Node.Get(key), e.Node.Get("args")
	switch {
	case command == nil:
		// It is nested, which the client's own check judges.
	case key != d.commandKey():
		e.wrongKey(key, d.commandKey())
	case d.CommandList && (!command.Is(document.List) || args != nil):
		edits := e.Respell(e.Command, e.Args)
		if args != nil {
			edits = append(edits, document.Delete(e.Route.To("args")))
		}
		remedy := "write " + e.Pair(key, []string{"program", "argument"})
		if command.Is(document.List) && d.Observed {
			e.Ignore("args", Problem{Message: e.Source.Client.Name + ` ignores "args"`, Remedy: remedy, Edits: edits})
			return
		}
		e.Refuse(key, "the program and its arguments are not one list", remedy, edits...)
	case !d.CommandList && command.Is(document.List):
		e.Refuse(key, "the command is a list", `put the program in "command" and the rest in "args"`, e.Respell(e.Command, e.Args)...)
	case args.Is(document.String):
		var edits []document.Edit
		if !strings.ContainsAny(args.Text, `"'\`) {
			edits = e.Respell(e.Command, e.Args)
		}
		e.Refuse("args", `"args" is a string where a list belongs`, "write "+e.Pair("args", []string{"first", "second"}), edits...)
	case args != nil && !args.Is(document.List) && !args.Is(document.Null):
		e.Refuse("args", `"args" is not a list`, "write "+e.Pair("args", []string{"first", "second"}))
	}
}

// Respell gives the edits that make the entry run another command line.
func (e *Entry) Respell(command string, args []string) []document.Edit {
	d, words := e.Dialect(), append([]string{command}, args...)
	words = slices.Insert(words, min(e.gap.at, len(words)), e.gap.words...)
	if d.CommandList {
		return []document.Edit{document.Set(e.Route.To(d.commandKey()), document.NewStrings(words))}
	}
	return []document.Edit{
		document.Set(e.Route.To(d.commandKey()), document.NewString(words[0])),
		document.Set(e.Route.To("args"), document.NewStrings(words[1:])),
	}
}

func (e *Entry) urlValue() Value {
	for url := range e.With(URL) {
		return url
	}
	return Value{}
}

func (e *Entry) checkURL() {
	d, url := e.Dialect(), e.urlValue()
	switch {
	case d.StdioOnly:
		e.Report(url.Name, Problem{
			Message: e.Source.Client.Verb(d.Shape, "takes no URL in this file") + ", and may erase all of its servers on finding one",
			Remedy:  "add it as a connector in the app, or " + e.BridgeRemedy(),
		})
	case e.Node.Get(url.Name) != nil && !slices.Contains(d.urlKeys(), url.Name):
		e.wrongKey(url.Name, cmp.Or(meant(url.Name, d.urlKeys()), d.urlKeys()[0]))
	case !strings.Contains(e.URL, "://") && !strings.ContainsAny(e.URL, "${<%"):
		e.checkSchemeless(url.Name)
	}
}

func (e *Entry) wrongKey(found, wanted string) {
	var edits []document.Edit
	if e.Node.Get(wanted) == nil {
		edits = append(edits, document.Rename(e.Route.To(found), wanted))
	}
	remedy := fmt.Sprintf("rename it to %q", wanted)
	if slices.Contains(launchKeys, found) {
		e.Refuse(found, fmt.Sprintf("%q is not this client's key", found), remedy, edits...)
		return
	}
	// To the client the entry is incomplete, and such a finding has no subject.
	e.refuse(Confirmed, "", fmt.Sprintf("the key %q is misspelled", found), remedy, edits...)
	field, _ := e.Node.Field(found)
	e.Problems[len(e.Problems)-1].Pos = field.Pos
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
	named := transportCalled(word)
	isNeeded := d.NeedsType == AllEntries || d.NeedsType == RemoteEntries && e.Transport != Stdio
	switch {
	case isNeeded && e.misspelling(key) != "":
		found := e.misspelling(key)
		e.Refuse(key, fmt.Sprintf("the key %q is misspelled", found), fmt.Sprintf("rename it to %q", key), document.Rename(e.Route.To(found), key))
	case isNeeded && word == "":
		e.Refuse(key, "the entry has no "+key, remedy, edit)
	case d.Accepts == nil, word == "" && (!d.Observed || e.Node.Get(key) == nil):
	case e.Transport == SSE && d.NoSSE:
		e.Refuse(key, "its "+key+" is SSE, a transport that this client lacks", e.NoSSERemedy())
	case !slices.Contains(d.Accepts, word):
		e.Refuse(key, "its "+key+" is not one of "+strings.Join(d.Accepts, ", "), remedy, edit)
	case named == Stdio && e.Transport != Stdio:
		e.Refuse(key, "its "+key+" needs a command, and the entry has a URL", remedy, edit)
	case named != Stdio && e.Transport == Stdio:
		e.Refuse(key, "its "+key+" needs a URL, and the entry has a command", remedy, edit)
	}
}

// checkSpelling spots arguments, variables and headers under a misspelled key or another client's.
func (e *Entry) checkSpelling() {
	d := e.Dialect()
	for _, field := range e.Node.Members() {
		key, own := launchKey(field.Key), ""
		switch role := RoleUnder(key); {
		case role == Env:
			own = e.EnvKey()
		case role == Header:
			own = d.headersKey()
		case key == "args":
			own = key
		}
		holdsSomething := field.Value.Text != "" || field.Value.Len() > 0
		if own != "" && field.Key != own && holdsSomething && (d.Shape == Confirmed || field.Key != key) {
			e.ignoreFor(field.Key, own)
		}
	}
}

// checkNamed checks the map of variables or headers.
func (e *Entry) checkNamed(key string) {
	if node := e.Node.Get(key); node.Scalar() != "" || len(node.Elements()) > 0 {
		e.Refuse(key, strconv.Quote(key)+" is not a map of names to values", "write each as "+e.Pair("NAME", "value"))
	}
}
