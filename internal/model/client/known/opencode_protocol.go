package known

import (
	"slices"
	"time"

	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
)

var opencodeProtocol = client.Protocol{
	Limit:    client.Limit{Default: 30 * time.Second, Keys: timeoutIn(time.Millisecond), Overflows: true},
	Fallback: client.ToSSE, Refuses: typeScript1Quirks | client.EndlessCursor, AssumesHTTP: true,
	Messages: opencodeMessages,
}

// opencodeMessages asks again, and ignores output schemas, if one is of the wrong shape. It does not if Ajv cannot compile one.
func opencodeMessages() client.Messages {
	messages, output := typeScriptMessages(), typeScriptOutput()
	messages.Initialize = append(messages.Initialize, declaresTools())
	messages.EveryTool = []client.ToolDemands{
		{Demands: typeScriptTool(jsonObject | jsonList)},
		{Schema: "outputSchema", Demands: compiledByAjv(), Spares: func(tool map[string]any) bool { return output.Unmet(tool) != nil }},
	}
	return messages
}

func compiledByAjv() tooldef.Demands {
	return slices.Concat(typeKeyword(),
		keywords(jsonString, tooldef.Pattern, "pattern"),
		keywords(jsonString, nil, "format"),
		keywords(jsonBool, nil, "uniqueItems nullable"),
		keywords(jsonNumber, nil, `minimum maximum exclusiveMinimum exclusiveMaximum multipleOf
			minLength maxLength minItems maxItems minProperties maxProperties`),
		keywords(jsonList, tooldef.NotEmpty, "enum"),
		keywords(jsonList, nil, "required allOf anyOf oneOf"),
		keywords(jsonObject, nil, "properties patternProperties"),
		keywords(jsonObject|jsonBool, nil, "additionalProperties propertyNames contains not if"),
		keywords(jsonObject|jsonBool|jsonList, nil, "items"),
	)
}
