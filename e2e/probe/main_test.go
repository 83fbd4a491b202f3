// Package probe_test runs cost, smoke and lock against real servers and mocks, with loopback only.
package probe_test

import (
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

func TestMain(m *testing.M) {
	mock.Intercept()
	harness.Main(m)
}
