package history

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

type claudeRow struct {
	kind, cwd, sessionID string
	at                   moment
	blocks               ifFits[[]block]
}

// UnmarshalJSONFrom is written out, as these rows have many members that we skip, which is slower with tags.
func (r *claudeRow) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	return eachMember(d, func(name []byte) error {
		switch string(name) {
		case `"type"`:
			return readText(d, &r.kind)
		case `"cwd"`:
			return readText(d, &r.cwd)
		case `"sessionId"`:
			return readText(d, &r.sessionID)
		case `"timestamp"`:
			return r.at.UnmarshalJSONFrom(d)
		case `"message"`:
			return eachMember(d, func(name []byte) error {
				if string(name) == `"content"` {
					return r.blocks.UnmarshalJSONFrom(d)
				}
				return skip(d)
			})
		}
		return skip(d)
	})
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
	// A session's folder may have other logs beside its subagents' transcripts.
	isOther := len(t.steps) > 2 && !strings.HasPrefix(t.steps[len(t.steps)-1], "agent-")
	isUnderway, namesTools := false, false
	for line := range t.lines() {
		t.readClaudeSigns(line)
		if isUnderway && !mayCall(line) && !t.mayEnd(line) {
			continue
		}
		namesTools = namesTools || holds(line, `"mcp__`)
		var row claudeRow
		if !t.decode(line, &row) {
			continue
		}
		// Some files have only rows about other sessions.
		t.isKnown = t.isKnown || slices.Contains([]string{"summary", "file-history-snapshot"}, row.kind) || row.kind != "" && row.sessionID != ""
		if row.kind == "user" || row.kind == "assistant" {
			// The project is the folder of the first message: later ones follow the shell.
			isUnderway, t.project = true, cmp.Or(t.project, row.cwd)
			t.saw(row.at.Time)
			t.readBlocks(row.blocks.value, row.at, func(name string) bool { return strings.HasPrefix(name, "mcp__") })
			t.session = cmp.Or(t.session, claudeSession(t.steps, row.sessionID))
		}
	}
	t.isKnown = isUnderway || isOther || t.isKnown && !namesTools
	t.sawLastRow()
}

// mayCall spares itself the search through a result, where the start of the row shows that it is one.
func mayCall(line []byte) bool {
	const start = 400
	_, message, _ := bytes.Cut(line[:min(len(line), start)], []byte(`message":`))
	return !bytes.HasPrefix(message, []byte(`{"role":"user"`)) && holds(line, `"mcp__`) && holds(line, `"tool_use"`)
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
