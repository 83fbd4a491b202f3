package known

import (
	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Source: kiro.dev (MCP configuration) for the fields. The paths rest on reports.
var kiro = client.Client{
	ID: "kiro", Name: "Kiro",
	Places: []client.Place{
		{Path: "~/.kiro/settings/mcp.json", Keys: kiroKeys},
		{Path: "./.kiro/settings/mcp.json", Keys: kiroKeys},
		{Path: "~/.kiro/agents/*.json", Settings: true, Optional: true},
		{Path: "./.kiro/agents/*.json", Settings: true, Optional: true},
	},
	Dialect: client.Dialect{
		Shape: client.Confirmed,
		Off:   []client.Switch{client.Disabled}, OtherOff: client.Reported,
		DenyKey: "disabledTools", ApproveKeys: []string{"autoApprove"},
		Variables: client.Variables{Expands: client.Braces, Others: client.Reported},
	},
	Precedence: client.Reported,
}

var kiroKeys = []document.Route{{"mcpServers"}, {"powers", "mcpServers"}}
