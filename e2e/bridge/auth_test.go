package bridge_test

import (
	"flag"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

var withAuth = flag.Bool("auth", false, "run the conformance suite's auth scenarios")

// withLogins is a person who logs in, and does so again while the server cannot be used, three times at most.
func (s scenario) withLogins(mcpvet func(...string) *exec.Cmd, address string, use func() error) (err error) {
	// The suite takes this address for a client's metadata document, and never fetches it.
	args := []string{"login", address, "--store", "file", "--client-metadata", "https://conformance-test.local/client-metadata.json"}
	if s.ClientID != "" {
		args = append(args, "--client-id", s.ClientID, "--client-secret")
	}
	for range 3 {
		login := mcpvet(args...)
		login.Env, login.Stdin = append(login.Env, harness.Browser()), strings.NewReader(s.ClientSecret)
		err = login.Run()
		if err != nil {
			return err
		}
		err = use()
		if err == nil {
			return nil
		}
	}
	return err
}

// requiredAuthScenarios reads the suite's own list.
func requiredAuthScenarios(t *testing.T, revision string) (names []string) {
	text, err := os.ReadFile(filepath.Join(harness.NodeModules(t, "extra-conformance"), "@modelcontextprotocol/conformance/requirements", revision+".yaml"))
	hosttest.Must(t, err)
	for _, match := range regexp.MustCompile(`(?m)^\s*- (auth/\S+)`).FindAllStringSubmatch(string(text), -1) {
		names = append(names, match[1])
	}
	return names
}

func TestAuthScenarios(t *testing.T) {
	if !*withAuth {
		t.Skip("make test-login runs these")
	}
	passed, failed := map[string]bool{}, map[string]bool{}
	check := func(names []string, args ...string) {
		statuses := harness.Conformance(t, append([]string{"client", "--command", driverCommand(), "--timeout", "120000"}, args...)...)
		for _, name := range names {
			successes := 0
			for check, status := range statuses {
				switch {
				case !strings.HasPrefix(check, path.Base(name)+"/"):
				case status == "SUCCESS":
					successes++
				case status != "INFO" && status != "SKIPPED":
					failed[name] = true
					t.Errorf("%s: %s: %s", args, check, status)
				}
			}
			if successes == 0 {
				t.Errorf("%s: no check of %s passed", args, name)
				failed[name] = true
			}
			passed[name] = true
		}
		t.Logf("%s: %d scenarios", args, len(names))
	}
	for _, revision := range []string{"2025-11-25", "2026-07-28"} {
		check(requiredAuthScenarios(t, revision), "--requirements", revision)
	}
	for _, name := range []string{"auth/2025-03-26-oauth-metadata-backcompat", "auth/2025-03-26-oauth-endpoint-fallback"} {
		check([]string{name}, "--scenario", name)
	}
	maps.DeleteFunc(passed, func(name string, _ bool) bool { return failed[name] })
	t.Logf("%d auth scenarios pass", len(passed))
	if len(passed) < 27 {
		t.Error("that is fewer than 27")
	}
}
