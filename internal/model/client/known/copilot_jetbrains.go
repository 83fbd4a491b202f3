package known

import (
	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// These facts rest on reports.
var copilotJetBrains = client.Client{
	ID: "copilot-jetbrains", Name: "Copilot for JetBrains",
	Key: document.Route{"servers"},
	Places: []client.Place{
		{Path: "~/.config/github-copilot/intellij/mcp.json", NotOn: host.Windows},
		{Path: "<local>/github-copilot/intellij/mcp.json", On: host.Windows},
	},
}
