package known

import "github.com/mcpvet/mcpvet/internal/model/client"

// Source: aws/amazon-q-developer-cli (paths.rs, custom_tool.rs, client.rs). The IDE's file rests on reports.
var amazonQ = client.Client{
	ID: "amazonq", Name: "Amazon Q",
	Places: []client.Place{
		{Path: "~/.aws/amazonq/mcp.json"},
		{Path: "./.amazonq/mcp.json"},
		{Path: "~/.aws/amazonq/cli-agents/*.json", Settings: true, Optional: true},
		{Path: "./.amazonq/cli-agents/*.json", Settings: true, Optional: true},
		{Path: "~/.aws/amazonq/agents/*.json", Settings: true, Optional: true},
		{Path: "./.amazonq/agents/*.json", Settings: true, Optional: true},
	},
	Dialect: client.Dialect{
		Shape: client.Confirmed, Write: client.Types{HTTP: "http"},
		Off: []client.Switch{client.Disabled}, OtherOff: client.Confirmed,
		Variables: client.Variables{Expands: client.EnvColon, Others: client.Confirmed, Tilde: true},
	},
}
