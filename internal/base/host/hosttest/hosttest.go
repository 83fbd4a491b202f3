// Package hosttest builds scratch machines for tests.
package hosttest

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
)

// New returns an empty Linux machine in a temporary folder, with a project in its home and a stopped clock.
func New(t testing.TB) host.Machine {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	project := filepath.Join(root, "home", "project")
	Must(t, os.MkdirAll(project, 0o700))
	return host.Machine{
		OS:         host.Linux,
		Home:       filepath.Dir(project),
		WorkDir:    project,
		Project:    project,
		Environ:    []string{"PATH=" + filepath.Join(root, "bin")},
		Now:        func() time.Time { return time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC) },
		SystemRoot: root,
	}
}

// Path places a name on the machine: "~/x" in the home folder, "/x" system-wide, anything else in the project.
func Path(m host.Machine, name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(m.Home, rest)
	}
	if strings.HasPrefix(name, "/") {
		return filepath.Join(m.SystemRoot, name)
	}
	return filepath.Join(m.Project, name)
}

// Write creates the file at Path(m, name), with its folders, and returns that path. A shell script skips the test on Windows.
func Write(t testing.TB, m host.Machine, name, content string) string {
	t.Helper()
	if strings.HasPrefix(content, "#!/bin/") {
		NeedsPOSIX(t, Scripts)
	}
	path := Path(m, name)
	Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	Must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// Install puts empty programs on the machine's PATH.
func Install(t testing.TB, m host.Machine, programs ...string) {
	t.Helper()
	for _, program := range programs {
		Must(t, os.Chmod(Write(t, m, "/bin/"+program, ""), 0o700))
	}
}

// Repository is the root of the checkout that the test runs in.
func Repository(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	Must(t, err)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("no go.mod above the working directory")
	return ""
}

// Shared finds material in ../shared, which belongs to its authors and is no part of the repository.
// The test is skipped where that folder is absent.
func Shared(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Repository(t), "../shared", name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("../shared/%s is not beside this checkout", name)
	}
	return path
}

// Must ends the test at an error in setting it up.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Repeatable is the TestMain of a package with property tests. They draw the same values in every run, unless
// -rapid.seed asks for others.
func Repeatable(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	m.Run()
}
