package launch

import (
	"testing"

	"github.com/mcpvet/mcpvet/internal/host/hosttest"
)

func TestMain(m *testing.M) { hosttest.Repeatable(m) }
