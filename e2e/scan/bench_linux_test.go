package scan

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

// usage is what a whole process took, as the median of its runs.
type usage struct {
	cpu, wall time.Duration
	peakMB    float64
}

// measure takes memory from GNU time, since a direct child would start with the peak of this larger process.
func measure(b *testing.B, m host.Machine, runs int, want string, program string, args ...string) usage {
	var cpu, wall []time.Duration
	for range runs {
		cmd := harness.Command(b, m, program, args...)
		start := time.Now()
		result := harness.Finish(b, cmd)
		wall = append(wall, time.Since(start))
		cpu = append(cpu, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
		if !strings.Contains(result.Stdout, want) {
			b.Fatalf("%s did not print %q:\n%.500s%s", program, want, result.Stdout, result.Stderr)
		}
	}
	timed := harness.Finish(b, harness.Command(b, m, harness.Need(b, "time", "apt-get install time"), append([]string{"-f", "%M", program}, args...)...))
	lines := strings.Fields(timed.Stderr)
	kilobytes, err := strconv.ParseFloat(lines[len(lines)-1], 64)
	if err != nil {
		b.Fatal(err)
	}
	slices.Sort(cpu)
	slices.Sort(wall)
	return usage{cpu[runs/2], wall[runs/2], kilobytes * 1024 / 1e6}
}

func (u usage) report(b *testing.B, prefix string) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(u.cpu.Seconds()*1000, prefix+"cpu-ms")
	b.ReportMetric(u.wall.Seconds()*1000, prefix+"wall-ms")
	b.ReportMetric(u.peakMB, prefix+"peak-MB")
}

// entry is one of a usual mix: npm pinned and not, PyPI, an image, and a remote server.
func entry(i, version int) string {
	return fmt.Sprintf([]string{
		`"s%[1]d": {"command": "npx", "args": ["-y", "@fictco/quill-%[1]d@1.%[2]d.0", "/srv/notes"]}`,
		`"s%[1]d": {"command": "npx", "args": ["-y", "quillfern-%[1]d"], "env": {"LEVEL": "%[2]d", "API_KEY": "${API_KEY}"}}`,
		`"s%[1]d": {"command": "uvx", "args": ["tidelark-%[1]d", "--depth", "%[2]d"]}`,
		`"s%[1]d": {"command": "docker", "args": ["run", "-i", "--rm", "-e", "TOKEN", "fictco/heron-%[1]d:1.%[2]d.0"]}`,
		`"s%[1]d": {"type": "http", "url": "https://kb%[1]d.example.com/v%[2]d/mcp"}`,
	}[i%5], i, version)
}

func serverMap(first, count, version int) string {
	entries := make([]string, count)
	for i := range entries {
		entries[i] = entry(first+i, version)
	}
	return "{\n" + strings.Join(entries, ",\n") + "\n}"
}

// homeOf spreads entries over eight clients. Names overlap between neighbours, and some copies drift.
func homeOf(b *testing.B, entries int) host.Machine {
	m := hosttest.New(b)
	hosttest.Install(b, m, "npx", "uvx", "docker")
	files := []string{
		"~/.claude.json", "~/.cursor/mcp.json", "~/.config/Claude/claude_desktop_config.json", "~/.gemini/settings.json",
		"~/.codeium/windsurf/mcp_config.json", "~/.copilot/mcp-config.json", "~/.kiro/settings/mcp.json", ".vscode/mcp.json",
	}
	each := entries / len(files)
	for i, file := range files {
		key := "mcpServers"
		if strings.Contains(file, "vscode") {
			key = "servers"
		}
		hosttest.Write(b, m, file, fmt.Sprintf("{%q: %s}", key, serverMap(i*each/2, each, i/3)))
	}
	return m
}

func BenchmarkUsualHome(b *testing.B) {
	m := homeOf(b, 40)
	binary, scanner := installed(b, harness.Binary()), filepath.Join(harness.NodeModules(b, "extra-scanner"), ".bin/mcp-scan")
	ours, theirs := inTurns(
		func() usage { return measure(b, m, 41, "40 entries", binary) },
		func() usage { return measure(b, m, 1, "quill", scanner, "scan", "--offline") },
	)
	ours.report(b, "")
	theirs.report(b, "mcp-scan-")
	b.ReportMetric(theirs.cpu.Seconds()/ours.cpu.Seconds(), "times-less-cpu")
}

func BenchmarkAgainstRelease(b *testing.B) {
	m := homeOf(b, 40)
	binary, earlier := installed(b, harness.Binary()), installed(b, harness.Released(b))
	now, then := inTurns(
		func() usage { return measure(b, m, 41, "40 entries", binary) },
		func() usage { return measure(b, m, 41, "40 entries", earlier) },
	)
	now.report(b, "")
	then.report(b, "released-")
	b.ReportMetric(now.cpu.Seconds()/then.cpu.Seconds(), "times-released-cpu")
}

// inTurns lets two programs take turns, so that they meet the same load, and gives the round with the median ratio.
func inTurns(first, second func() usage) (usage, usage) {
	rounds := make([][2]usage, 9)
	for i := range rounds {
		rounds[i] = [2]usage{first(), second()}
	}
	ratio := func(round [2]usage) float64 { return round[1].cpu.Seconds() / round[0].cpu.Seconds() }
	slices.SortFunc(rounds, func(x, y [2]usage) int { return cmp.Compare(ratio(x), ratio(y)) })
	median := rounds[len(rounds)/2]
	return median[0], median[1]
}

// installed copies the binary, as any installation does. The file that the linker wrote takes a millisecond longer to start.
func installed(b *testing.B, binary string) string {
	path := filepath.Join(b.TempDir(), "mcpvet")
	if output, err := exec.Command("cp", binary, path).CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	return path
}

func BenchmarkManyEntries(b *testing.B) {
	few := measure(b, homeOf(b, 1000), 15, "1000 entries", harness.Binary())
	many := measure(b, homeOf(b, 10000), 7, "10000 entries", harness.Binary())
	few.report(b, "1k-")
	many.report(b, "10k-")
	b.ReportMetric(many.wall.Seconds()/few.wall.Seconds(), "times-slower")
}

func BenchmarkLargeClaudeState(b *testing.B) {
	m := hosttest.New(b)
	var state strings.Builder
	state.WriteString(`{"numStartups": 4, "projects": {`)
	for project := 0; state.Len() < 20<<20; project++ {
		fmt.Fprintf(&state, "\n  \"/srv/p%d\": {\n    \"mcpServers\": {},\n    \"history\": [", project)
		for range 400 {
			state.WriteString("\n      {\"display\": \"" + strings.Repeat(`rename \"größe\" in all files\n`, 6) + "\", \"pastedContents\": {}},")
		}
		state.WriteString("{}]\n  },")
	}
	hosttest.Write(b, m, "~/.claude.json", state.String()+`"/srv/last": {}}, "mcpServers": `+serverMap(0, 10, 0)+"}")
	measure(b, m, 11, "10 entries", harness.Binary()).report(b, "")
}
