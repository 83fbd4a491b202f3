package known

import (
	"github.com/mcpvet/mcpvet/internal/model/client"
)

var copilotVariables = client.Variables{
	Expands: client.Braces | client.Bare | client.Defaulted, Others: client.Confirmed, Unset: client.StaysAsText,
	BareAnywhere: true, KeepsEmpty: true, OwnFirst: true, ParsesURLFirst: true, TildeInFolder: true,
	// These were seen to be held back. There may be more.
	Private: []string{"ANTHROPIC_API_KEY", "COPILOT_GITHUB_TOKEN", "GITHUB_PERSONAL_ACCESS_TOKEN", "GITHUB_TOKEN", "OPENAI_API_KEY"},
}

var copilotStart = client.Start{TildeInPath: true}
