package rule

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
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
		if scheme != "http" && scheme != "ws" || name == "" || strings.ContainsAny(name, "\x00<") || isOnThisMachine(name) || secret.Placeholder(name) {
			return nil
		}
		finding := Finding{
			Message: fmt.Sprintf("it reaches %s over plain %s", name, strings.ToUpper(scheme)),
			Remedy:  "write " + scheme + "s://, or use a tunnel",
		}
		if isInternalName(name) {
			finding.Severity = Medium
		}
		for _, value := range s.Values {
			if strings.Contains(value.Text, s.Endpoint()) {
				finding.Pos = value.Node.Pos
				// A port that speaks plain text will not speak TLS too.
				if address, err := url.Parse(s.Endpoint()); err == nil && address.Scheme == scheme && address.Port() == "" && isEditable(s) && value.Node.Text == value.Text {
					secure := strings.Replace(value.Text, s.Endpoint(), scheme+"s"+s.Endpoint()[len(scheme):], 1)
					finding.Offer = offering(document.Set(s.RouteTo(value.Node), document.NewString(secure)))
					finding.Caution = "it stops working unless " + name + " serves TLS, which mcpvet doctor tells"
				}
			}
		}
		if finding.Offer == nil {
			finding.Command = onEntry(s, "set", "--url", "URL")
		}
		return []Finding{finding}
	},
}
