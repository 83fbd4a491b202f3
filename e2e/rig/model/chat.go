package model

import "encoding/json"

func (m *Model) chat(body []byte) ([]any, error) {
	var request struct {
		Model    string
		Tools    []struct{ Function, Custom struct{ Name string } }
		Messages []struct {
			Role    string
			Content json.RawMessage
		}
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return nil, err
	}
	for _, tool := range request.Tools {
		m.see(tool.Function.Name, tool.Custom.Name)
	}
	for _, message := range request.Messages {
		if message.Role == "tool" {
			m.seen.Result = string(message.Content)
		}
	}
	delta, finish := object{"role": "assistant", "content": "done"}, "stop"
	if len(request.Tools) > 0 && m.wanted() != "" {
		call := object{"index": 0, "id": callID, "type": "function", "function": object{"name": m.takeCall(), "arguments": "{}"}}
		delta, finish = object{"role": "assistant", "tool_calls": []any{call}}, "tool_calls"
	}
	var calls []any
	for i, call := range m.nextCalls() {
		calls = append(calls, object{"index": i, "id": call.id, "type": "function", "function": object{"name": call.name, "arguments": call.argumentText()}})
		delta, finish = object{"role": "assistant", "tool_calls": calls}, "tool_calls"
	}
	chunk := func(choice object) object {
		return object{"id": "chat_rig", "object": "chat.completion.chunk", "created": 1, "model": request.Model, "choices": []any{choice}}
	}
	last := chunk(object{"index": 0, "delta": object{}, "finish_reason": finish})
	last["usage"] = object{"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
	return []any{chunk(object{"index": 0, "delta": delta}), last, "[DONE]"}, nil
}
