package edit

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// bridgePackage lets a client that only starts programs reach a remote server. The end-to-end tests run this version.
const bridgePackage = "mcp-remote@0.15.1"

// bridge puts a hosted server behind a local program: this mcpvet in the user's own files, and else mcp-remote.
// guard is the "mcpvet run" that the entry has already, if any.
func (e *Editor) bridge(source *client.Source, name string, remote client.Portable, guard []string) client.Portable {
	program, err := lastingPath(e.machine)
	flags := launch.GuardFlags{State: e.machine.StateDir(), Name: secret.Mask(name)}
	switch {
	case guard != nil:
		program = guard[0]
		_, flags, _ = launch.Parse(program, slices.Concat(guard[1:], []string{"server"})).Guard()
		if flags.Jail.On {
			e.notef("%s in %s leaves its jail, as a hosted server runs elsewhere", name, source.Client.Name)
		}
		flags.Jail = launch.Jail{}
	case source.InProject() || source.Speaks().BundledRuntime:
		return e.throughMCPRemote(source, remote)
	case err != nil:
		e.notef("mcpvet could be the bridge itself, but %s", oneLine(err))
		return e.throughMCPRemote(source, remote)
	}
	local := client.Portable{Transport: client.Stdio}
	carry := func(variable, text string) string {
		local.Env = append(local.Env, client.Setting{Name: variable, Text: text})
		return secret.Passed(variable)
	}
	byName := func(ref client.Reference, written string) string {
		switch {
		case ref.Style&(client.Braces|client.Defaulted) == 0:
			return written
		case hasSetting(local.Env, ref.Name):
			return secret.Passed(ref.Name)
		}
		return carry(ref.Name, written)
	}
	flags.URL = client.Replace(remote.URL, byName)
	for _, header := range remote.Headers {
		text := header.Text
		if _, isSpelled := source.SpellText(e.machine, client.Env, text); isSpelled {
			text = carry(asVariable(client.HeaderVariable+header.Name), text)
			local.Env[len(local.Env)-1].Kept = header.Kept
		} else {
			text = client.Replace(text, byName)
		}
		flags.Headers = append(flags.Headers, header.Name+": "+text)
	}
	if remote.Transport == client.SSE {
		flags.Transport = string(client.SSE)
	}
	if len(remote.Headers) == 0 {
		e.noteLogin(name, source.Client.Name)
	}
	words := flags.Words(program)
	local.Prefix = slices.Concat(remote.Prefix, words[:len(words)-len(flags.Target())])
	local.Command, local.Args = flags.Target()[0], flags.Target()[1:]
	return local
}

func (e *Editor) throughMCPRemote(source *client.Source, remote client.Portable) client.Portable {
	e.notef("%s reaches this server through %s, which needs Node.js", source.Client.Name, bridgePackage)
	local := client.Portable{Transport: client.Stdio, Command: "npx", Args: []string{"-y", bridgePackage, remote.URL}, Bridged: true, Prefix: remote.Prefix}
	if remote.Transport == client.SSE {
		local.Args = append(local.Args, "--transport", "sse-only")
	}
	for _, header := range remote.Headers {
		local.Args = append(local.Args, "--header", header.Name+":"+header.Text)
	}
	return local
}

// withoutStored is a hosted server with the user's variables in place of stored secrets.
func withoutStored(server client.Portable) client.Portable {
	refer := func(text string) string {
		for _, ref := range secret.StoredIn(text) {
			text = strings.ReplaceAll(text, ref.String(), client.Refer(variableFor(ref)))
		}
		return text
	}
	server.URL, server.Headers = refer(server.URL), slices.Clone(server.Headers)
	for i := range server.Headers {
		server.Headers[i].Text = refer(server.Headers[i].Text)
	}
	return server
}

// unbridge gives the remote server behind mcp-remote, unless the bridge has options, variables or wrappers that no client has.
func unbridge(s *inventory.Server, local client.Portable) (remote client.Portable, ok bool) {
	pkg := s.Launch.Package
	if pkg == nil || pkg.Name != "mcp-remote" || s.Launch.RemoteURL == "" || len(s.Launch.Args) > len(local.Args) {
		return remote, false
	}
	if slices.ContainsFunc(s.Launch.Wrappers, func(w launch.Wrapper) bool { return !w.Has(launch.Batch | launch.Bridge) }) {
		return remote, false
	}
	// The bridge fills in its headers from the entry's own variables.
	unused := slices.Clone(local.Env)
	fill := func(ref client.Reference, written string) string {
		named := func(setting client.Setting) bool { return setting.Name == ref.Name }
		if at := slices.IndexFunc(local.Env, named); at >= 0 {
			unused = slices.DeleteFunc(unused, named)
			return local.Env[at].Text
		}
		return written
	}
	remote.Transport = client.HTTP
	if strings.HasSuffix(s.Launch.RemoteURL, "/sse") {
		remote.Transport = client.SSE
	}
	for args := local.Args[len(local.Args)-len(s.Launch.Args):]; len(args) > 0; args = args[1:] {
		switch {
		case remote.URL == "" && strings.Contains(args[0], "://"):
			remote.URL = client.Replace(args[0], fill)
		case args[0] == "--allow-http":
		case args[0] == "--transport" && len(args) > 1:
			args = args[1:]
			if args[0] == "sse-only" {
				remote.Transport = client.SSE
			}
		case args[0] == "--header" && len(args) > 1:
			args = args[1:]
			name, text, _ := strings.Cut(args[0], ":")
			remote.Headers = append(remote.Headers, client.Setting{Name: name, Text: client.Replace(strings.TrimSpace(text), fill)})
		default:
			return remote, false
		}
	}
	return remote, remote.URL != "" && len(unused) == 0
}

// redirectBridge changes only a bridge's address, and so keeps the credentials in its headers and variables.
// It is false for any other entry, and where the old options or a reference might not suit the new address.
func redirectBridge(s *inventory.Server, address string) (document.Edit, bool) {
	if guard := s.Guard(); s.IsBridged() && guard.URL != s.Launch.RemoteURL {
		// A part of the old address lies in a variable.
		return document.Edit{}, false
	}
	at := slices.IndexFunc(s.Args, func(arg string) bool { return strings.TrimPrefix(arg, "--url=") == s.Launch.RemoteURL })
	if s.Launch.RemoteURL == "" || at < 0 || !isSoundEntry(s) || secret.HasReference(address) || slices.Contains(s.Args, "--transport") {
		return document.Edit{}, false
	}
	word := s.Word(at).Node
	flag := strings.TrimSuffix(s.Args[at], s.Launch.RemoteURL)
	return document.Set(s.RouteTo(word), document.NewString(flag+address)), word.Text == s.Args[at]
}
