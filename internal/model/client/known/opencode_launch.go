package known

import (
	"github.com/mcpvet/mcpvet/internal/model/client"
)

var opencodeVariables = client.Variables{Expands: client.CurlyEnv | client.CurlyFile, Others: client.Confirmed, Unset: client.Vanishes}

var opencodeStart = client.Start{DefaultPath: "/usr/bin:/bin"}
