package probe

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

func TestNoProcessIsLeft(t *testing.T) {
	for _, c := range []struct {
		name      string
		server    mock.Behaviour
		timeout   time.Duration
		interrupt bool
		class     Class
	}{
		{name: "success"},
		{name: "time-out", server: mock.Behaviour{Hang: "tools/list"}, timeout: 1500 * time.Millisecond, class: Timeout},
		{name: "interrupt", server: mock.Behaviour{Hang: "tools/list"}, interrupt: true, class: Timeout},
		{name: "crash while children hold the pipes", server: mock.Behaviour{Exit: 1}, class: Crash},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.server.Family = filepath.Join(t.TempDir(), "pids")
			family := func() []string {
				data, _ := os.ReadFile(c.server.Family)
				return strings.Fields(string(data))
			}
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			if c.interrupt {
				go func() {
					for len(family()) < 3 && ctx.Err() == nil {
						time.Sleep(10 * time.Millisecond)
					}
					cancel()
				}()
			}
			r := Run(ctx, specOf(c.server), Options{Timeout: c.timeout})
			if (r.Failure == nil) != (c.class == "") || r.Failure != nil && r.Failure.Class != c.class {
				t.Errorf("got %v, want %q", r.Failure, c.class)
			}
			if len(family()) < 3 {
				t.Fatalf("the family has only %v", family())
			}
			for _, pid := range family() {
				if stat, err := os.ReadFile("/proc/" + pid + "/stat"); err == nil {
					t.Errorf("left behind: %s", stat)
				}
			}
		})
	}
}
