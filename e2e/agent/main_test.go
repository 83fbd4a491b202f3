// Package agent_test runs mcpvet serve and the plugin with the SDK's client and with Claude Code, with loopback only.
package agent_test

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

func TestMain(m *testing.M) {
	mock.Intercept()
	harness.Main(m)
}

type object = map[string]any

func write(t *testing.T, m host.Machine, file string, value any) {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	hosttest.Write(t, m, file, string(data))
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return value
}

func succeed(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	result := harness.Finish(t, cmd)
	if result.Exit != 0 {
		t.Fatalf("%v: exit %d\n%s%s", cmd.Args, result.Exit, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%.4000s", part, text)
		}
	}
}
