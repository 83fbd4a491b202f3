package login

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
)

// Browse starts the first browser that there is, with no shell, and does not wait for it.
func Browse(m host.Machine, address string) (started bool) {
	for _, words := range browsers(m) {
		program := words[0]
		if filepath.Base(program) != program {
			program = m.Abs(program)
		}
		program, found := m.LookPath(program)
		// cmd.exe would read the address's & as the end of a command.
		if ending := strings.ToLower(filepath.Ext(program)); !found || m.OS == host.Windows && (ending == ".cmd" || ending == ".bat") {
			continue
		}
		cmd := exec.Command(program, withAddress(words[1:], address)...)
		cmd.Env, cmd.Dir = m.ChildEnviron(), m.Home
		if err := cmd.Start(); err == nil {
			go func() { _ = cmd.Wait() }()
			return true
		}
	}
	return false
}

// browsers lists the command lines in BROWSER, or else the system's.
func browsers(m host.Machine) (lines [][]string) {
	chosen := m.Getenv("BROWSER")
	for _, line := range filepath.SplitList(chosen) {
		words, err := launch.SplitOn(m.OS, line)
		if _, isProgram := m.LookPath(line); isProgram || err != nil || len(words) == 0 {
			words = []string{line}
		}
		lines = append(lines, words)
	}
	switch {
	case chosen != "":
		return lines
	case m.OS == host.MacOS:
		return [][]string{{"open"}}
	case m.OS == host.Windows:
		return [][]string{{"rundll32", "url.dll,FileProtocolHandler"}}
	case m.Getenv("DISPLAY") != "" || m.Getenv("WAYLAND_DISPLAY") != "":
		return [][]string{{"wslview"}, {"xdg-open"}}
	}
	return [][]string{{"wslview"}}
}

// withAddress puts it in place of a %s that is a word of its own, or else last. Inside a word it could become a script.
func withAddress(args []string, address string) []string {
	args = slices.Clone(args)
	if at := slices.Index(args, "%s"); at >= 0 {
		args[at] = address
		return args
	}
	return append(args, address)
}
