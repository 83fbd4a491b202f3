package upstream

import (
	"context"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
)

// askProgram gives what one of the user's own programs prints, or "". It runs in the home folder, as a version manager
// would obey the files of a checkout.
func askProgram(m host.Machine, name string, args ...string) string {
	program, found := m.LookPath(name)
	if !found {
		return ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.WaitDelay = m.Home, time.Second
	cmd.Env = append(slices.Clone(m.Environ), "HOME="+m.Home, "USERPROFILE="+m.Home)
	output, err := cmd.Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(output))
}
