package known

import (
	"github.com/mcpvet/mcpvet/internal/model/client"
)

var opencodeVariables = client.Variables{Expands: client.CurlyEnv | client.CurlyFile, Others: client.Confirmed}
