// These tests hold that all commands give one answer: whether an entry loads, what it starts, and whether it may.
package agreement_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

func TestMain(m *testing.M) {
	mock.Intercept()
	hosttest.Repeatable(m)
}

type object = map[string]any

// install puts programs on the PATH that note their last argument and $GREETING when they start, and then fail.
func install(t testing.TB, m host.Machine, programs ...string) {
	script := "#!/bin/sh\nfor last; do :; done\necho \"$last$GREETING\" >> " + hosttest.Path(m, "/started") + "\nexit 1\n"
	for _, program := range programs {
		if err := os.Chmod(hosttest.Write(t, m, "/bin/"+program, script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
}

// started lists what the installed programs have noted since it was last asked.
func started(m host.Machine) []string {
	log := hosttest.Path(m, "/started")
	text, _ := os.ReadFile(log)
	os.Remove(log)
	return slices.Compact(slices.Sorted(strings.FieldsSeq(string(text))))
}

// trustInGemini spares a test the question that Gemini CLI asks of each new folder.
func trustInGemini(t testing.TB, m host.Machine) {
	hosttest.Write(t, m, "~/.gemini/trustedFolders.json", fmt.Sprintf(`{%q: "TRUST_FOLDER"}`, m.Project))
}

func entry(command string, args ...string) object {
	return object{"command": command, "args": append([]string{}, args...)}
}

func config(servers object) string {
	text, _ := json.Marshal(object{"mcpServers": servers})
	return string(text)
}

func decode[Document any](t testing.TB, r clitest.Result) (document Document) {
	t.Helper()
	if err := json.Unmarshal([]byte(r.Stdout), &document); err != nil {
		t.Fatalf("%v in:\n%s%s", err, r.Stdout, r.Stderr)
	}
	return document
}

func scan(t testing.TB, m host.Machine, args ...string) report.Report {
	t.Helper()
	return decode[report.Report](t, clitest.Run(t, m, append([]string{"scan", "--json"}, args...)...))
}

func cost(t testing.TB, m host.Machine, args ...string) report.Probe {
	t.Helper()
	return decode[report.Probe](t, clitest.Run(t, m, append([]string{"cost", "--json"}, args...)...))
}

func has(findings []report.Finding, rule, server string) bool {
	return slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Rule == rule && string(f.Server) == server })
}

func expectStarted(t testing.TB, m host.Machine, want ...string) {
	t.Helper()
	if got := started(m); !slices.Equal(got, want) {
		t.Errorf("started %q, want %q", got, want)
	}
}
