package known

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

var claudeTypes = []string{"stdio", "http", "streamable-http", "sse", "ws"}

var claudeReservedNames = []string{
	"workspace", "ide", "claude-in-chrome", "computer-use", "Claude Preview", "Claude_Preview", "Claude Browser", "Claude_Browser", "__proto__",
}

func claudeSchema() schema {
	return schema{
		shared: kinds{"type": anything, "timeout": aCount, "alwaysLoad": aSwitch},
		stdio:  kinds{"args": aList, "env": aMap},
		remote: kinds{
			"headers": aMap, "headersHelper": aString, "toolPermissions": anyMap,
			"tools": aList.of("a list of maps", kind{name: "a map with a tool's name", outer: document.Map, fields: kinds{"name": aString}}),
			"oauth": aMapWith(kinds{
				"clientId": aString, "callbackPort": aCount, "scopes": aString,
				"authServerMetadataUrl": {name: "an https:// URL", outer: document.String, parses: func(url string) bool {
					return strings.HasPrefix(url, "https://")
				}},
			}),
		},
	}
}

// readClaudePlaceholder spots an entry that keeps a name until someone fills in its URL.
func readClaudePlaceholder(e *client.Entry) {
	word, url := e.Node.Get("type").Scalar(), e.Node.Get("url")
	if e.Transport == "" && word != "stdio" && slices.Contains(claudeTypes, word) && url.Is(document.String) {
		e.Partial, e.Off, e.Step = true, "its URL is empty, which makes it a placeholder", `fill in "url"`
	}
}

func checkClaudeCode(e *client.Entry) {
	refuseReserved(e, claudeReservedNames...)
	claudeSchema().check(e)
}
