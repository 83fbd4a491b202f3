// Package registry runs the built binary against a real npm registry that holds real tarballs, a real OCI registry,
// and fakes of PyPI, OSV, GitHub and the MCP registry.
package registry

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func TestMain(m *testing.M) { harness.Main(m) }

type check struct{ Check, Status, Detail string }

type result struct {
	Target, Status, Resolved string
	UsedBy                   []string `json:"used_by"`
	Checks                   []check
}

// runJSON runs mcpvet with --json, checks its exit code and the output's schema, and decodes the output.
func runJSON(t *testing.T, m host.Machine, kind string, exit int, into any, args ...string) {
	t.Helper()
	run := harness.Run(t, m, append(args, "--json")...)
	if run.Exit != exit {
		t.Errorf("%v: exit %d, want %d\n%s%s", args, run.Exit, exit, run.Stdout, run.Stderr)
	}
	schema, err := jsonschema.NewCompiler().Compile(filepath.Join(hosttest.Repository(t), "docs/schemas", kind+".schema.json"))
	if err != nil {
		t.Fatal(err)
	}
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(run.Stdout))
	if err != nil {
		t.Fatalf("%v: %v\n%s", args, err, run.Stderr)
	}
	if err := schema.Validate(document); err != nil {
		t.Error(err)
	}
	if err := json.Unmarshal([]byte(run.Stdout), into); err != nil {
		t.Fatal(err)
	}
}

func verify(t *testing.T, m host.Machine, exit int, args ...string) []result {
	t.Helper()
	var document struct{ Results []result }
	runJSON(t, m, "verify", exit, &document, append([]string{"verify"}, args...)...)
	return document.Results
}

// expect verifies one target, and wants its status to come from a check whose "name: detail" has that text.
func expect(t *testing.T, m host.Machine, exit int, status, text string, args ...string) {
	t.Helper()
	r := verify(t, m, exit, args...)[0]
	if r.Status != status || !slices.ContainsFunc(r.Checks, func(c check) bool { return c.Status == status && strings.Contains(c.Check+": "+c.Detail, text) }) {
		t.Errorf("%v: want %s with %q, got %+v", args, status, text, r)
	}
}

// overlay is the user's stored catalog data, or "".
func overlay(m host.Machine) string {
	text, _ := os.ReadFile(filepath.Join(m.StateDir(), "catalog.json"))
	return string(text)
}
