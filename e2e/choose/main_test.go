// Package choose tests recommend, search and wrap through the built binary.
package choose

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func TestMain(m *testing.M) { harness.Main(m) }

func run(t testing.TB, m host.Machine, exit int, args ...string) harness.Result {
	t.Helper()
	result := harness.Run(t, m, args...)
	if result.Exit != exit {
		t.Fatalf("mcpvet %q: exit %d, want %d\n%s%s", args, result.Exit, exit, result.Stdout, result.Stderr)
	}
	return result
}

// document runs a command with --json, and checks its output against the published schema.
func document[T any](t testing.TB, m host.Machine, kind string, args ...string) (decoded T) {
	t.Helper()
	text := run(t, m, 0, append([]string{args[0], "--json"}, args[1:]...)...).Stdout
	schema, err := jsonschema.NewCompiler().Compile(filepath.Join(hosttest.Repository(t), "docs/schemas", kind+".schema.json"))
	must(t, err)
	instance, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	must(t, err)
	must(t, schema.Validate(instance))
	must(t, json.Unmarshal([]byte(text), &decoded))
	return decoded
}

func advice(t testing.TB, m host.Machine, args ...string) report.Advice {
	t.Helper()
	return document[report.Advice](t, m, "recommend", args...)
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
