// Package teams checks the report's formats with the programs that read them, and the action with its linter.
package teams

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func TestMain(m *testing.M) { harness.Main(m) }

var formats = []string{"--json", "--jsonl", "--md", "--html", "--sarif", "--cyclonedx"}

// run gives what mcpvet prints, whether or not it finds anything.
func run(t testing.TB, m host.Machine, args ...string) string {
	t.Helper()
	result := harness.Run(t, m, args...)
	if result.Exit > 1 || result.Exit < 0 {
		t.Fatalf("mcpvet %q: exit %d\n%s", args, result.Exit, result.Stderr)
	}
	return result.Stdout
}

func decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in:\n%.2000s", err, text)
	}
	return value
}

func encode(t testing.TB, value any) string {
	t.Helper()
	text, err := json.MarshalIndent(value, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

type object = map[string]any

func command(words ...string) object { return object{"command": words[0], "args": words[1:]} }

func writeServers(t testing.TB, m host.Machine, name string, servers object) {
	t.Helper()
	hosttest.Write(t, m, name, encode(t, object{"mcpServers": servers}))
}

func ourFile(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(hosttest.Repository(t), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// examples gives a page's code blocks in one language.
func examples(t *testing.T, page, language string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(ourFile(t, page), -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}
