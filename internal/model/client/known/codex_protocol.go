package known

import (
	"slices"
	"time"

	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
)

var codexProtocol = client.Protocol{
	Limit: client.Limit{
		Default: 30 * time.Second,
		Keys:    []client.LimitKey{{Name: "startup_timeout_sec", Unit: time.Second}, {Name: "startup_timeout_ms", Unit: time.Millisecond}},
	},
	Refuses:         rmcpQuirks | client.NullError | client.NotificationUntyped,
	SkipsBadHeaders: true, Messages: codexMessages,
}

// codexMessages drops a tool whose input schema does not fit Codex's own type for one. That makes up any "type".
func codexMessages() client.Messages {
	schema := slices.Concat(
		keywords(jsonString, nil, "description $ref required.[]"),
		keywords(jsonList, nil, "enum required anyOf oneOf allOf"),
		keywords(jsonObject, nil, "properties"),
		keywords(jsonObject|jsonBool, nil, "items additionalProperties properties.* anyOf.[] oneOf.[] allOf.[]"),
	)
	messages := rmcpMessages()
	messages.Page = append(messages.Page, tooldef.Demands{
		{Path: "ttlMs", Kind: jsonNumber}, {Path: "cacheScope", Kind: jsonString, Words: []string{"public", "private"}},
	}.Nullable()...)
	isDefinitions := func(key string, _ any) bool { return key == "$defs" || key == "definitions" }
	messages.EachTool = []client.ToolDemands{forModel(), {Schema: "inputSchema", Demands: schema.Nullable(), Skips: isDefinitions}}
	return messages
}
