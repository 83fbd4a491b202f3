package client

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/secret"
)

// ReadEntry understands every client's spelling, whichever file the entry is in: a wrong key must not hide a
// server or a secret. What this file's client makes of it is a separate step. It gives nil for what is no server.
func ReadEntry(source *Source, key string, route document.Route, pos document.Pos, node *document.Node) *Entry {
	e := &Entry{
		Source: source, Name: source.Prefix + key, Key: key, Scope: source.DefaultScope(), Project: source.Project,
		Route: route, Pos: pos, Node: node, Off: source.Off, Provided: source.Provided,
	}
	d := e.Dialect()
	if slices.Contains(d.BuiltIn, node.Get("type").Scalar()) {
		return nil
	}
	e.readFields(node)
	if !node.Is(document.Map) {
		e.readOther("", node)
	}
	e.readTransport()
	e.readSwitches()
	e.readTools()
	if d.Extend != nil {
		d.Extend(e)
	}
	e.check()
	if d.Check != nil {
		d.Check(e)
	}
	return e
}

func (e *Entry) readFields(node *document.Node) {
	fields := slices.Clone(node.Members())
	slices.SortStableFunc(fields, func(a, b document.Field) int { return e.turn(a.Key) - e.turn(b.Key) })
	for _, field := range fields {
		if e.readForwarded(field) {
			continue
		}
		key := field.Key
		// A misspelled command or URL counts only where there is no real one.
		if meant := launchKey(key); meant == "args" || RoleUnder(meant) != Other || e.Command+e.URL == "" {
			key = cmp.Or(meant, key)
		}
		if role := RoleUnder(key); role != Other {
			e.readNamed(role, field.Key, field.Value)
			continue
		}
		switch value := field.Value; key {
		case "command", "cmd":
			e.readCommand(field.Key, value)
		case "args":
			e.readArguments(value)
		case "url", "serverUrl", "httpUrl", "uri":
			e.readText(URL, field.Key, e.coerced(value), &e.URL)
		case "cwd", "working_directory":
			e.readText(Folder, field.Key, value, &e.Cwd)
		case "envFile":
			e.readText(Folder, field.Key, value, &e.EnvFile)
		case "headersHelper", "http_headers_helper":
			e.readText(Helper, field.Key, value, new(string))
		case "transport", "requestOptions":
			e.readFields(value)
		default:
			e.readOther(field.Key, value)
		}
	}
}

// turn orders the keys for reading. The command goes first, as a list in it holds the first arguments. The client's own
// URL goes before another's, and a misspelled key last, so that it cannot cover up what really runs.
func (e *Entry) turn(key string) int {
	isOwnURL := slices.Contains(e.Dialect().urlKeys(), key)
	switch {
	case key == "command", isOwnURL && key == "httpUrl":
		return 0
	case key == "cmd", isOwnURL:
		return 1
	case launchKey(key) == "" || slices.Contains(launchKeys, key):
		return 2
	}
	return 3
}

func (e *Entry) readForwarded(field document.Field) bool {
	first := len(e.Values)
	switch forward := e.Dialect().Forward; field.Key {
	case "":
		return false
	case forward.Env:
		for _, item := range field.Value.Elements() {
			name := cmp.Or(item.Scalar(), item.Get("name").Scalar())
			e.Values = append(e.Values, Value{Role: Env, Name: name, From: name, Node: item})
		}
	case forward.Headers:
		for _, header := range field.Value.Members() {
			e.Values = append(e.Values, Value{Role: Header, Name: header.Key, From: header.Value.Scalar(), Node: header.Value})
		}
	case forward.Bearer:
		e.Values = append(e.Values, Value{Role: Header, Name: "Authorization", Text: "Bearer ", From: field.Value.Scalar(), Node: field.Value})
	default:
		return false
	}
	// People paste the value where its variable's name belongs. It is then a literal, and never shown as a name.
	for i := first; i < len(e.Values); i++ {
		if value := &e.Values[i]; !secret.VariableName(value.From) {
			name, text, paired := strings.Cut(value.From, "=")
			if value.Role == Header || !paired || !isName(name) {
				name, text = field.Key, value.From
			}
			if value.Role == Env {
				value.Name = name
			}
			value.Text, value.From, value.Unread = value.Text+text, "", true
		}
	}
	return true
}

