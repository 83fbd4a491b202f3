package harness

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

// Released is the last release's binary, which make builds once from the git history.
func Released(t testing.TB) string {
	t.Helper()
	build := exec.Command("make", "--silent", "--no-print-directory", "-C", hosttest.Repository(t), "released")
	// The flags of a make that runs the tests would mix its messages into the answer.
	build.Env = append(os.Environ(), "MAKEFLAGS=")
	result := Finish(t, build)
	path := strings.TrimSpace(result.Stdout)
	switch {
	case result.Exit != 0:
		t.Fatalf("`make released` failed, perhaps for want of a network; run it by itself:\n%s", result.Stderr)
	case path == "":
		t.Skip("the released commit is not in this checkout's history; in a shallow clone, run `git fetch --unshallow`")
	}
	return path
}
