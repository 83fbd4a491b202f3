package known

import (
	"time"

	"github.com/mcpvet/mcpvet/internal/model/client"
)

var copilotProtocol = client.Protocol{
	Limit:    client.Limit{Default: time.Minute, Keys: timeoutIn(time.Millisecond), KeysLimitListOnly: true},
	Fallback: client.IfUntyped,
	Refuses:  rmcpQuirks | client.LooseURL | client.HeaderBreak,
	// It takes whatever stands in the list for a tool.
	Messages: func() client.Messages { return client.Messages{Initialize: rmcpMessages().Initialize} },
}
