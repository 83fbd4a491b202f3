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

func bridge(remote client.Portable) client.Portable {
	local := client.Portable{Transport: client.Stdio, Command: "npx", Args: []string{"-y", bridgePackage, remote.URL}, Bridged: true, Prefix: remote.Prefix}
	if remote.Transport == client.SSE {
		local.Args = append(local.Args, "--transport", "sse-only")
	}
	for _, header := range remote.Headers {
		local.Args = append(local.Args, "--header", header.Name+":"+header.Text)
	}
	return local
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
	at := slices.IndexFunc(s.Args, func(arg string) bool { return strings.TrimPrefix(arg, "--url=") == s.Launch.RemoteURL })
	if s.Launch.RemoteURL == "" || at < 0 || !isSoundEntry(s) || secret.HasReference(address) || slices.Contains(s.Args, "--transport") {
		return document.Edit{}, false
	}
	word := s.Word(at).Node
	flag := strings.TrimSuffix(s.Args[at], s.Launch.RemoteURL)
	return document.Set(s.RouteTo(word), document.NewString(flag+address)), word.Text == s.Args[at]
}
