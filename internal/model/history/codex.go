package history

import (
	"bytes"
	"cmp"
	"strings"
	"time"
)

type codexRow struct {
	Type      string `json:"type"`
	Timestamp moment `json:"timestamp"`
	Payload   ifFits[struct {
		Type string `json:"type"`
		// These three are of session_meta. A subagent has its parent's SessionID.
		ID        string `json:"id"`
		SessionID string `json:"session_id"`
		Cwd       string `json:"cwd"`

		Item      ifFits[codexCall] `json:"item"`
		StartedAt moment            `json:"started_at_ms"`

		// These are of function_call and its output, and of the older mcp_tool_call_end.
		CallID     string            `json:"call_id"`
		Name       string            `json:"name"`
		Namespace  string            `json:"namespace"`
		Output     size              `json:"output"`
		Invocation ifFits[codexCall] `json:"invocation"`
		Result     ifFits[struct {
			Ok  codexResult `json:"Ok"`
			Err size        `json:"Err"`
		}] `json:"result"`
	}] `json:"payload"`
}

type codexCall struct {
	Type   string              `json:"type"`
	ID     string              `json:"id"`
	Server string              `json:"server"`
	Tool   string              `json:"tool"`
	Status string              `json:"status"`
	Result ifFits[codexResult] `json:"result"`
}

type codexResult struct {
	Content size `json:"content"`
	IsError bool `json:"isError"`
}

// Source: Codex 0.177 as run. The older rows rest on reports.
func readCodex(c *collector) {
	for _, folder := range []string{"~/.codex/sessions", "~/.codex/archived_sessions"} {
		c.walk(folder, endsIn(".jsonl"), readCodexFile)
	}
}

func readCodexFile(t *transcript) {
	// One call may have up to three kinds of row. The first with raw names counts.
	ended := map[string]bool{}
	finish := func(id string, call codexCall, from, to time.Time, bytes size, failed bool) {
		delete(t.begun, id)
		if !ended[id] && !isCodexsOwn(call.Tool) {
			t.add(record{Target: Target{Server: call.Server, Tool: call.Tool}, id: id, from: from, to: to, bytes: int(bytes), failed: failed})
		}
		ended[id] = len(id) >= uniqueID
	}
	for line := range t.lines() {
		if t.isKnown && !bytes.Contains(line, []byte(`McpToolCall"`)) && !holds(line, `"mcp_`) && !t.mayEnd(line) {
			continue
		}
		var row codexRow
		if !t.decode(line, &row) {
			continue
		}
		p, at := &row.Payload.value, row.Timestamp.Time
		item, older := p.Item.value, p.Result.value
		switch name := p.Name; {
		case row.Type == "session_meta" && !t.isKnown:
			t.isKnown, t.session, t.project = true, cmp.Or(p.SessionID, p.ID, t.path), p.Cwd
			t.saw(at)
		case p.Type == "item_completed" && item.Type == "McpToolCall" && item.Server != "":
			finish(item.ID, item, cmp.Or(p.StartedAt.Time, at), at, item.Result.value.Content, item.Status == "failed")
		case p.Type == "mcp_tool_call_end" && p.Invocation.value.Server != "":
			finish(p.CallID, p.Invocation.value, at, at, older.Ok.Content, older.Ok.IsError || older.Err > 0)
		case p.Type == "function_call" && strings.HasPrefix(p.Namespace+name, "mcp__") && !ended[p.CallID]:
			if p.Namespace != "" {
				name = strings.TrimSuffix(p.Namespace, "__") + "__" + name
			}
			t.begin(record{Target: Target{Encoded: strings.ReplaceAll(name, "-", "_")}, id: p.CallID, from: at})
		case p.Type == "function_call_output":
			t.end(p.CallID, at, int(p.Output), false)
		case p.Type == "item_completed" && item.Type == "McpToolCall":
			t.all.note(strange, t.path)
		}
	}
	t.sawLastRow()
}

// isCodexsOwn tells the tools with which Codex lists resources, and which it records as a server's.
func isCodexsOwn(tool string) bool {
	return tool == "list_mcp_resources" || tool == "list_mcp_resource_templates"
}
