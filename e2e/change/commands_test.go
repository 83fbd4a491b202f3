package change_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

func TestTwentyInstallsAtOnceLoseNoEntry(t *testing.T) {
	m := hosttest.New(t)
	const writers = 20
	var running sync.WaitGroup
	for i := range writers {
		cmd := harness.Command(t, m, harness.Binary(), "install", "-y", "--as", fmt.Sprint("s", i), "--client", "claude-code,codex,continue", "--global", "--", "wren-mcp")
		running.Go(func() {
			if output, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, output)
			}
		})
	}
	running.Wait()
	if found := len(inventory.Load(m, inventory.Options{}).Servers); found != 3*writers {
		t.Errorf("found %d entries, want %d", found, 3*writers)
	}
}
