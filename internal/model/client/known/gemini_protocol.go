package known

import (
	"time"

	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
)

// Once it is connected, Gemini CLI takes a line that it cannot parse for the end of the server.
var geminiProtocol = client.Protocol{
	Limit:    client.Limit{Default: 10 * time.Minute, Keys: timeoutIn(time.Millisecond), Overflows: true},
	Fallback: client.IfUntyped, FirstPageOnly: true,
	Refuses:  typeScript1Quirks | client.NoiseLater | client.URLCredentials,
	Messages: geminiMessages,
}

func geminiMessages() client.Messages {
	messages := typeScriptMessages()
	messages.Initialize = append(messages.Initialize, declaresTools())
	messages.EachTool = []client.ToolDemands{{Demands: keywords(jsonString, tooldef.NotEmpty, "name")}}
	return messages
}
