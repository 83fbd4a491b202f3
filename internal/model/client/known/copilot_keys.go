package known

import (
	"strings"
	"unicode"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

func copilotSchema() schema {
	return schema{
		shared: kinds{
			"type": anything, "disabled": aSwitch, "timeout": aCount, "tools": aList, "excludeTools": aList,
			"displayName": aString, "disableToolCache": aSwitch, "deferTools": oneOf("auto", "never"),
			"oidc": aSwitch.or(isA(document.Map)), "auth": aSwitch.or(isA(document.Map)),
			"filterMapping": oneOf("none", "markdown", "hidden_characters").or(isA(document.Map)),
		},
		stdio: kinds{"args": aList, "env": aMap, "cwd": aString},
		remote: kinds{
			"headers": aMap, "oauthClientId": aString, "oauthPublicClient": aSwitch,
			"oauthGrantType": oneOf("authorization_code", "client_credentials"),
			"oauth":          aMapWith(kinds{"clientId": aString, "callbackPort": aPort}).or(func(node *document.Node) bool { return !node.Is(document.Map) }),
		},
	}
}

func checkCopilot(e *client.Entry) {
	isForbidden := func(r rune) bool { return r == '}' || unicode.IsControl(r) }
	switch name := e.Name; {
	case strings.TrimSpace(name) == "":
		refuseName(e, "its name is empty", "give the entry a name")
	case strings.ContainsFunc(name, isForbidden), strings.Contains("/"+name+"/", "//"):
		refuseName(e, "its name has a control character, a } or a stray /", "rename the entry")
	}
	copilotSchema().check(e)
	refuseWebSocket(e)
}
