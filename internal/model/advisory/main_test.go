package advisory

import (
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func TestMain(m *testing.M) { hosttest.Repeatable(m) }
