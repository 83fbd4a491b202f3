package known

import (
	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Source: Microsoft Learn (mcp-servers) for the paths. The shape rests on reports.
var visualStudio = client.Client{
	ID: "visual-studio", Name: "Visual Studio",
	Key: document.Route{"servers"},
	Places: []client.Place{
		{Path: "~/.mcp.json", Shared: true},
		{Path: "./.vs/mcp.json"},
	},
	Dialect: client.Dialect{
		Write:     client.Types{Stdio: "stdio", HTTP: "http", SSE: "sse"},
		Variables: client.Variables{Expands: client.EnvColon | client.Input},
	},
}
