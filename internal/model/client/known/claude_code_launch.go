package known

import (
	"os"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

var claudeCodeVariables = client.Variables{
	Expands: client.Braces | client.Defaulted, Others: client.Confirmed, Unset: client.StaysAsText, KeepsEmpty: true,
}

var claudeCodeStart = client.Start{
	DefaultPath: "/usr/bin:/bin",
	Helper: &client.HelperWays{
		Key: "headersHelper", NameVariable: "CLAUDE_CODE_MCP_SERVER_NAME", URLVariable: "CLAUDE_CODE_MCP_SERVER_URL",
		Folder: claudeHelperFolder, KeepsSecretsFromProject: true, JoinsOtherCase: true,
	},
}

func claudeHelperFolder(m host.Machine, e *client.Entry) string {
	if e.Scope != client.User {
		return e.Provided["CLAUDE_PLUGIN_ROOT"]
	}
	folder := m.Folder("CLAUDE_CONFIG_DIR", ".claude")
	// The client would have made it.
	if _, err := os.Stat(folder); err != nil {
		return m.Home
	}
	return folder
}
