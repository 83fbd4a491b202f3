package known

import (
	"crypto/sha1"
	"encoding/hex"
	"slices"
	"strings"
)

// ToolNamer gives the name under which a client's model calls a server's tool. For no tool, it gives what all those names start with.
type ToolNamer func(server, tool string) string

// ClaudeToolName is Claude Code's ToolNamer.
func ClaudeToolName(server, tool string) string {
	return permissionName(server) + "__" + plainName(tool, "")
}

// CodexToolName is Codex's ToolNamer.
func CodexToolName(server, tool string) string {
	return strings.ReplaceAll(ClaudeToolName(server, tool), "-", "_")
}

// GeminiToolName is Gemini CLI's ToolNamer. A long name loses its middle.
func GeminiToolName(server, tool string) string {
	const kept = 30
	name := "mcp_" + strings.TrimPrefix(plainName(server+"_"+tool, ".:"), "mcp_")
	if len(name) > geminiLongestName {
		return name[:kept] + "..." + name[len(name)-kept:]
	}
	return name
}

// OpencodeToolName is opencode's ToolNamer.
func OpencodeToolName(server, tool string) string {
	return opencodePrefix(server) + plainName(tool, "")
}

// CopilotToolName is Copilot CLI's ToolNamer.
func CopilotToolName(server, tool string) string {
	const longest = 64
	name := strings.Map(func(r rune) rune {
		if plainName(string(r), "") != string(r) {
			return '-'
		}
		return r
	}, server+"-"+tool)
	return name[:min(len(name), longest)]
}

// ClineToolName is Cline's ToolNamer. Source: name-transform.ts in cline/cline.
func ClineToolName(server, tool string) string {
	const longest, hashLength = 64, 8
	raw := server + "__" + tool
	name := underscoreRuns(raw, "")
	if name == raw && len(name) <= longest {
		return name
	}
	name = name[:min(len(name), longest-1-hashLength)]
	if tool == "" {
		return name
	}
	sum := sha1.Sum([]byte(raw))
	return name + "_" + hex.EncodeToString(sum[:hashLength/2])
}

// VSCodeToolStem is what VS Code's ids of a server's tools start with. A number may follow it, and then an underscore.
// Source: McpPrefixGenerator in microsoft/vscode.
func VSCodeToolStem(server string) string {
	const longest = 13
	name := underscoreRuns(strings.ToLower(server), ".")
	return "mcp_" + name[:min(len(name), longest)]
}

// underscoreRuns is plainName with one underscore for each run of other characters.
func underscoreRuns(name, also string) string {
	var plain strings.Builder
	inRun := false
	for _, r := range name {
		kept := plainName(string(r), also)
		isOther := kept != string(r)
		if !isOther || !inRun {
			plain.WriteString(kept)
		}
		inRun = isOther
	}
	return plain.String()
}

// plainName puts _ for each character that is no ASCII letter or digit, no - and none of also.
func plainName(name, also string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' || r < 0x80 && r|0x20 >= 'a' && r|0x20 <= 'z' || strings.ContainsRune(also, r) {
			return r
		}
		return '_'
	}, name)
}

// plainNames gives the names that a client makes of a server's tools.
func plainNames(prefix string, tools []string) []string {
	var names []string
	for _, tool := range tools {
		names = append(names, prefix+plainName(tool, ""))
	}
	return names
}

// permissionName is how permission rules name a server. Its tools follow after two more underscores.
func permissionName(server string) string { return "mcp__" + plainName(server, "") }

// namesToolOf reports whether a tool's full name is that server's, and not that of another with a longer name.
func namesToolOf(name, server string, others []string, prefixOf func(server string) string) bool {
	prefix := prefixOf(server)
	return strings.HasPrefix(name, prefix) && !slices.ContainsFunc(others, func(other string) bool {
		return len(prefixOf(other)) > len(prefix) && strings.HasPrefix(name, prefixOf(other))
	})
}
