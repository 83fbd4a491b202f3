//go:build linux

package change_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/model/change"
)

func readLarge(_ host.Machine, path string) error {
	_, err := document.Read(path, document.JSON, document.Route{"mcpServers"}, document.Route{"projects", "*", "mcpServers"})
	return errors.Join(err, printPeak())
}

func editLarge(m host.Machine, path string) error {
	plan, err := change.New(context.Background(), m, "test")
	if err == nil {
		err = plan.Edit(path, document.JSON, document.Set(document.Route{"mcpServers", "x", "command"}, document.NewString(strconv.Itoa(os.Getpid()))))
	}
	if err != nil {
		return err
	}
	if diff := plan.Diff(); diff == "" || len(diff) > 2000 {
		return fmt.Errorf("a diff of %d bytes", len(diff))
	}
	return errors.Join(plan.Commit(context.Background()), printPeak())
}

// printPeak prints the process's own peak memory in KiB. What wait reports would include its parent's.
func printPeak() error {
	status, err := os.ReadFile("/proc/self/status")
	if _, rest, found := strings.Cut(string(status), "VmHWM:"); found {
		fmt.Print(strings.Fields(rest)[0])
	}
	return err
}

// BenchmarkLargeFile reads, and edits with diff and backup, 20 MB shaped like ~/.claude.json.
func BenchmarkLargeFile(b *testing.B) {
	history := strings.Repeat("\n      {\"display\": \"mend the café test, then run \\\"make\\\" again and say what is left\", \"pastedContents\": {}},", 950)
	var lines strings.Builder
	for i := range 200 {
		fmt.Fprintf(&lines, "\n  \"/p%d\": {\"history\": [%s{}],\n    \"mcpServers\": {}},", i, history)
	}
	pretty := "{\"projects\": {" + lines.String() + "\n  \"/z\": {}},\n \"mcpServers\": {}\n}\n"
	for name, text := range map[string]string{"lines": pretty, "lines and a comment": pretty + "// c\n", "one line with a BOM": "\uFEFF" + strings.ReplaceAll(pretty, "\n", " ")} {
		for _, role := range []string{"read", "edit"} {
			b.Run(role+" "+name, func(b *testing.B) {
				m := hosttest.New(b)
				path := hosttest.Write(b, m, "~/large.json", text)
				for b.Loop() {
					cmd := inRole(b, m, role, path)
					result := harness.Finish(b, cmd)
					peak, err := strconv.ParseFloat(result.Stdout, 64)
					if result.Exit != 0 || err != nil {
						b.Fatalf("got %+v", result)
					}
					b.ReportMetric(peak/1024, "peak-MiB")
					b.ReportMetric(float64((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Milliseconds()), "cpu-ms")
				}
			})
		}
	}
}
