package edit

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// startThroughRun gives the edits that put "mcpvet run" in front of an entry, or that change the flags of the one
// that is there. Only words are added, so each that was there keeps its bytes.
func (e *Editor) startThroughRun(s *inventory.Server, change func(*launch.GuardFlags)) ([]document.Edit, error) {
	switch {
	case s.Transport != client.Stdio:
		return nil, refusef("it is a hosted server, and mcpvet run takes only local ones so far")
	case s.Checkout:
		return nil, refusef("its file is shared with others, whose machines lack this path to mcpvet")
	case s.Launch.Unsplit:
		return nil, refusef("its command holds a whole command line; mcpvet fix splits it")
	}
	program, err := lastingPath(e.machine)
	if err != nil {
		return nil, err
	}
	before, flags, inner := aroundRun(s)
	flags.State, flags.Name = e.machine.StateDir(), cmp.Or(flags.Name, s.Name)
	change(&flags)
	line := slices.Concat(before, flags.Words(program), inner)
	return s.Respell(line[0], line[1:]), nil
}

// startPlainly gives the edits that take "mcpvet run" out of an entry.
func startPlainly(s *inventory.Server) []document.Edit {
	before, _, inner := aroundRun(s)
	line := slices.Concat(before, inner)
	return s.Respell(line[0], line[1:])
}

// aroundRun parts an entry's words at its "mcpvet run". Without one, all of them are inner.
func aroundRun(s *inventory.Server) (before []string, flags launch.GuardFlags, inner []string) {
	words := append([]string{s.Command}, s.Args...)
	guard, flags, found := s.Launch.Guard()
	if !found {
		return nil, flags, words
	}
	return words[:guard.Arg+1], flags, guard.Inner
}

// lastingPath names this program in a way that survives an upgrade: by the link on PATH, and not by the file of this
// version that it leads to.
func lastingPath(m host.Machine) (string, error) {
	path := m.Program
	if onPath, found := m.LookPath("mcpvet"); found && inventory.SameFile(onPath, path) {
		path = onPath
	}
	isTemporary := slices.ContainsFunc(strings.Split(filepath.ToSlash(path), "/"), func(folder string) bool {
		return strings.HasPrefix(folder, "go-build") || folder == "_npx"
	})
	_, err := os.Stat(path)
	switch {
	case isTemporary || err != nil:
		return "", mistakef("this mcpvet is a temporary copy, as go run and npx make, which no entry can rely on; install it first")
	case launch.ProgramName(path) != "mcpvet":
		return "", mistakef("entries know this program only by the name mcpvet; rename %s, or link to it from PATH", path)
	}
	return path, nil
}
