// Command mcpvet tells you which MCP servers your AI clients run, and whether each is safe, working and worth its context.
package main

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/front/cli"
)

// version is set by release builds.
var version string

func main() {
	// Without a home or a working directory, the command says what it lacks.
	home, _ := os.UserHomeDir()
	typed, _ := os.Getwd()
	onDisk, _ := syscall.Getwd()
	workDir := host.Respell(typed, onDisk, home)
	program, _ := os.Executable()
	machine := host.Machine{OS: runtime.GOOS, Home: home, WorkDir: workDir, Project: workDir, Program: program, Environ: os.Environ(), Now: time.Now}
	os.Exit(cli.Run(context.Background(), cli.Env{
		Machine:     machine,
		Version:     cmp.Or(version, moduleVersion()),
		Stdin:       os.Stdin,
		Interactive: term.IsTerminal(int(os.Stdin.Fd())),
		Stdout:      tty.Open(os.Stdout, os.Getenv),
		Stderr:      tty.Open(os.Stderr, os.Getenv),
	}, os.Args[1:]))
}

func moduleVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "dev"
}
