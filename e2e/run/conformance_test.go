package run_test

import (
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func TestConformanceIsTheSameBehindTheRelay(t *testing.T) {
	m := hosttest.New(t)
	server := []string{filepath.Join(t.TempDir(), "everything-server")}
	expect(t, harness.Finish(t, exec.Command("go", "build", "-o", server[0], "github.com/modelcontextprotocol/go-sdk/conformance/everything-server")), 0)
	configure(t, m, server, nil)
	expect(t, harness.Run(t, m, "lock"), 0)
	for _, revision := range []string{"2025-11-25", "2026-07-28"} {
		score := func(words []string) map[string]string {
			web := httptest.NewServer(&front{start: func() *session { return open(t, command(t, m, words)) }, sessions: map[string]*backend{}})
			defer web.Close()
			return harness.Conformance(t, "server", "--url", web.URL, "--requirements", revision)
		}
		alone := score(server)
		// Forty starts under the race detector would double the time.
		relayed := score(append([]string{harness.ReleaseBinary()}, guarded(server, "--locked")[1:]...))
		if diff := cmp.Diff(alone, relayed); diff != "" {
			t.Errorf("%s, alone and behind the relay:\n%s", revision, diff)
		}
		counts := map[string]int{}
		for _, status := range alone {
			counts[status]++
		}
		t.Logf("%s: %v", revision, counts)
		// The front does not do all that HTTP asks, and the server lacks tasks. If most checks failed, equality would say nothing.
		if counts["SUCCESS"] < 2*counts["FAILURE"] {
			t.Errorf("%s: only %v", revision, counts)
		}
	}
	if !strings.Contains(logOf(m), `"tool":"test_sampling","outcome":"ok"`) {
		t.Error("the suite's calls did not pass through the relay")
	}
}
