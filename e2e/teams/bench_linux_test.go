package teams

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

// measure runs a command whose output goes nowhere, and gives its time and peak memory in MB.
func measure(b *testing.B, cmd *exec.Cmd) (time.Duration, float64) {
	start := time.Now()
	if err := cmd.Run(); err != nil {
		b.Fatal(cmd, err)
	}
	return time.Since(start), float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
}

// writeFleet writes reports of 40 entries, half of them unpinned and a tenth with an advisory.
// Homes, folders and versions differ by machine.
func writeFleet(b *testing.B, m host.Machine, sizes ...int) {
	hosttest.Install(b, m, "npx")
	for _, file := range []string{"~/.cursor/mcp.json", ".mcp.json"} {
		servers := object{}
		for i := range 20 {
			name := fmt.Sprint(file[:1] == "~", "-server-", i)
			entry := command("npx", "-y", "@acme/"+name+[]string{"@1.77.0", ""}[i%2], "/srv/MACHINE/data")
			if i%10 == 0 {
				entry = command("npx", "-y", "@modelcontextprotocol/server-filesystem@2025.3.28", "/srv/MACHINE/"+name)
			}
			entry["env"] = object{"LOG_LEVEL": "info", "REGION": "north"}
			servers[name] = entry
		}
		writeServers(b, m, file, servers)
	}
	text := run(b, m, "export", "--machine", "MACHINE")
	for _, size := range sizes {
		for i := range size {
			name := fmt.Sprint("laptop-", i)
			own := strings.NewReplacer("MACHINE", name, m.Home, "/home/"+name, "1.77.0", fmt.Sprint("1.", i%9, ".0"))
			hosttest.Write(b, m, fmt.Sprint(size, "/", name, ".json"), own.Replace(text))
		}
	}
}

func BenchmarkMerge(b *testing.B) {
	m := hosttest.New(b)
	writeFleet(b, m, 100, 1000)
	hosttest.Write(b, m, ".mcpvet.toml", "deny.packages = ['npm:@acme/true-server-2@<1.3']")
	for _, format := range append([]string{"--strict=false", "-o=all.json"}, formats...) {
		b.Run(strings.TrimLeft(strings.Replace(format, "strict=false", "terminal", 1), "-"), func(b *testing.B) {
			var small, large time.Duration
			var peak float64
			for b.Loop() {
				took, _ := measure(b, harness.Command(b, m, harness.Binary(), "merge", "100", "--fail-on=none", format))
				small += took
				took, memory := measure(b, harness.Command(b, m, harness.Binary(), "merge", "1000", "--fail-on=none", format))
				large, peak = large+took, max(peak, memory)
			}
			b.ReportMetric(float64(large.Nanoseconds())/float64(b.N), "ns/op")
			b.ReportMetric(float64(large)/float64(small), "x-of-100")
			b.ReportMetric(peak, "peak-MB")
		})
	}
}

// BenchmarkMergeSince compares twice 2,000 reports, between which a version has moved on each ninth machine.
func BenchmarkMergeSince(b *testing.B) {
	m := hosttest.New(b)
	writeFleet(b, m, 2000)
	for i := range 2000 {
		text, err := os.ReadFile(hosttest.Path(m, fmt.Sprint("2000/laptop-", i, ".json")))
		hosttest.Must(b, err)
		hosttest.Write(b, m, fmt.Sprint("later/laptop-", i, ".json"), strings.ReplaceAll(string(text), `1.3.0"`, `1.9.0"`))
	}
	run(b, m, "merge", "2000", "-o", "earlier.json")
	for _, earlier := range []string{"2000", "earlier.json"} {
		b.Run(earlier, func(b *testing.B) {
			if text := run(b, m, "merge", "later", "--since", earlier); !strings.Contains(text, "entries 3552 moved; findings unchanged") {
				b.Fatal(text)
			}
			var peak float64
			var cpu time.Duration
			for b.Loop() {
				cmd := harness.Command(b, m, harness.Binary(), "merge", "later", "--since", earlier, "--fail-on=none")
				_, memory := measure(b, cmd)
				peak, cpu = max(peak, memory), cpu+cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()
			}
			b.ReportMetric(cpu.Seconds()/float64(b.N), "cpu-s")
			b.ReportMetric(peak, "peak-MB")
		})
	}
}

// BenchmarkRecursive walks 100,000 files in 10,000 folders of 100 projects, with nothing that may be skipped.
func BenchmarkRecursive(b *testing.B) {
	m := hosttest.New(b)
	for project := range 100 {
		writeServers(b, m, fmt.Sprint("p", project, "/.mcp.json"), object{"a": command("npx", "a@1.0.0"), "b": command("uvx", "b==1.0")})
		for file := range 999 {
			hosttest.Write(b, m, fmt.Sprint("p", project, "/src", file/100, "/dir", file/10, "/file", file, ".go"), "")
		}
	}
	if overview := run(b, m, "scan", "--recursive"); !strings.HasPrefix(overview, "100 files") {
		b.Fatal(overview)
	}
	var ours, find time.Duration
	for b.Loop() {
		took, _ := measure(b, harness.Command(b, m, harness.Binary(), "scan", "--recursive", "."))
		ours += took
		took, _ = measure(b, harness.Command(b, m, "find", ".", "-name", ".mcp.json"))
		find += took
	}
	b.ReportMetric(float64(ours.Nanoseconds())/float64(b.N), "ns/op")
	b.ReportMetric(float64(ours)/float64(find), "x-of-find")
}
