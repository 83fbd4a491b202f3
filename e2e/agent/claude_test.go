package agent_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func claude(t *testing.T, m host.Machine, args ...string) *exec.Cmd {
	cmd := harness.Client(t, m, "claude-code", args...)
	cmd.Env = append(cmd.Env, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
	return cmd
}

func TestClaudeCodeConnects(t *testing.T) {
	t.Parallel()
	m := hosttest.New(t)
	write(t, m, "~/.claude.json", object{"projects": object{m.Project: object{"hasTrustDialogAccepted": true}}})
	succeed(t, claude(t, m, "mcp", "add", "--scope", "user", "mcpvet", "--", harness.Binary(), "serve"))
	if listed := succeed(t, claude(t, m, "mcp", "list")); !regexp.MustCompile(`(?m)^mcpvet: .* Connected$`).MatchString(listed) {
		t.Errorf("not connected:\n%s", listed)
	}
}

// marketplace is a copy of the part of the checkout that Claude Code installs from.
func marketplace(t *testing.T) string {
	dir := t.TempDir()
	for _, part := range []string{".claude-plugin", "plugin"} {
		if err := os.CopyFS(filepath.Join(dir, part), os.DirFS(filepath.Join(hosttest.Repository(t), part))); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestPluginValidatesInstallsAndReachesTheModel(t *testing.T) {
	t.Parallel()
	m, dir := hosttest.New(t), marketplace(t)
	wantIn(t, succeed(t, claude(t, m, "plugin", "validate", "--strict", dir)), "Validation passed")
	wantIn(t, succeed(t, claude(t, m, "plugin", "validate", "--strict", filepath.Join(dir, "plugin"))), "Validation passed")
	succeed(t, claude(t, m, "plugin", "marketplace", "add", dir))
	succeed(t, claude(t, m, "plugin", "install", "mcpvet@mcpvet"))

	// The stand-in for the model notes what it is sent, and refuses it.
	var mu sync.Mutex
	var prompts strings.Builder
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		_, _ = io.Copy(&prompts, r.Body)
		http.Error(w, `{"type":"error","error":{"type":"invalid_request_error","message":"no model here"}}`, http.StatusBadRequest)
	}))
	m.Environ = append(m.Environ, "ANTHROPIC_BASE_URL="+model.URL, "ANTHROPIC_API_KEY=none")
	said := harness.Finish(t, claude(t, m, "-p", "/audit-mcp-fleet --tier supporting"))
	model.Close()
	if prompts.Len() == 0 {
		t.Fatalf("the model was asked nothing: %+v", said)
	}
	wantIn(t, prompts.String(), "Their options: --tier supporting", "mcpvet:mcp-servers")
}

func TestPluginNamesRealCommands(t *testing.T) {
	t.Parallel()
	m := hosttest.New(t)
	for _, page := range []string{"commands/audit-mcp-fleet.md", "skills/mcp-servers/SKILL.md"} {
		text, err := os.ReadFile(filepath.Join(hosttest.Repository(t), "plugin", page))
		lines := regexp.MustCompile("`mcpvet ([^`]+)`").FindAllSubmatch(text, -1)
		if err != nil || len(lines) == 0 {
			t.Fatalf("%s names no command: %v", page, err)
		}
		for _, line := range lines {
			// Flags are parsed before help is given.
			args := strings.Fields(string(line[1]))
			if help := harness.Run(t, m, append(args, "--help")...); help.Exit != 0 || !strings.Contains(help.Stdout, "Usage:\n  mcpvet "+args[0]) {
				t.Errorf("%s: there is no %s\n%s", page, line[0], help.Stderr)
			}
		}
	}
}
