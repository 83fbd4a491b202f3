package history

import (
	"cmp"
	"fmt"
	"strings"
)

type cursorRow struct {
	Role    string `json:"role"`
	Message ifFits[struct {
		Content ifFits[[]struct {
			Type  string `json:"type"`
			Name  string `json:"name"`
			Input ifFits[struct {
				Server    string `json:"server"`
				Namespace string `json:"namespace"`
				ToolName  string `json:"toolName"`
			}] `json:"input"`
		}] `json:"content"`
	}] `json:"message"`
}

// Source: other people's parsers. A call has no id, time or result, and the project's folder is not spelled out.
func readCursor(c *collector) {
	wanted := func(steps []string) bool {
		return len(steps) > 2 && steps[1] == "agent-transcripts" && endsIn(".jsonl", ".txt")(steps)
	}
	c.walk("~/.cursor/projects", wanted, readCursorFile)
}

func readCursorFile(t *transcript) {
	t.hasNoTimes = true
	for line := range t.lines() {
		var row cursorRow
		if t.isKnown && !holds(line, `"tool_use"`) || !t.decode(line, &row) || row.Role == "" {
			continue
		}
		t.isKnown, t.session = true, stem(t.steps[2])
		for i, part := range row.Message.value.Content.value {
			input := part.Input.value
			server := cmp.Or(input.Server, input.Namespace)
			if part.Type == "tool_use" && (part.Name == "CallMcpTool" || part.Name == "CallDynamicTool") && server != "" {
				t.add(record{Target: Target{Server: cursorServer(server, t.steps[0]), Tool: input.ToolName}, id: fmt.Sprint(t.path, t.rows, i)})
			}
		}
	}
}

// cursorServer takes NAME from user-NAME or project-0-FOLDER-NAME. The project's slug ends in FOLDER.
func cursorServer(id, slug string) string {
	rest, inProject := strings.CutPrefix(id, "project-")
	if !inProject {
		return strings.TrimPrefix(id, "user-")
	}
	_, rest, _ = strings.Cut(rest, "-")
	dashed := strings.NewReplacer(".", "-", "_", "-", " ", "-").Replace
	for end := strings.LastIndexByte(rest, '-'); end > 0; end = strings.LastIndexByte(rest[:end], '-') {
		if strings.HasSuffix("-"+dashed(slug), "-"+dashed(rest[:end])) {
			return rest[end+1:]
		}
	}
	return id
}
