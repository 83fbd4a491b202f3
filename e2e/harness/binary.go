package harness

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

const (
	releaseVariable = "MCPVET_TEST_BINARY"
	raceVariable    = "MCPVET_TEST_RACE_BINARY"
)

// Binary is the path of the mcpvet under test. It has the race detector if the tests do, except in benchmarks.
func Binary() string {
	if wantsRaceBinary() {
		return os.Getenv(raceVariable)
	}
	return ReleaseBinary()
}

// ReleaseBinary is mcpvet built as users get it, for tests of its system calls, start-up and packaging.
func ReleaseBinary() string { return os.Getenv(releaseVariable) }

func wantsRaceBinary() bool { return raceEnabled && flag.Lookup("test.bench").Value.String() == "" }

// provideBinaries builds in dir each binary that no variable names, and sets that variable.
func provideBinaries(dir string) error {
	flag.Parse()
	if err := provide(releaseVariable, filepath.Join(dir, "mcpvet"), "CGO_ENABLED=0", "-trimpath"); err != nil || !wantsRaceBinary() {
		return err
	}
	return provide(raceVariable, filepath.Join(dir, "race", "mcpvet"), "CGO_ENABLED=1", "-race")
}

func provide(variable, path, cgo, mode string) error {
	if os.Getenv(variable) != "" {
		return nil
	}
	build := exec.Command("go", "build", mode, "-o", path, "github.com/mcpvet/mcpvet/cmd/mcpvet")
	build.Env = append(os.Environ(), cgo)
	if output, err := build.CombinedOutput(); err != nil {
		// Not wrapped, since Main takes an exit status for failed tests, which have said why.
		return fmt.Errorf("cannot build mcpvet: %s\n%s", err.Error(), output)
	}
	return os.Setenv(variable, path)
}

// failOnRace gives the setting with which a race in a program, or in one that it starts, fails the test. Reports go to
// files, because a test need not look at the exit code or stderr. The detector's second of sleep at each exit is off.
func failOnRace(t testing.TB) string {
	dir := t.TempDir()
	t.Cleanup(func() {
		reports, _ := os.ReadDir(dir)
		for _, report := range reports {
			text, _ := os.ReadFile(filepath.Join(dir, report.Name()))
			t.Errorf("a program that this test ran has a data race:\n%s", text)
		}
	})
	return fmt.Sprintf("GORACE=atexit_sleep_ms=0 log_path=%q", filepath.Join(dir, "race"))
}
