package download

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

// ImagePython is the version of Python that packages are installed for when they are to run in a container.
const ImagePython = "3.13"

// PyPI installs wheels only, since building a source package runs its code. python is the interpreter
// that will run the program; it is not used for an image.
func PyPI(ctx context.Context, m host.Machine, r Request, python string) (Package, error) {
	args := []string{"pip", "install", "--quiet", "--target", r.Dir, "--only-binary", ":all:", "--link-mode", "copy"}
	if r.ForImage {
		processor := "x86_64"
		if runtime.GOARCH == "arm64" {
			processor = "aarch64"
		}
		args = append(args, "--python-version", ImagePython, "--python-platform", processor+"-manylinux_2_28")
	} else {
		args = append(args, "--python", python)
	}
	var env []string
	if index := m.Getenv("MCPVET_PYPI_URL"); index != "" {
		env = append(env, "UV_DEFAULT_INDEX="+strings.TrimSuffix(index, "/")+"/simple")
	}
	if err := install(ctx, m, r, "uv", args, env...); err != nil {
		return Package{}, err
	}
	return readPyPI(r)
}

func readPyPI(r Request) (Package, error) {
	libraries := r.Dir
	if r.ForImage {
		libraries = Inside(r.Dir)
	}
	entries, _ := os.ReadDir(r.Dir)
	for _, entry := range entries {
		stem, isRecord := strings.CutSuffix(entry.Name(), ".dist-info")
		name, version, _ := strings.Cut(stem, "-")
		if !isRecord || launch.CanonicalName("pypi", name) != launch.CanonicalName("pypi", r.Name) {
			continue
		}
		record, _ := document.ReadText(filepath.Join(r.Dir, entry.Name(), "RECORD"))
		files := map[string]string{}
		for line := range strings.Lines(record) {
			file, _, _ := strings.Cut(line, ",")
			if program, ok := strings.CutPrefix(file, "bin/"); ok && filepath.IsLocal(program) {
				files[strings.TrimSuffix(program, ".exe")] = program
			}
		}
		program, err := choose(slices.Collect(maps.Keys(files)), r)
		if err != nil {
			return Package{}, err
		}
		return Package{
			Version: probe.Result{}.Line(version), Program: filepath.Join(r.Dir, "bin", files[program]), Bytes: size(r.Dir),
			Env: []string{"PYTHONPATH=" + libraries, "PYTHONDONTWRITEBYTECODE=1"},
		}, nil
	}
	return Package{}, notFound("uv left no record of installing it")
}

// Inside spells a path of this machine as a container sees it. Only Windows paths change.
func Inside(path string) string {
	if volume := filepath.VolumeName(path); len(volume) == len("C:") && filepath.IsAbs(path) {
		return "/" + strings.ToLower(volume[:1]) + filepath.ToSlash(path[len(volume):])
	}
	return path
}