func (e *Entry) readCommand(key string, node *document.Node) {
	switch {
	case e.Command != "":
		e.readOther(key, node)
	case node.Is(document.List) && len(node.Items) > 0:
		e.readText(Command, key, node.Items[0], &e.Command)
		e.readArguments(document.NewList(node.Items[1:]...))
	case node.Is(document.Map):
		e.readText(Command, key, node.Get("path"), &e.Command)
		e.readFields(document.NewMap(slices.DeleteFunc(slices.Clone(node.Fields), func(f document.Field) bool { return f.Key == "path" })...))
	default:
		e.readText(Command, key, node, &e.Command)
	}
}

func (e *Entry) readArguments(node *document.Node) {
	switch {
	case node.Is(document.String):
		// No client splits it, but the words show what was meant.
		for _, word := range strings.Fields(node.Text) {
			e.Args = append(e.Args, word)
			e.Values = append(e.Values, Value{Role: Argument, Name: "args", Text: word, Node: node})
		}
	case !node.Is(document.List):
		e.readOther("args", node)
	}
	e.Args, e.Values = slices.Grow(e.Args, len(node.Elements())), slices.Grow(e.Values, len(node.Elements()))
	for _, item := range node.Elements() {
		item = e.coerced(item)
		if item.Is(document.Map) || item.Is(document.List) {
			e.readOther("args", item)
			continue
		}
		e.Args = append(e.Args, item.Text)
		e.Values = append(e.Values, Value{Role: Argument, Name: "args", Text: item.Text, Node: item})
	}
}

// coerced takes the only item out of a list, where the client's language does.
func (e *Entry) coerced(node *document.Node) *document.Node {
	if e.Dialect().Coerces && len(node.Elements()) == 1 {
		return node.Items[0]
	}
	return node
}

func (e *Entry) readNamed(role Role, key string, node *document.Node) {
	for _, field := range node.Members() {
		name, text := field.Key, field.Value.Scalar()
		// A whole NAME=value or "Name: value" pasted as the key: its second half must not be shown as a name.
		if i := strings.IndexAny(name, "=:"); i > 0 && (text == "" || name[i] == '=' || role == Header) {
			name, text = name[:i], strings.TrimSpace(name[i+1:])+text
		}
		e.Values = append(e.Values, Value{Role: role, Name: name, Text: text, Node: field.Value})
		if field.Value.Is(document.Map) || field.Value.Is(document.List) {
			e.readOther(field.Key, field.Value)
		}
	}
	for _, item := range node.Elements() {
		name, text, paired := strings.Cut(item.Scalar(), "=")
		if item.Is(document.Map) {
			name, text, paired = item.Get("name").Scalar(), item.Get("value").Scalar(), item.Get("name") != nil
		}
		if paired && !strings.ContainsAny(name, " :") {
			e.Values = append(e.Values, Value{Role: role, Name: name, Text: text, Node: item})
		} else {
			e.readOther(key, item)
		}
	}
	if node.Is(document.String) {
		e.readOther(key, node)
	}
}

func (e *Entry) readText(role Role, key string, node *document.Node, into *string) {
	if !node.Is(document.String) || node.Text == "" || *into != "" {
		e.readOther(key, node)
		return
	}
	*into = node.Text
	e.Values = append(e.Values, Value{Role: role, Name: key, Text: node.Text, Node: node})
}

func (e *Entry) readOther(key string, node *document.Node) {
	if node.Is(document.String) {
		e.Values = append(e.Values, Value{Name: key, Text: node.Text, Node: node})
	}
	for _, field := range node.Members() {
		e.readOther(field.Key, field.Value)
	}
	for _, item := range node.Elements() {
		e.readOther(key, item)
	}
}

