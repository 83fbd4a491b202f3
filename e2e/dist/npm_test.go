package dist

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func testNPM(t *testing.T, out, version string) {
	registry := publish(t, out, version)
	m := registry.Attach(user(t))
	checkNPX(t, m)

	t.Run("without optional dependencies", func(t *testing.T) {
		hosttest.Write(t, m, "package.json", "{}")
		succeed(t, m, "npm", "install", "--no-audit", "--omit=optional", "mcpvet")
		checkRefusal(t, m, "--include=optional", "node_modules/.bin/mcpvet")
		succeed(t, m, "npm", "install", "--no-audit", "--include=optional", "mcpvet")
		checkScan(t, m, "node_modules/.bin/mcpvet")
		if strings.Contains(read(t, m.Project, "package-lock.json"), "hasInstallScript") {
			t.Error("a package has an install script")
		}
	})

	t.Run("from the tarballs", func(t *testing.T) {
		m := user(t)
		succeed(t, m, "npm", "install", "--global", "--offline", "--prefix", m.SystemRoot,
			filepath.Join(out, "npm/mcpvet-"+version+".tgz"), only(t, out, "npm/platforms/*.tgz"))
		launcher := hosttest.Path(m, "/bin/mcpvet")
		checkScan(t, m, launcher)
		testLauncher(t, m, launcher, only(t, m.SystemRoot, "lib/node_modules/@mcpvet/*/mcpvet"))
	})
}

// checkNPX runs the scan as a newcomer does, and returns the one binary that npm fetched for it.
func checkNPX(t *testing.T, m host.Machine) string {
	t.Helper()
	checkScan(t, m, "npx", "--yes", "mcpvet")
	return only(t, m.Home, ".npm/_npx/*/node_modules/@mcpvet/*/mcpvet*")
}

func only(t *testing.T, dir, pattern string) string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(dir, pattern))
	if len(paths) != 1 {
		t.Fatalf("want one %s, got %q", pattern, paths)
	}
	return paths[0]
}

func checkRefusal(t *testing.T, m host.Machine, advice, program string, args ...string) {
	t.Helper()
	got := harness.Finish(t, harness.Command(t, m, program, args...))
	if got.Exit != 3 || got.Stdout != "" || !strings.HasPrefix(got.Stderr, "mcpvet: ") || !strings.Contains(got.Stderr, advice) {
		t.Errorf("got %+v, want exit 3 and %q", got, advice)
	}
}

// testLauncher puts scripts in the binary's place, since they can show exactly what arrives and end in any way.
func testLauncher(t *testing.T, m host.Machine, launcher, binary string) {
	replaceBinary := func(script string) {
		if err := os.WriteFile(binary, []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
	}

	replaceBinary(`printf '[%s]' "$@" "$PWD" "$MCPVET_HOME"; cat >&2; exit 42`)
	cmd := harness.Command(t, m, launcher, "--version", "", "a b", `$(x) "*"`)
	cmd.Stdin = strings.NewReader("typed\n")
	want := harness.Result{Stdout: `[--version][][a b][$(x) "*"][` + m.WorkDir + "][" + m.Home + "]", Stderr: "typed\n", Exit: 42}
	if got := harness.Finish(t, cmd); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}

	const handles = `trap 'exit 11' INT; trap 'exit 12' TERM; trap 'exit 13' HUP; trap 'exit 14' QUIT; echo; for i in $(seq 300); do sleep 0.1; done`
	for _, c := range []struct {
		script string
		signal syscall.Signal
		ending string
	}{
		{handles, syscall.SIGINT, "exit status 11"},
		{handles, syscall.SIGTERM, "exit status 12"},
		{handles, syscall.SIGHUP, "exit status 13"},
		{handles, syscall.SIGQUIT, "exit status 14"},
		{"echo; exec sleep 30", syscall.SIGTERM, "signal: terminated"},
		{"echo; kill -KILL $$", 0, "signal: killed"},
		{"echo; kill -PIPE $$", 0, "exit status 141"},
	} {
		replaceBinary(c.script)
		if got := endingAfter(t, m, launcher, c.signal); got != c.ending {
			t.Errorf("%q after signal %d: got %q, want %q", c.script, c.signal, got, c.ending)
		}
	}

	elsewhere := hosttest.Write(t, m, "elsewhere.cjs", `Object.defineProperty(process, "arch", {value: "s390x"})`)
	checkRefusal(t, m, "linux-s390x; build one with Go:\n  go install", "node", "--require", elsewhere, launcher)

	if err := os.Chmod(binary, 0o600); err != nil {
		t.Fatal(err)
	}
	checkRefusal(t, m, "EACCES", launcher)
}

// endingAfter signals the launcher alone, once the binary has printed a line. Signal 0 is none.
func endingAfter(t *testing.T, m host.Machine, launcher string, signal syscall.Signal) string {
	t.Helper()
	cmd := harness.Command(t, m, launcher)
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	if _, err := bufio.NewReader(stdout).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
	_ = cmd.Wait()
	return cmd.ProcessState.String()
}
