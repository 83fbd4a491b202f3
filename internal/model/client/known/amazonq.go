package known

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Source: aws/amazon-q-developer-cli (paths.rs, custom_tool.rs, mcp_config.rs, client.rs, oauth_util.rs, tool_manager.rs)
// and, for the IDE, aws/language-servers (mcpUtils.ts, mcpManager.ts). Both read mcp.json, and we hold it to the CLI's rules.
var amazonQ = client.Client{
	ID: "amazonq", Name: "Amazon Q",
	Protocol: client.Protocol{Fallback: client.ToSSE},
	Places: []client.Place{
		{Path: "~/.aws/amazonq/mcp.json"},
		{Path: "./.amazonq/mcp.json"},
		{Path: "~/.aws/amazonq/cli-agents/*.json", Settings: true, Optional: true},
		{Path: "./.amazonq/cli-agents/*.json", Settings: true, Optional: true},
		{Path: "~/.aws/amazonq/agents/*.json", Settings: true, Optional: true, Dialect: &amazonQIDEDialect},
		{Path: "./.amazonq/agents/*.json", Settings: true, Optional: true, Dialect: &amazonQIDEDialect},
	},
	Dialect: client.Dialect{
		Shape: client.Confirmed,
		// There is no type "sse", and "http" falls back to that transport.
		Write:   client.Types{HTTP: "http", SSE: "http"},
		Accepts: amazonQTypes, NeedsType: client.RemoteEntries, NoCwd: true,
		Off: []client.Switch{client.Disabled}, OtherOff: client.Confirmed,
		Variables: client.Variables{
			Expands: client.EnvColon, Only: []client.Role{client.Env, client.Header}, Others: client.Confirmed,
			InCommand: client.Braces | client.Bare | client.Defaulted, TildeInCommand: true,
		},
		Extend: extendAmazonQ, Check: checkAmazonQ, Loses: amazonQLoses,
	},
	Rejects:    strictJSON,
	Precedence: client.Confirmed,
	Apply: func(_ *client.Site, _ *client.Client, entries []*client.Entry) []client.Problem {
		return refuseRemarks(slices.DeleteFunc(slices.Clone(entries), func(e *client.Entry) bool { return e.Dialect() == &amazonQIDEDialect }))
	},
}

// The IDE goes by the keys and not the type, and expands nothing in the versions that we read.
var amazonQIDEDialect = client.Dialect{
	Shape: client.Confirmed, NoCwd: true,
	Off: []client.Switch{client.Disabled}, OtherOff: client.Confirmed,
	Variables: client.Variables{Others: client.Reported},
	Extend:    extendAmazonQ,
}

var amazonQTypes = []string{"stdio", "http"}

func amazonQKinds() kinds {
	return kinds{
		"type": aString, "command": aString, "url": aString, "args": aList, "env": aMap.orNull(), "headers": aMap,
		"oauthScopes": aList, "oauth": anyMap.orNull(), "timeout": anAmount, "disabled": aSwitch,
	}
}

func extendAmazonQ(e *client.Entry) {
	takeFromRegistry(e)
	fallBackToSSE(e)
}

// takeFromRegistry accepts an entry that names a server in its organisation's registry, which supplies the rest.
func takeFromRegistry(e *client.Entry) { e.Partial = e.Node.Get("type").Scalar() == "registry" }

func checkAmazonQ(e *client.Entry) {
	amazonQKinds().check(e)
	refuseNested(e)
	if e.Key == "builtin" {
		e.Refuse("name", `the name "builtin" is reserved`, "rename the entry")
	}
}

func amazonQLoses(e *client.Entry, key string) client.Loss {
	word := e.Node.Get("type")
	if amazonQKinds().stopAt(e, key) || key == "type" && word.Is(document.String) && !slices.Contains(amazonQTypes, word.Text) {
		return client.LosesFile
	}
	return client.LosesEntry
}
