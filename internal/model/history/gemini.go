package history

import (
	"bytes"
	"cmp"
	"path/filepath"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
)

// geminiRow is the first row, a message, or the whole of an older file.
type geminiRow struct {
	SessionID   string `json:"sessionId"`
	StartTime   moment `json:"startTime"`
	LastUpdated moment `json:"lastUpdated"`

	ID        string `json:"id"`
	Timestamp moment `json:"timestamp"`
	ToolCalls []struct {
		ID            string `json:"id"`
		Name          string `json:"name"`
		DisplayName   string `json:"displayName"`
		Status        string `json:"status"`
		Timestamp     moment `json:"timestamp"`
		Result        size   `json:"result"`
		ResultDisplay size   `json:"resultDisplay"`
	} `json:"toolCalls"`

	Messages []geminiRow `json:"messages"`
}

// Source: Gemini CLI 0.72 as run. The single document of older versions rests on reports.
func readGemini(c *collector) {
	wanted := func(steps []string) bool {
		return len(steps) > 2 && steps[1] == "chats" && endsIn(".jsonl", ".json")(steps)
	}
	c.walk("~/.gemini/tmp", wanted, readGeminiFile)
}

func readGeminiFile(t *transcript) {
	root, _ := document.ReadText(t.beside(1, ".project_root")) // older versions name the folder only by its hash
	t.project = strings.TrimSpace(root)
	var row geminiRow
	if filepath.Ext(t.path) == ".json" {
		if t.whole(&row) {
			t.readGeminiRow(row)
		}
		return
	}
	for line := range t.lines() {
		row = geminiRow{}
		if (!t.isKnown || bytes.Contains(line, []byte(`Calls"`))) && t.decode(line, &row) {
			t.readGeminiRow(row)
		}
	}
	t.sawLastRow()
}

func (t *transcript) readGeminiRow(row geminiRow) {
	if row.SessionID != "" && !t.isKnown {
		t.isKnown, t.session = true, row.SessionID
		if isSubagent := len(t.steps) > 3; isSubagent {
			t.session = t.steps[2]
		}
		t.saw(row.StartTime.Time)
		t.saw(row.LastUpdated.Time)
	}
	for _, message := range row.Messages {
		t.readGeminiRow(message)
	}
	for _, call := range row.ToolCalls {
		target, isServers := geminiTarget(call.Name, call.DisplayName)
		if !isServers {
			continue
		}
		// The call's own time changes with its status, and the message's does not.
		r := record{Target: target, id: call.ID, from: row.Timestamp.Time, to: call.Timestamp.Time, failed: call.Status == "error"}
		if earlier := t.begun[r.id]; earlier != nil && earlier.from.Equal(r.from) {
			delete(t.begun, r.id)
		}
		r.bytes = int(cmp.Or(call.ResultDisplay, call.Result))
		t.begin(r)
	}
}

func geminiTarget(name, displayName string) (Target, bool) {
	shown, isServers := strings.CutSuffix(displayName, " MCP Server)")
	tool, server, isSplit := strings.Cut(shown, " (")
	if isServers && isSplit {
		return Target{Server: server, Tool: tool}, true
	}
	return Target{Encoded: name}, strings.HasPrefix(name, "mcp_")
}