// typeWord is the entry's type under any key that its client may read.
func (e *Entry) typeWord() string {
	if d := e.Dialect(); d.Observed && d.NeedsType == 0 {
		return e.Node.Get(d.typeKey()).Scalar()
	}
	for _, node := range []*document.Node{e.Node.Get("type"), e.Node.Get("transport"), e.Node.Get("transport", "type"), e.Node.Get("transportType")} {
		if node.Is(document.String) {
			return node.Text
		}
	}
	return ""
}

func (e *Entry) readTransport() {
	named := transportCalled(e.typeWord())
	switch {
	case e.Command != "" && (e.URL == "" || named == Stdio || named == "" && e.typeWord() != "remote"):
		e.Transport, e.Explicit = Stdio, true
	case e.URL == "":
	case named != "" && named != Stdio:
		e.Transport, e.Explicit = named, true
	case bareKey(e.urlValue().Name) == "httpurl":
		e.Transport, e.Explicit = HTTP, true
	case strings.HasPrefix(e.URL, "ws://") || strings.HasPrefix(e.URL, "wss://"):
		e.Transport, e.Explicit = WebSocket, true
	case e.Dialect().Untyped != "":
		e.Transport, e.Explicit = e.Dialect().Untyped, true
	default:
		e.Transport = HTTP
	}
}

func (e *Entry) readSwitches() {
	d := e.Dialect()
	var dead []Switch
	for _, key := range []Switch{Disabled, Enabled} {
		node := e.Node.Get(string(key))
		switch {
		case !node.Is(document.Bool) || node.IsTrue() != key.OffValue():
		case slices.Contains(d.Off, key) || d.OtherOff == Unknown:
			e.Off = e.Pair(string(key), key.OffValue())
			e.Step = "write " + e.Pair(string(key), !key.OffValue())
		default:
			dead = append(dead, key)
		}
	}
	if len(dead) == 0 || e.Off != "" {
		return
	}
	key := string(dead[0])
	problem := Problem{
		Fault: DeadSwitch, Evidence: d.OtherOff, Remedy: d.OffHint,
		Message: e.Source.Client.Verb(d.OtherOff, "ignores "+e.Pair(key, dead[0].OffValue())) + ", so the server still loads",
	}
	if len(d.Off) > 0 {
		own := d.Off[0]
		problem.Remedy = "write " + e.Pair(string(own), own.OffValue())
		problem.Edits = []document.Edit{
			document.Set(e.Route.To(string(own)), document.NewBool(own.OffValue())),
			document.Delete(e.Route.To(key)),
		}
	}
	e.Report(key, problem)
}

func (e *Entry) readTools() {
	d := e.Dialect()
	if allow := e.Node.Get(d.AllowKey); d.AllowKey != "" && allow.Is(document.List) {
		e.Filter.Allow = append([]string{}, allow.Strings()...)
	}
	if d.DenyKey != "" {
		e.Filter.Deny = e.Node.Get(d.DenyKey).Strings()
	}
	for _, key := range []string{"trust", "autoApprove", "alwaysAllow"} {
		node, own := e.Node.Get(key), slices.Contains(d.ApproveKeys, key)
		if !node.IsTrue() && node.Scalar() != "*" && !slices.Contains(node.Strings(), "*") || !own && d.Observed {
			continue
		}
		evidence := Reported
		if own {
			evidence = max(d.Shape, Reported)
		}
		remedy := "list only the harmless tools under " + key
		if node.IsTrue() {
			remedy = "remove " + e.Pair(key, true)
		}
		e.Report(key, Problem{
			Fault: Approved, Evidence: evidence, Remedy: remedy,
			Message: "with " + key + ", " + e.Source.Client.Verb(evidence, "runs every tool of this server unasked"),
		})
	}
}
