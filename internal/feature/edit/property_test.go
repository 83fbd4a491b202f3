package edit_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

// A layout is a file whose entries may each take any of several forms, with § for the name.
type layout struct {
	client, file, head, between, tail string
	forms                             []string
}

func TestCommandsLeaveOtherBytesAlone(t *testing.T) {
	t.Parallel()
	inJSON := []string{`"§":{"command":"node"}`, "\t\"§\" : {\n\t\t\"url\": \"https://\\u0061.example.com\", \"n\": 1.50\n\t}"}
	for syntax, l := range map[string]layout{
		"JSON": {"cursor", ".cursor/mcp.json", `{"z": [], "mcpServers": {`, ",", "}}", inJSON},
		"JSONC": {"vscode", ".vscode/mcp.json", "// top\n{\"servers\": {\n", ",\n// next\n", ",\n}, /* end */ }", append(inJSON,
			"  \"§\": { // why\n    \"command\": \"node\", \"args\": [\"//\",],\n  }")},
		"TOML": {"codex", ".codex/config.toml", "# top\nmodel='x'\n", "\n\n", "\n[other] # end", []string{
			"[mcp_servers.§] # why\ncommand='node'\n[mcp_servers.§.env]\nA = \"\"\"\n[b]\"\"\"", "  [ mcp_servers.\"§\" ]\n  command = \"node\"\n  env = {A='1'}"}},
		"YAML": {"goose", "~/.config/goose/config.yaml", "---\n# top\nextensions:\n", "\n", "\nother: 1 # end", []string{
			"  §: {type: stdio, cmd: node}", "  \"§\":\n      type: stdio # why\n      cmd: node\n      args:\n      - |\n        a: b"}},
	} {
		t.Run(syntax, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(1, 2))
			pick := func(texts ...string) string { return texts[random.IntN(len(texts))] }
			for range 8 {
				m, lineEnd := hosttest.New(t), pick("\n", "\r\n")
				ended := func(text string) string { return strings.ReplaceAll(text, "\n", lineEnd) }
				entries := make([]string, 1+random.IntN(4))
				for i := range entries {
					entries[i] = ended(strings.ReplaceAll(pick(l.forms...), "§", fmt.Sprint("s", i)))
				}
				original := pick("", "\uFEFF") + ended(l.head) + strings.Join(entries, ended(l.between)) + ended(l.tail) + pick("", lineEnd)
				hosttest.Write(t, m, l.file, original)
				run(t, m, "install --as added -y --env A --client "+l.client+" -- node").Expect(t, 0)
				if got := read(t, m, l.file); !strings.Contains(got, "added") || !isSubsequence(original, got) {
					t.Fatalf("installing into %q gave %q", original, got)
				}
				if run(t, m, "undo -y").Expect(t, 0); read(t, m, l.file) != original {
					t.Fatalf("undo gave %q, want %q", read(t, m, l.file), original)
				}
				gone := random.IntN(len(entries))
				run(t, m, fmt.Sprint("remove -y s", gone)).Expect(t, 0)
				got := read(t, m, l.file)
				isLost := func(entry string) bool { return !strings.Contains(got, strings.TrimSpace(entry)) }
				if strings.Contains(got, fmt.Sprint("s", gone)) || slices.ContainsFunc(slices.Delete(entries, gone, gone+1), isLost) {
					t.Fatalf("removing s%d from %q gave %q", gone, original, got)
				}
			}
		})
	}
}
