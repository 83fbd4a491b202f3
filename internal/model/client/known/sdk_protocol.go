package known

import (
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
)

// This file holds what the MCP libraries that clients are built on take.
// Source: the zod schemas of the TypeScript SDK as Gemini CLI bundles them, and rmcp's serde types, both tried on real clients.

const (
	jsonNull, jsonBool, jsonNumber   = tooldef.Null, tooldef.Bool, tooldef.Number
	jsonString, jsonList, jsonObject = tooldef.String, tooldef.List, tooldef.Object
	mustBeThere                      = tooldef.Required

	// typeScriptQuirks is what the SDK's transports and the fetch under them refuse in every version.
	typeScriptQuirks = client.TextLater | client.BOMLater | client.Batch | client.NullError | client.ExtraField |
		client.NotificationRefused | client.UnlabelledStream | client.WideHeader
	// typeScript1Quirks adds those of version 1, which opens with initialize.
	typeScript1Quirks = typeScriptQuirks | client.TextFirst | client.BOMFirst | client.OnlyModern
	rmcpQuirks        = client.TextFirst | client.TextLater | client.Batch | client.BatchBody |
		client.NotificationRefused | client.EndlessCursor
)

// initializeDemands is the result of initialize in the specification. open is what passes for an object of any content.
func initializeDemands(open tooldef.Kind) tooldef.Demands {
	capabilities := tooldef.Demands{
		{Path: "experimental", Kind: jsonObject}, {Path: "experimental.*", Kind: open},
		{Path: "extensions", Kind: jsonObject}, {Path: "extensions.*", Kind: open},
		{Path: "logging", Kind: open}, {Path: "completions", Kind: open},
		{Path: "prompts", Kind: jsonObject}, {Path: "prompts.listChanged", Kind: jsonBool},
		{Path: "resources", Kind: jsonObject}, {Path: "resources.listChanged", Kind: jsonBool}, {Path: "resources.subscribe", Kind: jsonBool},
		{Path: "tools", Kind: jsonObject}, {Path: "tools.listChanged", Kind: jsonBool},
	}
	serverInfo := append(namedDemands(),
		tooldef.Demand{Path: "version", Kind: jsonString | mustBeThere}, tooldef.Demand{Path: "websiteUrl", Kind: jsonString})
	return slices.Concat(tooldef.Demands{
		{Path: "capabilities", Kind: jsonObject | mustBeThere}, {Path: "serverInfo", Kind: jsonObject | mustBeThere},
		{Path: "instructions", Kind: jsonString}, {Path: "_meta", Kind: jsonObject},
	}, capabilities.Under("capabilities"), serverInfo.Under("serverInfo"))
}

// namedDemands is what a server and a tool have in common.
func namedDemands() tooldef.Demands {
	return tooldef.Demands{
		{Path: "name", Kind: jsonString | mustBeThere}, {Path: "title", Kind: jsonString}, {Path: "description", Kind: jsonString},
		{Path: "icons", Kind: jsonList}, {Path: "icons.[]", Kind: jsonObject},
		{Path: "icons.[].src", Kind: jsonString | mustBeThere}, {Path: "icons.[].mimeType", Kind: jsonString},
		{Path: "icons.[].sizes", Kind: jsonList}, {Path: "icons.[].sizes.[]", Kind: jsonString},
		{Path: "icons.[].theme", Kind: jsonString, Words: []string{"light", "dark"}},
	}
}

// toolDemands is a tool as every library takes it, which leaves the insides of its schemas open.
func toolDemands() tooldef.Demands {
	return append(namedDemands(), tooldef.Demands{
		{Path: "inputSchema", Kind: jsonObject | mustBeThere}, {Path: "_meta", Kind: jsonObject},
		{Path: "annotations", Kind: jsonObject}, {Path: "annotations.title", Kind: jsonString},
		{Path: "annotations.readOnlyHint", Kind: jsonBool}, {Path: "annotations.destructiveHint", Kind: jsonBool},
		{Path: "annotations.idempotentHint", Kind: jsonBool}, {Path: "annotations.openWorldHint", Kind: jsonBool},
	}...)
}

