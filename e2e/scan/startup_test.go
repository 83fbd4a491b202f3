package scan

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

// Every linked library's init runs before each scan. The counts are deterministic, unlike times.
func TestNothingHeavyRunsAtStartUp(t *testing.T) {
	m := hosttest.New(t)
	m.Environ = append(m.Environ, "GODEBUG=inittrace=1")
	trace := harness.Finish(t, harness.Command(t, m, harness.ReleaseBinary(), "--version")).Stderr
	inits := regexp.MustCompile(`(?m)^init (\S+) .* (\d+) bytes, (\d+) allocs$`).FindAllStringSubmatch(trace, -1)
	total := 0
	for _, init := range inits {
		allocations, _ := strconv.Atoi(init[3])
		total += allocations
		if strings.Contains(init[1], "/mcpvet/") && allocations > 20 {
			t.Errorf("%s makes %d allocations at start-up", init[1], allocations)
		}
		// It fills a table of all code points without allocating, which takes three times as long as a scan.
		if strings.HasSuffix(init[1], "go-runewidth") {
			t.Errorf("%s is linked", init[1])
		}
	}
	if len(inits) == 0 || total > 8000 {
		t.Errorf("%d packages make %d allocations at start-up", len(inits), total)
	}
}
