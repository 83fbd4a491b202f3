package cli_test

import (
	"testing"

	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
)

func TestLoginsOfEveryVersionOpenWhole(t *testing.T) {
	for _, sample := range storedSamples(t, "logins") {
		m := storedMachine(t, sample, false)
		clitest.Run(t, m, "login", "--json").Expect(t, 0, `"expired"`, `"wren"`, `"sing"`, `"hum"`, "auth.example.com", "2026-12-01T10:00:00Z")
		newer := storedMachine(t, sample, true)
		clitest.Run(t, newer, "login").Expect(t, 3, "999")
		clitest.Run(t, newer, "login", "wren", "--store", "file").Expect(t, 3, "999")
	}
}
