package known

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/model/client"
)

var copilotVariables = client.Variables{
	Expands: client.Braces | client.Bare | client.Defaulted, Others: client.Confirmed, Unset: client.StaysAsText,
	BareAnywhere: true, KeepsEmpty: true, OwnFirst: true, ParsesURLFirst: true, TildeInFolder: true,
}

var copilotStart = client.Start{
	TildeInPath: true,
	// It keeps to itself what it would log in with.
	Withholds: func(name, _ string) bool {
		return slices.Contains([]string{"GITHUB_TOKEN"}, name)
	},
}
