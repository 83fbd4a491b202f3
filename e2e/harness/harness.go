// Package harness runs end-to-end tests: the built binary beside real servers, clients and registries,
// all inside a network namespace that has loopback only.
package harness

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

const isolatedVariable = "MCPVET_TEST_ISOLATED"

// Main is the TestMain of every end-to-end package. It builds the binaries, unless variables name them, and runs the
// tests again in their own network namespace.
func Main(m *testing.M) {
	if os.Getenv(isolatedVariable) != "" {
		if err := raiseLoopback(); err != nil {
			fmt.Fprintln(os.Stderr, "cannot bring up loopback:", err)
			os.Exit(1)
		}
		os.Exit(m.Run())
	}
	err := rerunIsolated()
	var failed *exec.ExitError
	switch {
	case err == nil:
		os.Exit(0)
	case errors.As(err, &failed):
		os.Exit(1)
	case errors.Is(err, errNoNamespace) && !inCI():
		fmt.Println("SKIP:", err)
		os.Exit(0)
	}
	fmt.Fprintln(os.Stderr, err)
	os.Exit(1)
}

var errNoNamespace = errors.New("these tests need Linux with user namespaces allowed")

func rerunIsolated() error {
	dir, err := os.MkdirTemp("", "mcpvet-e2e")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := provideBinaries(dir); err != nil {
		return err
	}
	// Go caches a result only if the test logs the files that it read. That log would miss the binary's source and
	// every program that we start, so none is written.
	args := slices.DeleteFunc(slices.Clone(os.Args[1:]), func(arg string) bool { return strings.HasPrefix(arg, "-test.testlogfile=") })
	tests := exec.Command(os.Args[0], args...)
	tests.Env = append(os.Environ(), isolatedVariable+"=1")
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	if err := startIsolated(tests); err != nil {
		return fmt.Errorf("%w: %w", errNoNamespace, err)
	}
	return tests.Wait()
}

func inCI() bool { return os.Getenv("CI") != "" }

// Missing ends a test that lacks something: with a skip that says how to get it, or in CI with a failure.
func Missing(t testing.TB, what, howToInstall string) {
	t.Helper()
	if inCI() {
		t.Fatalf("%s is missing; install it with: %s", what, howToInstall)
	}
	t.Skipf("%s is missing; install it with: %s", what, howToInstall)
}

// Need finds a system program on PATH or in the checkout's .tools/bin.
func Need(t testing.TB, program, howToInstall string) string {
	t.Helper()
	for _, name := range []string{filepath.Join(hosttest.Repository(t), ".tools/bin", program), program} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, program, howToInstall)
	return ""
}

// NodeModules is the installed node_modules folder of one set of packages in e2e/testdata/npm.
func NodeModules(t testing.TB, set string) string {
	t.Helper()
	dir := filepath.Join(hosttest.Repository(t), "e2e/testdata/npm", set, "node_modules")
	if _, err := os.Stat(dir); err != nil {
		Missing(t, "the npm set "+set, "make npm-sets")
	}
	return dir
}

// Command prepares a program to run in the machine's project with its scratch home, this machine's PATH,
// the machine's other variables and nothing else but the race detector's settings.
func Command(t testing.TB, m host.Machine, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = m.WorkDir
	cmd.Env = append([]string{"HOME=" + m.Home, "MCPVET_HOME=" + m.Home}, m.Environ...)
	cmd.Env = append(cmd.Env, "PATH="+m.Getenv("PATH")+string(os.PathListSeparator)+os.Getenv("PATH"))
	if raceEnabled {
		cmd.Env = append(cmd.Env, failOnRace(t))
	}
	return cmd
}

// Result is what a finished program left.
type Result struct {
	Stdout, Stderr string
	Exit           int
}

// Run runs mcpvet on the machine.
func Run(t testing.TB, m host.Machine, args ...string) Result {
	t.Helper()
	return Finish(t, Command(t, m, Binary(), args...))
}

// Finish runs a prepared command to its end.
func Finish(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	var exited *exec.ExitError
	if err := cmd.Run(); err != nil && !errors.As(err, &exited) {
		t.Fatalf("cannot run %s: %v", cmd.Path, err)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Exit: cmd.ProcessState.ExitCode()}
}
