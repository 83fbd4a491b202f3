package rule

import (
	"cmp"
	"fmt"
	"net/netip"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var insecureTransport = Rule{
	ID: "insecure-transport", Severity: High,
	Summary: "reaches another machine without TLS",
	Fires:   "A plain `http://` or `ws://` server, also behind a bridge such as `mcp-remote`.",
	Quiet:   "Loopback addresses, and a host that comes from a variable.",
	Why:     "Anyone on the way can read the credentials, and rewrite the tools and their results.",
	Advice:  "Use `https://`, or reach the server through a tunnel on localhost.",
	entry: func(_ *Facts, s *inventory.Server) []Finding {
		endpoint := client.Replace(secret.Mask(s.Endpoint()), func(ref client.Reference, _ string) string { return cmp.Or(ref.Default, "\x00") })
		scheme, rest, _ := strings.Cut(strings.ToLower(strings.TrimSpace(endpoint)), "://")
		name := hostOf(rest)
		if scheme != "http" && scheme != "ws" || name == "" || strings.ContainsAny(name, "\x00<") || isLoopback(name) || secret.Placeholder(name) {
			return nil
		}
		finding := Finding{
			Message: fmt.Sprintf("it reaches %s over plain %s", name, strings.ToUpper(scheme)),
			Remedy:  "write " + scheme + "s://, or use a tunnel on localhost",
		}
		for _, value := range s.Values {
			if strings.Contains(value.Text, s.Endpoint()) {
				finding.Pos = value.Node.Pos
			}
		}
		return []Finding{finding}
	},
}

// hostOf works on what follows a URL's scheme. url.Parse would refuse the references that may stand in it.
func hostOf(rest string) string {
	rest = rest[:strings.IndexAny(rest+"/", "/?#")]
	rest = rest[strings.LastIndexByte(rest, '@')+1:]
	if address, bracketed := strings.CutPrefix(rest, "["); bracketed {
		address, _, _ = strings.Cut(address, "]")
		return address
	}
	name, _, _ := strings.Cut(rest, ":")
	return strings.TrimSuffix(name, ".")
}

func isLoopback(name string) bool {
	if address, err := netip.ParseAddr(name); err == nil {
		return address.Unmap().IsLoopback() || address.IsUnspecified()
	}
	// The last two are how a container names the machine that it runs on.
	return name == "localhost" || strings.HasSuffix(name, ".localhost") || name == "host.docker.internal" || name == "host.containers.internal"
}
