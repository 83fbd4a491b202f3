package known

import (
	"github.com/mcpvet/mcpvet/internal/model/client"
)

var copilotVariables = client.Variables{Expands: client.Braces | client.Bare | client.Defaulted, Others: client.Confirmed}
