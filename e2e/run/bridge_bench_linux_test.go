package run_test

import (
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

func (s *session) pid() []string { return []string{strconv.Itoa(s.Process.Pid)} }

// BenchmarkBridge runs our bridge, with its lock and log, by turns with mcp-remote. That is started without npx.
func BenchmarkBridge(b *testing.B) {
	const starts, calls, turn = 5, 1000, 100
	web := httptest.NewServer(mock.Behaviour{Generated: 30}.Streamable(true))
	defer web.Close()
	m := hosttest.New(b)
	hosttest.Write(b, m, "~/.cursor/mcp.json", `{"mcpServers":{"heron":{"url":"`+web.URL+`"}}}`)
	expect(b, harness.Run(b, m, "lock"), 0)
	lines := [2][]string{
		hosted(web.URL, "--locked"),
		{harness.Need(b, "node", "apt-get install nodejs"), filepath.Join(harness.NodeModules(b, "clients"), ".bin/mcp-remote"), web.URL},
	}
	var sessions [2]*session
	var startCPU, callTimes [2][]time.Duration
	for range starts {
		for i, words := range lines {
			if sessions[i] != nil {
				sessions[i].close()
			}
			s := open(b, command(b, m, words))
			s.greet(`{}`)
			wantIn(b, s.list(), "tool_29")
			sessions[i], startCPU[i] = s, append(startCPU[i], time.Duration(cpuMS(s.pid())*1e6))
		}
	}
	before := [2]float64{cpuMS(sessions[0].pid()), cpuMS(sessions[1].pid())}
	for range calls / turn {
		for i, s := range sessions {
			for range turn {
				start := time.Now()
				answer := s.call("tool_1", 200)
				callTimes[i] = append(callTimes[i], time.Since(start))
				wantIn(b, answer, `"result"`)
			}
		}
	}
	compare := func(unit string, ours, theirs float64) {
		b.ReportMetric(ours, unit)
		b.ReportMetric(theirs/ours, "x-"+unit+"-of-mcp-remote")
	}
	compare("start-cpu-ms", median(startCPU[0]), median(startCPU[1]))
	compare("call-ms", median(callTimes[0]), median(callTimes[1]))
	compare("call-cpu-ms", (cpuMS(sessions[0].pid())-before[0])/calls, (cpuMS(sessions[1].pid())-before[1])/calls)
	compare("MB", residentMB(sessions[0].pid()), residentMB(sessions[1].pid()))
	for _, s := range sessions {
		s.close()
	}
}
