package history

import (
	"cmp"
	"strings"
)

type copilotRow struct {
	Type      string `json:"type"`
	Timestamp moment `json:"timestamp"`
	Data      ifFits[struct {
		Context ifFits[struct {
			Cwd string `json:"cwd"`
		}] `json:"context"`

		ToolCallID string `json:"toolCallId"`
		ConfigName string `json:"mcpConfigServerName"`
		ServerName string `json:"mcpServerName"`
		ToolName   string `json:"mcpToolName"`
		Encoded    string `json:"toolName"`

		Success       *bool `json:"success"`
		Result        size  `json:"result"`
		ToolTelemetry struct {
			Metrics struct {
				Bytes float64 `json:"mcp_result_content_bytes"`
			} `json:"metrics"`
		} `json:"toolTelemetry"`
	}] `json:"data"`
}

// Source: Copilot CLI 1.0 as run.
func readCopilot(c *collector) {
	wanted := func(steps []string) bool {
		return len(steps) == 2 && steps[1] == "events.jsonl" || len(steps) == 1 && endsIn(".jsonl")(steps)
	}
	c.walk("~/.copilot/session-state", wanted, readCopilotFile)
}

func readCopilotFile(t *transcript) {
	for line := range t.lines() {
		if t.isKnown && !holds(line, `"tool.execution_start"`) && !t.mayEnd(line) {
			continue
		}
		var row copilotRow
		if !t.decode(line, &row) {
			continue
		}
		data, at := &row.Data.value, row.Timestamp.Time
		switch server := cmp.Or(data.ConfigName, data.ServerName); {
		case row.Type == "session.start":
			t.isKnown, t.session, t.project = true, t.steps[0], data.Context.value.Cwd
			t.saw(at)
		case row.Type == "tool.execution_start" && server != "":
			t.begin(record{Target: Target{Server: server, Tool: data.ToolName}, id: data.ToolCallID, from: at})
		case row.Type == "tool.execution_start" && strings.Contains(data.Encoded, "-"):
			// Copilot's own tools have no dash, so this is a server's whose raw names are missing.
			t.begin(record{Target: Target{Encoded: data.Encoded}, id: data.ToolCallID, from: at})
		case row.Type == "tool.execution_complete":
			uncut := int(data.ToolTelemetry.Metrics.Bytes)
			t.end(data.ToolCallID, at, cmp.Or(uncut, int(data.Result)), data.Success != nil && !*data.Success)
		}
	}
	t.sawLastRow()
}
