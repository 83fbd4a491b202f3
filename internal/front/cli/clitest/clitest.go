// Package clitest runs mcpvet in the test's own process, on a scratch machine.
package clitest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/front/cli"
)

// Result is what a run left.
type Result struct {
	Stdout, Stderr string
	Exit           int
}

// Run runs a command line with no terminal.
func Run(t testing.TB, m host.Machine, args ...string) Result {
	t.Helper()
	return Answer(t, m, "", args...)
}

// Answer runs a command line, and types the given answers if there are any.
func Answer(t testing.TB, m host.Machine, typed string, args ...string) Result {
	t.Helper()
	return run(t, m, tty.Stream{}, typed, args)
}

// OnTerminal runs a command line whose output goes to a terminal of that width, without colour.
func OnTerminal(t testing.TB, m host.Machine, width int, args ...string) Result {
	t.Helper()
	return run(t, m, tty.Stream{IsTerminal: true, Style: tty.Style{Width: width}}, "", args)
}

func run(t testing.TB, m host.Machine, out tty.Stream, typed string, args []string) Result {
	var stdout, stderr strings.Builder
	out.Writer = &stdout
	exit := cli.Run(t.Context(), cli.Env{
		Machine: m, Version: "0.0.0-test", Stdin: strings.NewReader(typed), Interactive: typed != "",
		Stdout: out, Stderr: tty.Stream{Writer: &stderr},
	}, args)
	return Result{stdout.String(), stderr.String(), exit}
}

// Expect fails the test unless the run ended with that code and printed each text, wherever lines were wrapped
// and whichever way the slashes lean.
func (r Result) Expect(t testing.TB, exit int, texts ...string) Result {
	t.Helper()
	plain := func(text string) string { return filepath.ToSlash(strings.Join(strings.Fields(text), " ")) }
	output := plain(r.Stdout + " " + r.Stderr)
	for _, text := range texts {
		if !strings.Contains(output, plain(text)) {
			t.Errorf("the output lacks %q:\n%s%s", text, r.Stdout, r.Stderr)
		}
	}
	if r.Exit != exit {
		t.Fatalf("exit %d, want %d:\n%s%s", r.Exit, exit, r.Stdout, r.Stderr)
	}
	return r
}

// DemoHome returns a scratch machine whose home is a copy of examples/home.
func DemoHome(t testing.TB) host.Machine {
	t.Helper()
	m := hosttest.New(t)
	hosttest.Install(t, m, "npx")
	if err := os.CopyFS(m.Home, os.DirFS(filepath.Join(hosttest.Repository(t), "examples/home"))); err != nil {
		t.Fatal(err)
	}
	return m
}
