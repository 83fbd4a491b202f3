package known

import (
	"github.com/mcpvet/mcpvet/internal/model/client"
)

var claudeCodeVariables = client.Variables{Expands: client.Braces | client.Defaulted, Others: client.Confirmed}
