package known

import (
	"github.com/mcpvet/mcpvet/internal/model/client"
)

var opencodeProtocol = client.Protocol{}
