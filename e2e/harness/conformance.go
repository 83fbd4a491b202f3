package harness

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

// Conformance runs the protocol's official suite, such as with "server", "--url", URL, and gives the status of each check
// under "scenario/check".
func Conformance(t testing.TB, args ...string) map[string]string {
	t.Helper()
	node := filepath.Join(hosttest.Repository(t), ".tools/node-24/bin/node")
	suite := filepath.Join(hosttest.Repository(t), "e2e/testdata/npm/extra-conformance/node_modules/.bin/conformance")
	for _, path := range []string{node, suite} {
		if _, err := os.Stat(path); err != nil {
			Missing(t, path, "make conformance-tools")
		}
	}
	results := t.TempDir()
	ran := Finish(t, Command(t, hosttest.New(t), node, append(append([]string{suite}, args...), "--output-dir", results)...))
	files, _ := filepath.Glob(filepath.Join(results, "*", "checks.json"))
	nested, _ := filepath.Glob(filepath.Join(results, "*", "*", "checks.json"))
	statuses := map[string]string{}
	for _, file := range append(files, nested...) {
		var checks []struct{ ID, Status string }
		text, err := os.ReadFile(file)
		hosttest.Must(t, err)
		hosttest.Must(t, json.Unmarshal(text, &checks))
		scenario := regexp.MustCompile(`-\d{4}-\d\d-\d\dT.*`).ReplaceAllString(filepath.Base(filepath.Dir(file)), "")
		for _, check := range checks {
			// A check may be made several times, and the weightiest outcome then stays.
			weights := []string{"SUCCESS", "WARNING", "FAILURE"}
			if name := scenario + "/" + check.ID; slices.Index(weights, check.Status) >= slices.Index(weights, statuses[name]) {
				statuses[name] = check.Status
			}
		}
	}
	if len(statuses) == 0 {
		t.Fatalf("the suite made no check:\n%s%s", ran.Stdout, ran.Stderr)
	}
	return statuses
}
