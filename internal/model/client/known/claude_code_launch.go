package known

import (
	"github.com/mcpvet/mcpvet/internal/model/client"
)

var claudeCodeVariables = client.Variables{
	Expands: client.Braces | client.Defaulted, Others: client.Confirmed, Unset: client.StaysAsText, KeepsEmpty: true,
}

var claudeCodeStart = client.Start{DefaultPath: "/usr/bin:/bin"}
