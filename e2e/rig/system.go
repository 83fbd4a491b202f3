//go:build linux

package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
)

// UnderSystem makes a command see the machine's own /etc over the real one, in a mount namespace where it is root,
// as clients take an administrator's files only from root. It does nothing for a machine that has no /etc.
func UnderSystem(t testing.TB, m host.Machine, cmd *exec.Cmd) {
	t.Helper()
	own, err := os.ReadDir(filepath.Join(m.SystemRoot, "etc"))
	if err != nil {
		return
	}
	usual, err := os.ReadDir("/etc")
	check(t, err)
	bwrap := harness.Need(t, "bwrap", "apt-get install bubblewrap")
	args := []string{bwrap, "--die-with-parent", "--dev-bind", "/", "/", "--tmpfs", "/etc"}
	for _, entry := range usual {
		if path := "/etc/" + entry.Name(); !slices.ContainsFunc(own, func(e os.DirEntry) bool { return e.Name() == entry.Name() }) {
			args = append(args, "--ro-bind-try", path, path)
		}
	}
	for _, entry := range own {
		args = append(args, "--ro-bind", filepath.Join(m.SystemRoot, "etc", entry.Name()), "/etc/"+entry.Name())
	}
	cmd.Path, cmd.Args = bwrap, slices.Concat(args, []string{"--", cmd.Path}, cmd.Args[1:])
}
