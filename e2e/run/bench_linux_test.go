package run_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

// sideBySide gives a locked server of 30 tools, alone and guarded. It starts as a pinned package, which the judge looks up.
func sideBySide(b *testing.B) (m host.Machine, lines [2][]string) {
	m = hosttest.New(b)
	npx := hosttest.Write(b, m, "/bin/npx", "#!/bin/sh\nexec "+strings.Join(mocked(mock.Behaviour{Generated: 30}), " "))
	hosttest.Must(b, os.Chmod(npx, 0o700))
	server := []string{npx, "-y", "heron-marsh-mcp@1.2.3"}
	configure(b, m, server, nil)
	expect(b, harness.Run(b, m, "lock"), 0)
	return m, [2][]string{server, guarded(server, "--locked")}
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2].Nanoseconds()) / 1e6
}

// ours lists a run's process and its watchdog.
func (s *session) ours() []string {
	pids := []string{strconv.Itoa(s.Process.Pid)}
	lists, _ := filepath.Glob("/proc/" + pids[0] + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			if line, _ := os.ReadFile("/proc/" + child + "/cmdline"); strings.Contains(string(line), "--end-tree") {
				pids = append(pids, child)
			}
		}
	}
	if len(pids) != 2 {
		s.t.Fatalf("no watchdog beside %v", pids)
	}
	return pids
}

// sum adds the number that follows a label in some files of each process.
func sum(pids []string, pattern, label string) (total float64) {
	for _, pid := range pids {
		files, _ := filepath.Glob("/proc/" + pid + "/" + pattern)
		for _, file := range files {
			text, _ := os.ReadFile(file)
			_, rest, _ := strings.Cut(string(text), label)
			var n float64
			_, _ = fmt.Sscan(rest, &n) // a thread may just have ended
			total += n
		}
	}
	return total
}

func cpuMS(pids []string) float64 { return sum(pids, "task/*/schedstat", "") / 1e6 }

func residentMB(pids []string) float64 { return sum(pids, "status", "VmRSS:") * 1024 / 1e6 }

func BenchmarkRunStart(b *testing.B) {
	m, lines := sideBySide(b)
	var times [2][]time.Duration
	var cpu []time.Duration
	for range 41 {
		for i, words := range lines {
			start := time.Now()
			s := open(b, command(b, m, words))
			s.greet(`{}`)
			wantIn(b, s.list(), "tool_29")
			times[i] = append(times[i], time.Since(start))
			if i == 1 {
				cpu = append(cpu, time.Duration(cpuMS(s.ours())*1e6))
			}
			s.close()
		}
	}
	b.ReportMetric(median(times[0]), "alone-ms")
	b.ReportMetric(median(times[1])-median(times[0]), "added-ms")
	b.ReportMetric(median(cpu), "added-cpu-ms")
}

func BenchmarkRunCalls(b *testing.B) {
	const calls, turn = 100000, 1000
	m, lines := sideBySide(b)
	var sessions [2]*session
	for i, words := range lines {
		sessions[i] = open(b, command(b, m, words))
		sessions[i].greet(`{}`)
		sessions[i].list()
	}
	ours := sessions[1].ours()
	before := cpuMS(ours)
	var times [2][]time.Duration
	var resident []float64
	for range calls / turn {
		for i, s := range sessions {
			for range turn {
				start := time.Now()
				answer := s.call("tool_1", 200)
				times[i] = append(times[i], time.Since(start))
				wantIn(b, answer, `"result"`)
			}
		}
		resident = append(resident, residentMB(ours))
	}
	b.ReportMetric(median(times[0]), "alone-ms")
	b.ReportMetric(median(times[1])-median(times[0]), "added-ms")
	b.ReportMetric((cpuMS(ours)-before)/calls, "added-cpu-ms")
	b.ReportMetric(resident[9], "MB-at-10k")
	b.ReportMetric(resident[len(resident)-1], "MB-at-100k")
	b.ReportMetric(slices.Max(resident), "MB-most")
}

func BenchmarkRunEnd(b *testing.B) {
	var longest time.Duration
	for _, c := range departures {
		s, family := startFamily(b, c.before, "wait")
		start := time.Now()
		c.leave(s)
		awaitEnd(b, family)
		longest = max(longest, time.Since(start))
	}
	b.ReportMetric(longest.Seconds(), "longest-s")
}
