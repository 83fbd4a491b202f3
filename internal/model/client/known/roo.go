package known

import (
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Source: RooCodeInc/Roo-Code (McpHub.ts, utils/config.ts). The user path rests on reports.
var roo = client.Client{
	ID: "roo", Name: "Roo Code",
	Protocol: client.Protocol{
		Limit: client.Limit{Default: time.Minute}, Fallback: client.IfUntyped,
		Refuses: typeScript1Quirks, Messages: typeScriptMessages,
	},
	Places: []client.Place{
		{Path: "<app>/Code/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json"},
		{Path: "<app>/*/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json", Legacy: true},
		{Path: "./.roo/mcp.json"},
	},
	Dialect: client.Dialect{
		Shape:   client.Confirmed,
		Write:   client.Types{HTTP: "streamable-http", SSE: "sse"},
		Accepts: []string{"stdio", "streamable-http", "sse"}, Untyped: client.SSE,
		Off: []client.Switch{client.Disabled}, OtherOff: client.Confirmed,
		DenyKey: "disabledTools", ApproveKeys: []string{"alwaysAllow"},
		Variables: client.Variables{Expands: client.EnvColon | client.Editor, EditorNames: []string{"workspaceFolder"}, Others: client.Confirmed},
		Check:     checkRoo,
		// Where the user's file fails as a whole, Roo Code tries its entries one by one.
		Loses: func(e *client.Entry, _ string) client.Loss {
			if e.Source.InProject() {
				return client.LosesFile
			}
			return client.LosesEntry
		},
	},
	Rejects:    strictJSON,
	Precedence: client.Confirmed,
	Inherits:   inheritsBasics,
	Apply: func(_ *client.Site, _ *client.Client, entries []*client.Entry) []client.Problem {
		return refuseRemarks(slices.DeleteFunc(slices.Clone(entries), func(e *client.Entry) bool { return !e.Source.InProject() }))
	},
}

func rooKinds() kinds {
	return kinds{
		"type": aString, "disabled": aSwitch, "alwaysAllow": aList, "watchPaths": aList, "disabledTools": aList,
		"timeout": aNumber("a number of seconds from 1 to 3600", func(n float64) bool { return n >= 1 && n <= 3600 }),
	}
}

func rooStdioKinds() kinds { return kinds{"args": aList, "env": aMap, "cwd": aString} }

func rooRemoteKinds() kinds { return kinds{"headers": aMap} }

func checkRoo(e *client.Entry) {
	if e.Transport == "" {
		return
	}
	rooKinds().check(e)
	refuseNested(e)
	if e.Transport == client.Stdio {
		rooStdioKinds().check(e)
		refuseKeys(e, "a command", "url", "headers")
		return
	}
	rooRemoteKinds().check(e)
	refuseKeys(e, "a URL", "command", "args", "env")
	address, _, _ := strings.Cut(e.URL, "?")
	scheme, rest, _ := strings.Cut(address, "://")
	site, _, _ := strings.Cut(rest, "/")
	// The colon in a reference reads as the start of a port.
	if strings.Contains(scheme, "${") || strings.Contains(site[strings.LastIndexByte(site, '@')+1:], "${env:") {
		e.Refuse("url", "the URL is checked before its references are filled in", "write its scheme, host and port out")
	}
	if e.Node.Get("type") == nil && !e.Refused() && !strings.HasSuffix(strings.TrimSuffix(address, "/"), "/sse") {
		e.Report("type", client.Problem{
			Minor: true, Message: "the entry has no type, so Roo Code tries SSE alone",
			Remedy: "write " + e.Pair("type", "streamable-http") + ", unless the server speaks SSE",
		})
	}
}
