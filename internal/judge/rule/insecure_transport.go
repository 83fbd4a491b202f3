package rule

import (
	"fmt"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var insecureTransport = Rule{
	ID: "insecure-transport", Severity: High,
	Summary: "reaches another machine without TLS",
	Fires:   "A plain `http://` or `ws://` server, also behind a bridge such as `mcp-remote`. It is medium for a name that only a private network resolves: `jenkins`, `x.internal`, `x.local`.",
	Quiet:   "Loopback addresses, and a host that comes from a variable.",
	Why:     "Anyone on the way can read the credentials, and rewrite the tools and their results.",
	Advice:  "Use `https://`, or reach the server through a tunnel on localhost.",
	entry: func(_ *Facts, s *inventory.Server) []Finding {
		scheme, rest, _ := strings.Cut(strings.ToLower(strings.TrimSpace(withDefaults(s.Endpoint()))), "://")
		name := hostOf(rest)
		if scheme != "http" && scheme != "ws" || name == "" || strings.ContainsAny(name, "\x00<") || isLoopback(name) || secret.Placeholder(name) {
			return nil
		}
		finding := Finding{
			Message: fmt.Sprintf("it reaches %s over plain %s", name, strings.ToUpper(scheme)),
			Remedy:  "write " + scheme + "s://, or use a tunnel on localhost",
		}
		if isInternalName(name) {
			finding.Severity = Medium
		}
		for _, value := range s.Values {
			if strings.Contains(value.Text, s.Endpoint()) {
				finding.Pos = value.Node.Pos
			}
		}
		return []Finding{finding}
	},
}
