package model

import (
	"crypto/rand"
	"encoding/json"
	"regexp"
	"slices"
)

// deferredName finds the tools that are only named, one a line, in a message.
var deferredName = regexp.MustCompile(`(?m)^mcp__\S+$`)

type anthropicBlock struct {
	Text      string
	ToolUseID string `json:"tool_use_id"`
	Content   json.RawMessage
}

func (m *Model) anthropic(body []byte) ([]any, error) {
	var request struct {
		Model    string
		Tools    []struct{ Name string }
		Messages []struct{ Content json.RawMessage }
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return nil, err
	}
	for _, tool := range request.Tools {
		m.see(tool.Name)
	}
	for _, message := range request.Messages {
		for _, block := range anthropicBlocks(message.Content) {
			m.see(deferredName.FindAllString(block.Text, -1)...)
			if block.ToolUseID == callID {
				m.seen.Result = string(block.Content)
			}
		}
	}
	calls := m.nextCalls()
	if len(request.Tools) > 0 && m.wanted() != "" {
		id, name, input := m.anthropicCall()
		calls = append(calls, scripted{id, name, input})
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	events := []any{object{"type": "message_start", "message": object{
		"id": "msg_" + rand.Text(), "type": "message", "role": "assistant", "content": []any{}, "model": request.Model, "usage": usage,
	}}}
	addBlock := func(index int, block, delta object) {
		events = append(events,
			object{"type": "content_block_start", "index": index, "content_block": block},
			object{"type": "content_block_delta", "index": index, "delta": delta},
			object{"type": "content_block_stop", "index": index})
	}
	stop := "tool_use"
	for i, call := range calls {
		addBlock(i, object{"type": "tool_use", "id": call.id, "name": call.name, "input": object{}}, object{"type": "input_json_delta", "partial_json": call.argumentText()})
	}
	if len(calls) == 0 {
		stop = "end_turn"
		addBlock(0, object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "done"})
	}
	return append(events, object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage}, object{"type": "message_stop"}), nil
}

// anthropicCall loads the wanted tool first where tools are deferred.
func (m *Model) anthropicCall() (id, name string, input object) {
	if !m.searched && slices.Contains(m.seen.Tools, "ToolSearch") {
		m.searched = true
		return "call_search", "ToolSearch", object{"query": "select:" + m.wanted()}
	}
	return callID, m.takeCall(), object{}
}

func anthropicBlocks(content json.RawMessage) []anthropicBlock {
	var blocks []anthropicBlock
	if err := json.Unmarshal(content, &blocks); err == nil {
		return blocks
	}
	var text string
	_ = json.Unmarshal(content, &text) // content of a third kind names no tools
	return []anthropicBlock{{Text: text}}
}
