package history

import (
	"cmp"
	"slices"
	"strings"
)

type claudeRow struct {
	Type      string `json:"type"`
	Timestamp moment `json:"timestamp"`
	Cwd       string `json:"cwd"`
	SessionID string `json:"sessionId"`
	Message   ifFits[struct {
		Content ifFits[[]block] `json:"content"`
	}] `json:"message"`
}

// block is a part of a message in Anthropic's API, which other clients store too.
type block struct {
	Type      string `json:"type"`
	ID        string `json:"id"`
	Name      string `json:"name"`
	ToolUseID string `json:"tool_use_id"`
	Content   size   `json:"content"`
	IsError   bool   `json:"is_error"`
}

// Source: Claude Code 2.1 as run.
func readClaudeCode(c *collector) { c.walk("~/.claude/projects", endsIn(".jsonl"), readClaudeFile) }

func readClaudeFile(t *transcript) {
	isUnderway := false
	for line := range t.lines() {
		// The project is the folder of the first message: later ones follow the shell.
		if isUnderway && !(holds(line, `"mcp__`) && holds(line, `"tool_use"`)) && !t.mayEnd(line) {
			continue
		}
		var row claudeRow
		if !t.decode(line, &row) {
			continue
		}
		isMessage := row.Type == "user" || row.Type == "assistant"
		// Some files have only rows about other sessions.
		t.isKnown = t.isKnown || isMessage || slices.Contains([]string{"summary", "file-history-snapshot"}, row.Type) || row.Type != "" && row.SessionID != ""
		if isMessage {
			isUnderway, t.project = true, cmp.Or(t.project, row.Cwd)
			t.saw(row.Timestamp.Time)
			t.readBlocks(row.Message.value.Content.value, row.Timestamp, func(name string) bool { return strings.HasPrefix(name, "mcp__") })
			t.session = cmp.Or(t.session, claudeSession(t.steps, row.SessionID))
		}
	}
	t.sawLastRow()
}

// claudeSession names the session of PROJECT/SESSION.jsonl, PROJECT/SESSION/subagents/… or an older PROJECT/agent-….
func claudeSession(steps []string, inRow string) string {
	name := strings.TrimSuffix(steps[min(1, len(steps)-1)], ".jsonl")
	if strings.HasPrefix(name, "agent-") {
		return cmp.Or(inRow, name)
	}
	return name
}

func (t *transcript) readBlocks(blocks []block, at moment, isServers func(name string) bool) {
	for _, b := range blocks {
		switch {
		case b.Type == "tool_use" && isServers(b.Name):
			t.begin(record{Target: Target{Encoded: b.Name}, id: b.ID, from: at.Time})
		case b.Type == "tool_result":
			t.end(b.ToolUseID, at.Time, int(b.Content), b.IsError)
		}
	}
}
