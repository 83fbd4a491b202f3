package known

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
)

// Claude Code opens with a discovery whose answer it can do without, so the first line of stdout may be spoilt.
var claudeCodeProtocol = client.Protocol{
	Limit:    client.Limit{Default: 30 * time.Second, Variable: "MCP_TIMEOUT"},
	Fallback: client.ToSSE, Refuses: typeScriptQuirks, AssumesHTTP: true,
	Messages: claudeCodeMessages, RewritesUnions: true,
	MaxFullName: 128, NameOverhead: len("mcp____"),
}

// claudeCodeMessages drops single tools, also for what its maker's API would refuse in them.
func claudeCodeMessages() client.Messages {
	tool := append(typeScriptTool(jsonObject|jsonBool), tooldef.Demand{Path: "outputSchema", Kind: jsonObject}).Nullable()
	names := tooldef.Demands{{Path: "inputSchema.properties", Kind: jsonObject | jsonNull, Check: oddParameter}}
	isNull := func(_ string, value any) bool { return value == nil }
	return client.Messages{
		Initialize: append(typeScriptInitialize(jsonObject), declaresTools()),
		Page:       tooldef.Demands{{Path: "_meta", Kind: jsonObject}},
		LaterTool:  []client.ToolDemands{{Demands: tool}},
		EachTool: []client.ToolDemands{
			forModel(), {Demands: tool}, {Demands: names},
			{Schema: "inputSchema", Demands: draft2020(), Skips: isNull, Spares: namesOtherDraft},
		},
	}
}

func oddParameter(value any) string {
	const longest, allowed = 64, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
	properties, _ := value.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if name == "" || len(name) > longest || strings.Trim(name, allowed) != "" {
			return `has the name "` + name + `", which is not 1 to 64 letters, digits, "_", "." or "-"`
		}
	}
	return ""
}

func namesOtherDraft(tool map[string]any) bool {
	schema, _ := tool["inputSchema"].(map[string]any)
	draft, _ := schema["$schema"].(string)
	return schema["$schema"] != nil && !strings.Contains(draft, "2020-12")
}

// draft2020 is the meta-schema of JSON Schema 2020-12.
func draft2020() tooldef.Demands {
	return slices.Concat(typeKeyword(),
		keywords(jsonString, nil, "title description format pattern $ref $id $anchor $comment contentEncoding contentMediaType required.[]"),
		keywords(jsonBool, nil, "deprecated readOnly writeOnly uniqueItems"),
		keywords(jsonNumber, nil, "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf"),
		keywords(jsonNumber, tooldef.Count, "minLength maxLength minItems maxItems minContains maxContains minProperties maxProperties"),
		keywords(jsonList, nil, "enum examples"),
		keywords(jsonList, tooldef.Distinct, "required"),
		keywords(jsonString|jsonList, tooldef.Distinct, "type"),
		keywords(jsonString|jsonList, tooldef.NotEmpty, "type"),
		keywords(jsonList, tooldef.NotEmpty, "allOf anyOf oneOf prefixItems"),
		keywords(jsonObject, nil, "properties patternProperties $defs definitions dependentSchemas dependentRequired dependencies"),
		keywords(jsonObject|jsonBool, nil, `items contains additionalProperties propertyNames unevaluatedItems unevaluatedProperties
			not if then else allOf.[] anyOf.[] oneOf.[] prefixItems.[] properties.* patternProperties.* $defs.* definitions.* dependentSchemas.*`),
	)
}
