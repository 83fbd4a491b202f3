package probe_test

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

func cost(b *testing.B, m host.Machine, servers int) {
	if r := harness.Run(b, m, "cost", "--json"); strings.Count(r.Stdout, `"status": "ok"`) != servers {
		b.Fatalf("%+v", r)
	}
}

// The aim is 4 s.
func BenchmarkFiftySlowServers(b *testing.B) {
	m, servers := hosttest.New(b), entries{}
	for i := range 50 {
		servers["slow-"+strconv.Itoa(i)] = mocked(mock.Behaviour{DelayMS: 1000, Instructions: strconv.Itoa(i)})
	}
	configure(b, m, cursor, servers)
	for b.Loop() {
		cost(b, m, len(servers))
	}
}

// The aim is 1.25 times a bare handshake with all the servers at once. The two take turns, so that they meet the same load.
func BenchmarkRealServers(b *testing.B) {
	m, rows := hosttest.New(b), measuredServers(b, inMainSet)
	configureMeasured(b, m, rows)
	const rounds = 9
	var ours, bare time.Duration
	for range rounds {
		start := time.Now()
		cost(b, m, len(rows))
		ours += time.Since(start)
		start = time.Now()
		var all sync.WaitGroup
		for _, r := range rows {
			all.Go(func() { bareHandshake(b, m, r) })
		}
		all.Wait()
		bare += time.Since(start)
	}
	b.ReportMetric(float64(ours/rounds), "ns/op")
	b.ReportMetric(float64(ours)/float64(bare), "x-bare")
}

func bareHandshake(b *testing.B, m host.Machine, r measured) {
	cmd := harness.Command(b, m, r.program(b), r.Args...)
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		b.Error(err)
		return
	}
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	replies := bufio.NewReader(stdout)
	for _, step := range [][2]string{
		{`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bare","version":"1"}}}`, `"protocolVersion"`},
		{`{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n" + `{"jsonrpc":"2.0","id":2,"method":"tools/list"}`, `"inputSchema"`},
	} {
		fmt.Fprintln(stdin, step[0])
		for line, err := "", error(nil); !strings.Contains(line, step[1]); line, err = replies.ReadString('\n') {
			if err != nil {
				b.Errorf("%s: %v", r.Package, err)
				return
			}
		}
	}
}

// The aim is 1.1 times cost. The two take turns, so that they meet the same load.
func BenchmarkDoctor(b *testing.B) {
	m, rows := hosttest.New(b), measuredServers(b, inMainSet)
	configureMeasured(b, m, rows)
	const rounds = 9
	var doctor, costing time.Duration
	for range rounds {
		start := time.Now()
		if r := harness.Run(b, m, "doctor", "--json"); strings.Count(r.Stdout, `"status": "works"`) != len(rows) {
			b.Fatalf("%+v", r)
		}
		doctor += time.Since(start)
		start = time.Now()
		cost(b, m, len(rows))
		costing += time.Since(start)
	}
	b.ReportMetric(float64(doctor/rounds), "ns/op")
	b.ReportMetric(float64(doctor)/float64(costing), "x-cost")
}
