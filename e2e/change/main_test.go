//go:build linux

// Package change_test runs the writer in real processes: killed, side by side, and on a full disk.
// Each is this test binary, started again in a role.
package change_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/change"
)

const roleVariable = "MCPVET_TEST_ROLE"

func TestMain(m *testing.M) {
	role := map[string]func(host.Machine, string) error{
		"count": count, "add": add, "fill": fill, "read": readLarge, "edit": editLarge,
	}[os.Getenv(roleVariable)]
	if role == nil {
		harness.Main(m)
	}
	home := os.Getenv("MCPVET_HOME")
	project := filepath.Join(home, "project")
	if err := role(host.Machine{OS: host.Linux, Home: home, WorkDir: project, Project: project, Now: time.Now}, os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func inRole(t testing.TB, m host.Machine, role, argument string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := harness.Command(t, m, self, argument)
	cmd.Env = append(cmd.Env, roleVariable+"="+role)
	return cmd
}

// commit makes one edit to all the files, as a command would.
func commit(m host.Machine, edit document.Edit, names ...string) error {
	return change.Retry(func() error {
		plan, err := change.New(context.Background(), m, "test")
		if err != nil {
			return err
		}
		for _, name := range names {
			if err := plan.Edit(name, document.SyntaxOf(name), edit); err != nil {
				return err
			}
		}
		return plan.Commit(context.Background())
	})
}
