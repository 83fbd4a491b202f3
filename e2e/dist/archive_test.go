package dist

import (
	"debug/buildinfo"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

// TestThisPlatform packs the release build that the harness has, so that nothing large is compiled again.
func TestThisPlatform(t *testing.T) {
	const version = "1.2.3"
	m := builder(t)
	m.WorkDir, m.Environ = hosttest.Repository(t), append(m.Environ, "CGO_ENABLED=0")
	packaging, out := hosttest.Path(m, "packaging"), hosttest.Path(m, "dist")
	succeed(t, m, "go", "build", "-buildvcs=false", "-o", packaging, "./packaging")

	for _, bad := range []string{"", "1.2", "v1.2.3", "1.2.3 -X main.other=x"} {
		got := harness.Finish(t, harness.Command(t, m, packaging, "-version", bad, "-binary", harness.ReleaseBinary(), "-out", out))
		if got.Exit != 1 || !strings.Contains(got.Stderr, "is not a version") {
			t.Errorf("version %q: exit %d, %s", bad, got.Exit, got.Stderr)
		}
	}

	earlier := []string{
		hosttest.Write(t, m, "dist/mcpvet_1.0.0_windows_amd64.zip", ""),
		hosttest.Write(t, m, "dist/npm/mcpvet-1.0.0.tgz", ""),
		hosttest.Write(t, m, "dist/npm/platforms/mcpvet-linux-x64-1.0.0.tgz", ""),
	}
	foreign := hosttest.Write(t, m, "dist/notes.txt", "mine")
	succeed(t, m, packaging, "-version", version, "-binary", harness.ReleaseBinary(), "-out", out)
	for _, path := range earlier {
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s would be released with %s", path, version)
		}
	}
	if read(t, foreign) != "mine" {
		t.Error("a file that is no part of a release was changed")
	}

	t.Run("archive", func(t *testing.T) {
		checkScan(t, user(t), unpack(t, out, version, runtime.GOOS, runtime.GOARCH))
	})
	t.Run("npm", func(t *testing.T) { testNPM(t, out, version) })
}

// unpack verifies and opens an archive with the system's tools, checks what it holds, and returns the binary's path.
func unpack(t *testing.T, out, version, goos, goarch string) string {
	t.Helper()
	m := hosttest.New(t)
	folder := "mcpvet_" + version + "_" + goos + "_" + goarch
	archive, program, extract := folder+".tar.gz", "mcpvet", []string{"tar", "-xzf"}
	if goos == "windows" {
		archive, program, extract = folder+".zip", "mcpvet.exe", []string{harness.Need(t, "unzip", "apt-get install unzip"), "-q"}
	}
	hosttest.Write(t, m, archive, read(t, out, archive))
	if got := succeed(t, m, "sha256sum", "--check", "--ignore-missing", filepath.Join(out, "checksums.txt")); got != archive+": OK\n" {
		t.Errorf("sha256sum says %q", got)
	}
	succeed(t, m, extract[0], extract[1], archive)

	dir := hosttest.Path(m, folder)
	marks := map[string]string{
		program:                    "known-vulnerable-package",
		"LICENSE":                  "MIT License",
		"README.md":                "# mcpvet",
		"THIRD_PARTY_LICENSES.txt": "Go runtime and standard library",
		"completions/mcpvet.bash":  "__start_mcpvet",
		"completions/_mcpvet":      "#compdef mcpvet",
		"completions/mcpvet.fish":  "complete -c mcpvet",
		"completions/mcpvet.ps1":   "Register-ArgumentCompleter",
	}
	got, want := map[string]bool{}, map[string]bool{}
	for name := range marks {
		want[name] = true
	}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			got[name] = strings.Contains(read(t, dir, name), marks[name])
		}
		return err
	})
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Fatalf("%s: %v, files with the right content (-want +got):\n%s", archive, err, diff)
	}

	binary := filepath.Join(dir, program)
	checkLicenses(t, binary, read(t, dir, "THIRD_PARTY_LICENSES.txt"))
	return binary
}

// checkLicenses compares the notices with the linker's own record of modules.
func checkLicenses(t *testing.T, binary, notices string) {
	t.Helper()
	info, err := buildinfo.ReadFile(binary)
	if err != nil || len(info.Deps) == 0 {
		t.Fatalf("%s names no modules: %v", binary, err)
	}
	for _, module := range info.Deps {
		if !strings.Contains(notices, "==== "+module.Path+" "+module.Version+": ") {
			t.Errorf("no licence of %s %s", module.Path, module.Version)
		}
	}
	if !strings.Contains(notices, "Apache License") || strings.Contains(notices, "pgregory.net/rapid") {
		t.Error("the notices lack the licences' text, or name a module that only tests use")
	}
}
