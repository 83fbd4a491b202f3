//go:build platforms && linux

package platforms

import (
	"regexp"
	"runtime"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
)

const qemu = "/usr/bin/qemu-aarch64"

func TestArm(t *testing.T) {
	binary := build(t, "linux/arm64", "./cmd/mcpvet", "mcpvet")
	t.Run("smoke", func(t *testing.T) {
		t.Setenv("MCPVET_TEST_BINARY", binary)
		t.Setenv("MCPVET_TEST_EMULATOR", qemu)
		t.Setenv("MCPVET_TEST_KEYCHAIN", "")
		wantIn(t, goFor(t, "linux/"+runtime.GOARCH, "test", "-count=1", "-v", "-tags", "platforms", "./e2e/native"), "PASS: TestNothingOutlivesTheGuard")
	})
	t.Run("the same report", func(t *testing.T) {
		m := clitest.MessyHome(t)
		ofTheRun := regexp.MustCompile(`"(generated_at|version)": "[^"]*"`)
		scan := func(words ...string) string {
			words = append(words, "scan", "--json")
			return ofTheRun.ReplaceAllString(harness.Finish(t, harness.Command(t, m, words[0], words[1:]...)).Stdout, "")
		}
		own, emulated := scan(harness.ReleaseBinary()), scan(qemu, binary)
		wantIn(t, own, `"fingerprint"`)
		if emulated != own {
			t.Errorf("arm64 reports:\n%s\nand this processor:\n%s", emulated, own)
		}
	})
}