func rmcpMessages() client.Messages {
	tool := append(toolDemands(), tooldef.Demand{Path: "outputSchema", Kind: jsonObject})
	return client.Messages{
		Initialize: initializeDemands(jsonObject).Nullable(),
		Page:       tooldef.Demands{{Path: "_meta", Kind: jsonObject}}.Nullable(),
		EveryTool:  []client.ToolDemands{{Demands: tool.Nullable()}},
	}
}

// typeScriptMessages is version 1, to which a list is an object too.
func typeScriptMessages() client.Messages {
	const open = jsonObject | jsonList
	return client.Messages{
		Initialize: typeScriptInitialize(open),
		Page:       tooldef.Demands{{Path: "_meta", Kind: jsonObject}, {Path: "nextCursor", Kind: jsonString}},
		EveryTool:  []client.ToolDemands{{Demands: typeScriptTool(open)}, {Demands: typeScriptOutput()}},
	}
}

func typeScriptInitialize(open tooldef.Kind) tooldef.Demands {
	revisions := []string{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05", "2024-10-07"}
	tasks := tooldef.Demands{
		{Path: "tasks", Kind: jsonObject}, {Path: "tasks.list", Kind: open}, {Path: "tasks.cancel", Kind: open},
		{Path: "tasks.requests", Kind: jsonObject}, {Path: "tasks.requests.tools", Kind: jsonObject}, {Path: "tasks.requests.tools.call", Kind: open},
	}
	return slices.Concat(initializeDemands(open), tasks.Under("capabilities"), tooldef.Demands{
		{Path: "protocolVersion", Kind: jsonString, Words: revisions}, {Path: "_meta.progressToken", Kind: jsonString | jsonNumber},
	})
}

// typeScriptTool leaves out the output schema. property is what may describe a parameter.
func typeScriptTool(property tooldef.Kind) tooldef.Demands {
	return slices.Concat(toolDemands(), objectSchema(property).Under("inputSchema"), tooldef.Demands{
		{Path: "execution", Kind: jsonObject},
		{Path: "execution.taskSupport", Kind: jsonString, Words: []string{"required", "optional", "forbidden"}},
	})
}

func typeScriptOutput() tooldef.Demands {
	return append(tooldef.Demands{{Path: "outputSchema", Kind: jsonObject}}, objectSchema(jsonObject|jsonList).Under("outputSchema")...)
}

func objectSchema(property tooldef.Kind) tooldef.Demands {
	return tooldef.Demands{
		{Path: "type", Kind: jsonString | mustBeThere, Words: []string{"object"}},
		{Path: "properties", Kind: jsonObject}, {Path: "properties.*", Kind: property},
		{Path: "required", Kind: jsonList}, {Path: "required.[]", Kind: jsonString},
	}
}

// declaresTools is for a client that asks for tools only if the server says that it has some.
func declaresTools() tooldef.Demand {
	return tooldef.Demand{Path: "capabilities.tools", Kind: jsonObject | mustBeThere}
}

// forModel is for a client that knows MCP Apps, whose tools may be meant for the app's own page alone.
func forModel() client.ToolDemands {
	lacksModel := func(value any) string {
		if readers, isList := value.([]any); isList && !slices.Contains(readers, any("model")) {
			return `lacks "model"`
		}
		return ""
	}
	return client.ToolDemands{Demands: tooldef.Demands{{Path: "_meta.ui.visibility", Kind: ^mustBeThere, Check: lacksModel}}, IsMeant: true}
}

// keywords makes one demand for each of the keywords of JSON Schema in names.
func keywords(kind tooldef.Kind, check func(any) string, names string) (demands tooldef.Demands) {
	for name := range strings.FieldsSeq(names) {
		demands = append(demands, tooldef.Demand{Path: name, Kind: kind, Check: check})
	}
	return demands
}

// typeKeyword is "type" as JSON Schema defines it.
func typeKeyword() tooldef.Demands {
	types := []string{"string", "number", "integer", "boolean", "object", "array", "null"}
	return tooldef.Demands{{Path: "type", Kind: jsonString | jsonList, Words: types}, {Path: "type.[]", Kind: jsonString, Words: types}}
}

// timeoutIn is the commonest key for an entry's time limit.
func timeoutIn(unit time.Duration) []client.LimitKey {
	return []client.LimitKey{{Name: "timeout", Unit: unit}}
}
