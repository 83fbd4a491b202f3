//go:build linux

package keychain_test

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func openTerminal(t *testing.T) (keyboard, terminal *os.File) {
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	hosttest.Must(t, err)
	hosttest.Must(t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	hosttest.Must(t, err)
	terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	hosttest.Must(t, err)
	t.Cleanup(func() { keyboard.Close() })
	return keyboard, terminal
}

func TestThePromptShowsNothing(t *testing.T) {
	m, typed := hosttest.New(t), "tulip"+"7Harbour9x"
	for _, interrupt := range []bool{false, true} {
		keyboard, terminal := openTerminal(t)
		echoes := func() bool {
			settings, err := unix.IoctlGetTermios(int(terminal.Fd()), unix.TCGETS)
			return err == nil && settings.Lflag&unix.ECHO != 0
		}
		cmd := harness.Command(t, m, harness.Binary(), "secret", "set", "WREN_TOKEN", "--store", "file")
		cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
		hosttest.Must(t, cmd.Start())
		for deadline := time.Now().Add(30 * time.Second); echoes() && time.Now().Before(deadline); {
			time.Sleep(time.Millisecond)
		}
		if interrupt {
			hosttest.Must(t, cmd.Process.Signal(os.Interrupt))
		} else {
			fmt.Fprintln(keyboard, typed)
		}
		if err := cmd.Wait(); err != nil != interrupt || !echoes() {
			t.Errorf("interrupted: %v, echo afterwards: %v, error: %v", interrupt, echoes(), err)
		}
		terminal.Close()
		if screen, _ := io.ReadAll(keyboard); strings.Contains(string(screen), typed) || !strings.Contains(string(screen), "WREN_TOKEN (not shown)") {
			t.Errorf("the screen shows %q", screen)
		}
	}
	run(t, m, typed, "secret", "set", "WREN_TOKEN").Expect(t, 0, "has that value already")
}
