package harness

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

const (
	secretService = "org.freedesktop.secrets"
	// The bus knows no services, so it starts no program, and a locked keyring finds no dialog to ask in.
	busConfig = `<busconfig><type>session</type><listen>unix:path=SOCKET</listen><auth>EXTERNAL</auth>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`
)

// Keyring is a real gnome-keyring on a D-Bus of its own, both with a scratch home. They end with the test.
type Keyring struct {
	// Address is the value for DBUS_SESSION_BUS_ADDRESS.
	Address string

	dir  string
	conn *dbus.Conn
}

// StartKeyring gives an unlocked, empty keyring.
func StartKeyring(t testing.TB) *Keyring {
	t.Helper()
	k := StartBus(t)
	daemon := k.command(t, Need(t, "gnome-keyring-daemon", "apt-get install gnome-keyring"), "--foreground", "--unlock", "--components=secrets")
	daemon.Stdin = strings.NewReader("scratch")
	start(t, daemon)
	for deadline := time.Now().Add(time.Minute); !k.hasLogin(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gnome-keyring did not come up")
		}
	}
	return k
}

// StartBus gives the bus alone, on which no keyring answers.
func StartBus(t testing.TB) *Keyring {
	t.Helper()
	// The test's own folder may be too long for a socket's name.
	dir, err := os.MkdirTemp("", "bus")
	hosttest.Must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	k := &Keyring{dir: dir}
	config := filepath.Join(dir, "bus.conf")
	hosttest.Must(t, os.WriteFile(config, []byte(strings.Replace(busConfig, "SOCKET", filepath.Join(dir, "bus"), 1)), 0o600))
	bus := k.command(t, Need(t, "dbus-daemon", "apt-get install dbus-daemon"), "--nofork", "--print-address", "--config-file", config)
	output, err := bus.StdoutPipe()
	hosttest.Must(t, err)
	start(t, bus)
	line, err := bufio.NewReader(output).ReadString('\n')
	hosttest.Must(t, err)
	k.Address = strings.TrimSpace(line)
	k.conn, err = dbus.Connect(k.Address)
	hosttest.Must(t, err)
	t.Cleanup(func() { k.conn.Close() })
	return k
}

func (k *Keyring) command(t testing.TB, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env = k.dir, []string{"HOME=" + k.dir, "XDG_RUNTIME_DIR=" + k.dir, "DBUS_SESSION_BUS_ADDRESS=" + k.Address}
	return cmd
}

func start(t testing.TB, cmd *exec.Cmd) {
	hosttest.Must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
}

func (k *Keyring) hasLogin() bool {
	locked, err := k.conn.Object(secretService, "/org/freedesktop/secrets/collection/login").GetProperty("org.freedesktop.Secret.Collection.Locked")
	return err == nil && locked.Value() == false
}

// Attach gives the machine with this bus in its environment.
func (k *Keyring) Attach(m host.Machine) host.Machine {
	m.Environ = append(slices.Clone(m.Environ), "DBUS_SESSION_BUS_ADDRESS="+k.Address)
	return m
}

// Lock locks the keyring, as a screen lock may.
func (k *Keyring) Lock(t testing.TB) {
	t.Helper()
	login := []dbus.ObjectPath{"/org/freedesktop/secrets/collection/login"}
	hosttest.Must(t, k.conn.Object(secretService, "/org/freedesktop/secrets").Call("org.freedesktop.Secret.Service.Lock", 0, login).Err)
}
