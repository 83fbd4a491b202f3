package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

const mainPackage = "./cmd/mcpvet"

// A target is a platform, in Go's names.
type target struct{ os, arch string }

var (
	native  = target{runtime.GOOS, runtime.GOARCH}
	targets = []target{
		{"darwin", "amd64"}, {"darwin", "arm64"},
		{"linux", "amd64"}, {"linux", "arm64"},
		{"windows", "amd64"}, {"windows", "arm64"},
	}
)

func (t target) String() string { return t.os + "/" + t.arch }

func (t target) program() string {
	if t.os == "windows" {
		return "mcpvet.exe"
	}
	return "mcpvet"
}

// goTool runs go for the target: without cgo, and for its oldest processors whatever this machine prefers.
func (t target) goTool(args ...string) ([]byte, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "GOOS="+t.os, "GOARCH="+t.arch, "CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0", "GOWORK=off")
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s for %s: %w", args[0], t, err)
	}
	return output, nil
}

// compile builds mcpvet below dir and returns its path.
func (t target) compile(version, dir string) (string, error) {
	fmt.Println("compiling for", t)
	path := filepath.Join(dir, t.os, t.arch, t.program())
	_, err := t.goTool("build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -X main.version="+version, "-o", path, mainPackage)
	return path, err
}
