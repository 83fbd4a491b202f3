package model

import "encoding/json"

func (m *Model) gemini(body []byte) ([]any, error) {
	var request struct {
		Tools    []struct{ FunctionDeclarations []struct{ Name string } }
		Contents []struct {
			Parts []struct{ FunctionResponse json.RawMessage }
		}
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return nil, err
	}
	for _, group := range request.Tools {
		for _, tool := range group.FunctionDeclarations {
			m.see(tool.Name)
		}
	}
	for _, content := range request.Contents {
		for _, part := range content.Parts {
			if part.FunctionResponse != nil {
				m.seen.Result = string(part.FunctionResponse)
			}
		}
	}
	part := object{"text": "done"}
	if len(request.Tools) > 0 && m.wanted() != "" {
		part = object{"functionCall": object{"name": m.takeCall(), "args": object{}}}
	}
	var parts []any
	for _, call := range m.nextCalls() {
		parts = append(parts, object{"functionCall": object{"name": call.name, "args": call.arguments}})
	}
	if parts == nil {
		parts = []any{part}
	}
	return []any{object{
		"candidates":    []any{object{"content": object{"role": "model", "parts": parts}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
	}}, nil
}
