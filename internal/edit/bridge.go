package edit

import (
	"strings"

	"github.com/mcpvet/mcpvet/internal/client"
	"github.com/mcpvet/mcpvet/internal/inventory"
)

// bridgePackage lets a client that only starts programs reach a remote server. The end-to-end tests run this version.
const bridgePackage = "mcp-remote@0.15.1"

func bridge(remote client.Portable) client.Portable {
	local := client.Portable{Transport: client.Stdio, Command: "npx", Args: []string{"-y", bridgePackage, remote.URL}, Bridged: true}
	if remote.Transport == client.SSE {
		local.Args = append(local.Args, "--transport", "sse-only")
	}
	for _, header := range remote.Headers {
		local.Args = append(local.Args, "--header", header.Name+":"+header.Text)
	}
	return local
}

// unbridge gives the remote server behind mcp-remote, unless the bridge has options that no client has.
func unbridge(s *inventory.Server, local client.Portable) (remote client.Portable, ok bool) {
	pkg := s.Launch.Package
	if pkg == nil || pkg.Name != "mcp-remote" || s.Launch.RemoteURL == "" || len(s.Launch.Args) > len(local.Args) {
		return remote, false
	}
	remote.Transport = client.HTTP
	if strings.HasSuffix(s.Launch.RemoteURL, "/sse") {
		remote.Transport = client.SSE
	}
	for args := local.Args[len(local.Args)-len(s.Launch.Args):]; len(args) > 0; args = args[1:] {
		switch {
		case remote.URL == "" && strings.Contains(args[0], "://"):
			remote.URL = args[0]
		case args[0] == "--allow-http":
		case args[0] == "--transport" && len(args) > 1:
			if args = args[1:]; args[0] == "sse-only" {
				remote.Transport = client.SSE
			}
		case args[0] == "--header" && len(args) > 1:
			args = args[1:]
			name, text, _ := strings.Cut(args[0], ":")
			remote.Headers = append(remote.Headers, client.Setting{Name: name, Text: strings.TrimSpace(text)})
		default:
			return remote, false
		}
	}
	return remote, remote.URL != ""
}
