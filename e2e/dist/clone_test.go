package dist

import (
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func TestFreshClone(t *testing.T) {
	goreleaser := os.Getenv("MCPVET_TEST_GORELEASER")
	if goreleaser == "" {
		t.Skip("this compiles for six platforms; run it with: make test-dist")
	}
	const version = "0.1.0"
	m := builder(t)
	succeed(t, m, "git", "clone", "--quiet", "--no-tags", hosttest.Repository(t), ".")

	succeed(t, m, "go", "install", "./cmd/mcpvet")
	checkScan(t, user(t), hosttest.Path(m, "~/go/bin/mcpvet"))

	succeed(t, m, "make", "dist")
	out := hosttest.Path(m, "dist")
	for _, goos := range []string{"darwin", "linux", "windows"} {
		for _, goarch := range []string{"amd64", "arm64"} {
			binary := unpack(t, out, version, goos, goarch)
			checkExecutable(t, binary, goos, goarch)
			if strings.Contains(read(t, binary), m.Project) {
				t.Errorf("%s holds the builder's path", binary)
			}
			if goos == runtime.GOOS && goarch == runtime.GOARCH {
				checkScan(t, user(t), binary)
				if got := succeed(t, user(t), binary, "--version"); !slices.Contains(strings.Fields(got), version) {
					t.Errorf("--version says %q, want %s", got, version)
				}
			}
		}
	}

	t.Run("npm picks each platform's binary", func(t *testing.T) {
		registry := publish(t, out, version)
		checkExecutable(t, checkNPX(t, registry.Attach(user(t))), runtime.GOOS, runtime.GOARCH)
		for platform, goos := range map[string]string{"darwin": "darwin", "linux": "linux", "win32": "windows"} {
			for cpu, goarch := range map[string]string{"x64": "amd64", "arm64": "arm64"} {
				m := registry.Attach(hosttest.New(t))
				hosttest.Write(t, m, "package.json", "{}")
				succeed(t, m, "npm", "install", "--no-audit", "--os", platform, "--cpu", cpu, "mcpvet")
				checkExecutable(t, only(t, m.Project, "node_modules/@mcpvet/*/mcpvet*"), goos, goarch)
			}
		}
	})

	t.Run("goreleaser makes the same files", func(t *testing.T) {
		checksums := read(t, out, "checksums.txt")
		if err := os.RemoveAll(out); err != nil {
			t.Fatal(err)
		}
		succeed(t, m, "git", "tag", "v"+version)
		succeed(t, m, "git", "remote", "set-url", "origin", "https://github.com/mcpvet/mcpvet.git")
		succeed(t, m, goreleaser, "check")
		succeed(t, m, goreleaser, "release", "--snapshot", "--clean")
		if again := read(t, out, "checksums.txt"); again != checksums {
			t.Errorf("the archives differ:\n%s\n%s", checksums, again)
		}
		if files := uploads(t, m); len(files) != 7 {
			t.Errorf("a release would upload %q, want six archives and their checksums", files)
		}
	})
}

// uploads lists the files that goreleaser is told to upload, which a snapshot does not look at.
func uploads(t *testing.T, m host.Machine) (files []string) {
	t.Helper()
	var config struct {
		Release struct {
			Files []struct{ Glob string } `yaml:"extra_files"`
		}
	}
	if err := yaml.Unmarshal([]byte(read(t, m.Project, ".goreleaser.yaml")), &config); err != nil {
		t.Fatal(err)
	}
	for _, entry := range config.Release.Files {
		matches, _ := filepath.Glob(hosttest.Path(m, entry.Glob))
		files = append(files, matches...)
	}
	return files
}

// checkExecutable reads a binary's headers. On Linux it may load nothing; macOS and Windows allow no such program,
// so there it may load only what belongs to the system.
func checkExecutable(t *testing.T, path, goos, goarch string) {
	t.Helper()
	content := strings.NewReader(read(t, path))
	var arch string
	var loads []string
	var err error
	switch goos {
	case "linux":
		var f *elf.File
		if f, err = elf.NewFile(content); err != nil {
			break
		}
		arch = map[elf.Machine]string{elf.EM_X86_64: "amd64", elf.EM_AARCH64: "arm64"}[f.Machine]
		for _, segment := range f.Progs {
			if segment.Type == elf.PT_INTERP || segment.Type == elf.PT_DYNAMIC {
				loads = append(loads, segment.Type.String())
			}
		}
	case "darwin":
		var f *macho.File
		if f, err = macho.NewFile(content); err != nil {
			break
		}
		arch = map[macho.Cpu]string{macho.CpuAmd64: "amd64", macho.CpuArm64: "arm64"}[f.Cpu]
		loads, err = f.ImportedLibraries()
		loads = slices.DeleteFunc(loads, func(library string) bool {
			return strings.HasPrefix(library, "/usr/lib/") || strings.HasPrefix(library, "/System/Library/")
		})
	case "windows":
		var f *pe.File
		if f, err = pe.NewFile(content); err != nil {
			break
		}
		arch = map[uint16]string{pe.IMAGE_FILE_MACHINE_AMD64: "amd64", pe.IMAGE_FILE_MACHINE_ARM64: "arm64"}[f.Machine]
		loads, err = f.ImportedSymbols()
		loads = slices.DeleteFunc(loads, func(symbol string) bool { return strings.HasSuffix(symbol, ":kernel32.dll") })
	}
	if err != nil || arch != goarch || len(loads) > 0 {
		t.Errorf("%s: built for %q, loads %q, error %v; want a self-contained %s/%s", path, arch, loads, err, goos, goarch)
	}
}
