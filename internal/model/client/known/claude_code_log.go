package known

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Claude Code has a folder for each project and server, and in it a file for each run.
var claudeCodeLog = client.Log{
	Files: []string{
		"~/.cache/claude-cli-nodejs/*/mcp-logs-*/*.jsonl",
		"~/Library/Caches/claude-cli-nodejs/*/mcp-logs-*/*.jsonl",
		"<local>/claude-cli-nodejs/Cache/*/mcp-logs-*/*.jsonl",
	},
	Owns: func(file, server string) bool {
		dashed := strings.ReplaceAll(strings.TrimPrefix(permissionName(server), "mcp__"), "_", "-")
		return filepath.Base(filepath.Dir(file)) == "mcp-logs-"+dashed
	},
	Failure: func(lines []string, _ string) (text string, at time.Time) {
		for _, line := range slices.Backward(lines) {
			var row struct {
				Event, Error, Debug string
				Timestamp           time.Time
			}
			_ = json.Unmarshal([]byte(line), &row) // any other line is no event
			switch {
			case text == "" && row.Event == "dial_failed":
				text, at = cmp.Or(row.Error, row.Debug), row.Timestamp
			case text == "", row.Event == "dial_start", row.Event == "dial_failed":
				return text, at
			case row.Event == "server_stderr":
				return text + ". " + cmp.Or(row.Error, row.Debug), at
			}
		}
		return text, at
	},
}
