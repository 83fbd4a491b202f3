package bridge_test

import (
	"os"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
)

// The required client scenarios that need no login.
var requiredScenarios = map[string][]string{
	"2025-11-25": {"initialize", "tools_call", "elicitation-sep1034-client-defaults", "sse-retry"},
	"2026-07-28": {
		"tools_call", "request-metadata", "sep-2322-client-request-state", "http-standard-headers", "http-custom-headers",
		"http-invalid-tool-headers", "json-schema-ref-no-deref",
	},
}

func TestRequiredClientScenarios(t *testing.T) {
	if os.Getenv("MCPVET_TEST_BRIDGE") == "" {
		t.Skip("make test-bridge runs this")
	}
	for revision, scenarios := range requiredScenarios {
		for _, name := range scenarios {
			t.Run(revision+"/"+name, func(t *testing.T) {
				passed := 0
				for check, status := range harness.Conformance(t, "client", "--command", driverCommand(), "--scenario", name, "--spec-version", revision) {
					if status == "SUCCESS" {
						passed++
					} else if status != "INFO" && status != "SKIPPED" {
						t.Errorf("%s: %s", check, status)
					}
				}
				t.Logf("%d checks pass", passed)
				if passed == 0 {
					t.Error("nothing was checked")
				}
			})
		}
	}
}
