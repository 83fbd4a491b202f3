package history

import (
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/model/client/known"
)

// Source: objectMutationLog.ts and the MCP service in microsoft/vscode. A file is a chat, or a log of changes to one.
// We look at each value that was ever set, since a call that was later undone was made all the same.
func readVSCode(c *collector) {
	isChat := endsIn(".jsonl", ".json")
	for _, user := range []string{"<app>/Code/User", "<app>/Code - Insiders/User", "<app>/VSCodium/User", "~/.vscode-server/data/User"} {
		c.walk(user+"/workspaceStorage", func(steps []string) bool { return len(steps) == 3 && steps[1] == "chatSessions" && isChat(steps) }, readVSCodeFile)
		c.walk(user+"/globalStorage/emptyWindowChatSessions", isChat, readVSCodeFile)
	}
}

func readVSCodeFile(t *transcript) {
	if len(t.steps) > 1 {
		var workspace struct {
			Folder string `json:"folder"`
		}
		t.decodeBeside(1, "workspace.json", &workspace)
		t.project = folderOfURI(workspace.Folder)
	}
	var chat map[string]any
	if filepath.Ext(t.path) == ".json" {
		if t.whole(&chat) {
			t.readVSCodeValue(chat)
		}
		return
	}
	for line := range t.lines() {
		var change struct {
			Value any `json:"v"`
		}
		if t.decode(line, &change) {
			t.readVSCodeValue(change.Value)
		}
	}
}

// readVSCodeValue takes a chat, a request, a part of a response, or a list of those.
func (t *transcript) readVSCodeValue(value any) {
	items, _ := value.([]any)
	for _, item := range items {
		t.readVSCodeValue(item)
	}
	fields, isObject := value.(map[string]any)
	if !isObject {
		return
	}
	t.isKnown = t.isKnown || fields["requests"] != nil
	if fields["requestId"] != nil {
		milliseconds, _ := fields["timestamp"].(float64)
		t.session = t.path
		t.saw(fromMilliseconds(int64(milliseconds)))
	}
	t.readVSCodeValue(fields["requests"])
	t.readVSCodeValue(fields["response"])
	source, _ := fields["source"].(map[string]any)
	if source["type"] != "mcp" || textOf(source["label"]) == "" {
		return
	}
	details, _ := fields["resultDetails"].(map[string]any)
	tool := vscodeTool(textOf(fields["toolId"]), textOf(source["serverLabel"]), textOf(source["label"]))
	// Only the request has a time, and its calls follow within the turn.
	const turn = 30 * time.Minute
	r := record{Target: Target{Server: textOf(source["label"]), Tool: tool}, id: textOf(fields["toolCallId"]), from: t.to, slack: turn}
	r.bytes, r.failed = lengthOfTexts(details["output"]), details["isError"] == true
	t.add(r)
}

func vscodeTool(id string, labels ...string) string {
	for _, label := range labels {
		rest, isOwn := strings.CutPrefix(id, known.VSCodeToolStem(label))
		tool, isWhole := strings.CutPrefix(strings.TrimLeft(rest, "0123456789"), "_")
		if label != "" && isOwn && isWhole {
			return tool
		}
	}
	return id
}

func textOf(value any) string {
	text, _ := value.(string)
	return text
}

func lengthOfTexts(output any) int {
	length := fullLength([]byte(textOf(output)))
	parts, _ := output.([]any)
	for _, part := range parts {
		fields, _ := part.(map[string]any)
		length += fullLength([]byte(textOf(fields["value"])))
	}
	return length
}

func folderOfURI(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" {
		return ""
	}
	if hasDrive := len(parsed.Path) > 2 && parsed.Path[2] == ':'; hasDrive {
		return filepath.FromSlash(parsed.Path[1:])
	}
	return parsed.Path
}
