package model

import (
	"encoding/json"
	"strings"
)

type responsesTool struct {
	Type, Name string
	Tools      []responsesTool
}

// responses names a tool inside a namespace NAMESPACE/TOOL.
func (m *Model) responses(body []byte) ([]any, error) {
	var request struct {
		Tools []responsesTool
		Input []struct {
			CallID string `json:"call_id"`
			Output json.RawMessage
			Tools  []responsesTool
		}
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return nil, err
	}
	m.seeNested("", request.Tools)
	for _, item := range request.Input {
		m.seeNested("", item.Tools)
		if item.CallID == callID && item.Output != nil {
			m.seen.Result = string(item.Output)
		}
	}
	item := object{"type": "message", "role": "assistant", "id": "msg_rig", "content": []any{object{"type": "output_text", "text": "done"}}}
	call := m.takeCall()
	if call != "" {
		item = object{"type": "function_call", "call_id": callID, "name": call, "arguments": "{}"}
	}
	var items []object
	for _, call := range m.nextCalls() {
		items = append(items, object{"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.argumentText()})
	}
	if items == nil {
		items = []object{item}
	}
	events := []any{object{"type": "response.created", "response": object{"id": "resp_rig"}}}
	for _, item := range items {
		called, _ := item["name"].(string)
		if namespace, name, nested := strings.Cut(called, "/"); nested {
			item["namespace"], item["name"] = namespace, name
		}
		events = append(events, object{"type": "response.output_item.done", "item": item})
	}
	usage := object{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
	return append(events, object{"type": "response.completed", "response": object{"id": "resp_rig", "usage": usage}}), nil
}

func (m *Model) seeNested(prefix string, tools []responsesTool) {
	for _, tool := range tools {
		if tool.Type == "namespace" {
			m.seeNested(tool.Name+"/", tool.Tools)
		} else {
			m.see(prefix + tool.Name)
		}
	}
}
