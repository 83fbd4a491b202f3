package agreement_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func TestFixMendsKeysAndTypes(t *testing.T) {
	const gemini, claude, opencode = ".gemini/settings.json", ".claude.json", ".config/opencode/opencode.json"
	const url = `"https://kb.example.com/mcp"`
	for name, c := range map[string]struct{ file, before, after string }{
		"stray space":        {gemini, `"httpUrl ": ` + url, `"httpUrl": ` + url},
		"wrong case":         {claude, `"Command": "node", "Args": ["--stdio"]`, `"command": "node", "args": ["--stdio"]`},
		"misspelled type":    {claude, `"Type": "sse", "url": ` + url, `"type": "sse", "url": ` + url},
		"type in capitals":   {claude, `"type": "SSE", "url": ` + url, `"type": "sse", "url": ` + url},
		"quoted number":      {claude, `"command": "node", "timeout": "9000"`, `"command": "node", "timeout": 9000`},
		"ample limit":        {gemini, `"command": "node", "Timeout": 900000`, `"command": "node", "timeout": 900000`},
		"deadly limit":       {gemini, `"command": "node", "Timeout": 30`, `"command": "node", "Timeout": 30`},
		"null":               {claude, `"command": "node", "env": null`, `"command": "node"`},
		"list of pairs":      {gemini, `"command": "node", "env": ["A=1"]`, `"command": "node", "env": {"A": "1"}`},
		"one tool":           {gemini, `"command": "node", "includeTools": "add"`, `"command": "node", "includeTools": ["add"]`},
		"arguments apart":    {opencode, `"type": "local", "command": ["node"], "args": ["--stdio"]`, `"type": "local", "command": ["node", "--stdio"]`},
		"overridden switch":  {opencode, `"type": "local", "command": ["node"], "enabled": true, "disabled": true`, `"type": "local", "command": ["node"], "enabled": false`},
		"switch moved apart": {gemini, `"command": "node", "disabled": true`, `"command": "node"`},
	} {
		t.Run(name, func(t *testing.T) {
			m := hosttest.New(t)
			install(t, m, "node")
			top := map[bool]string{true: "mcp", false: "mcpServers"}[c.file == opencode]
			wrap := func(entry string) string { return `{"` + top + `": {"a": {` + entry + `}}}` }
			hosttest.Write(t, m, "~/"+c.file, wrap(c.before))
			clitest.Run(t, m, "fix", "--yes").Expect(t, 0)
			got, err := os.ReadFile(filepath.Join(m.Home, c.file))
			if err != nil || strings.Join(strings.Fields(string(got)), "") != strings.ReplaceAll(wrap(c.after), " ", "") {
				t.Errorf("got %s, %v", got, err)
			}
			isOff := diagnosisOf(t, m, "a", "--no-spawn").Status == report.Off
			if isOff != strings.Contains(c.before, "disabled") {
				t.Errorf("off: %t", isOff)
			}
		})
	}
}

func TestAnEmptyURLInClaudeCodeIsAPlaceholder(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Write(t, m, "~/.claude.json", config(object{"a": object{"type": "http", "url": ""}}))
	if findings := scan(t, m).Findings; len(findings) > 0 {
		t.Errorf("got %+v", findings)
	}
	if d := diagnosisOf(t, m, "a"); d.Status != report.Off || !strings.Contains(string(d.Cause), "placeholder") {
		t.Errorf("got %+v", d)
	}
}

func TestAMisspelledKeyIsNeitherJudgedInPlaceOfTheRealOneNorPassedOn(t *testing.T) {
	m := hosttest.New(t)
	install(t, m, "node")
	hosttest.Write(t, m, "~/.copilot/mcp-config.json", config(object{
		"a": object{"command": "node", "Args": []string{"cover"}, "args": []string{"real"}, "ENV": object{"GREETING": "hello"}},
		"b": object{"Command": "node", "url": "https://kb.example.com/mcp", "disabled": true},
	}))
	rows := scan(t, m).Servers
	if len(rows) != 2 || rows[0].Args[0] != "real" || rows[1].URL == "" {
		t.Errorf("got %+v", rows)
	}
	cost(t, m)
	expectStarted(t, m, "real")
}
