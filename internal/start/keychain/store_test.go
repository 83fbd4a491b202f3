package keychain_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/grants"
	"github.com/mcpvet/mcpvet/internal/start/keychain"
)

func TestWritersLoseNothing(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Modes)
	m := hosttest.New(t)
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() {
			if _, err := open(t, m, secret.InFile).Rotate(t.Context(), fmt.Sprint("KEY", i), secret.NewValue(fmt.Sprint(token(), i))); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	index, err := grants.LoadIndex(m)
	hosttest.Must(t, err)
	for i := range 8 {
		value, err := open(t, m, secret.InFile).Get(t.Context(), fmt.Sprint("KEY", i))
		if value.Reveal() != fmt.Sprint(token(), i) || len(index.Named(fmt.Sprint("KEY", i))) != 1 {
			t.Errorf("KEY%d is lost: %v", i, err)
		}
	}
	for _, name := range []string{"secrets.age", "secrets.key", "secrets.json"} {
		info, err := os.Stat(filepath.Join(m.StateDir(), name))
		text, _ := os.ReadFile(filepath.Join(m.StateDir(), name))
		if err != nil || info.Mode().Perm() != 0o600 || bytes.Contains(text, []byte(token())) {
			t.Errorf("%s is not private: %v", name, err)
		}
	}
}

func TestDamageIsToldAndNothingIsOverwritten(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Modes)
	cut := func(path string) error { return os.Truncate(path, 40) }
	for _, c := range []struct {
		file   string
		damage func(path string) error
		want   string
	}{
		{"secrets.age", cut, "damaged"},
		{"secrets.age", func(path string) error { return os.Truncate(path, 0) }, "damaged"},
		{"secrets.key", cut, "damaged"},
		{"secrets.key", os.Remove, "secrets.key"},
		{"secrets.key", func(path string) error { return os.Chmod(path, 0o644) }, "chmod 600"},
		{"secrets.json", cut, "secrets.json"},
	} {
		m := machine(t)
		hosttest.Must(t, c.damage(filepath.Join(m.StateDir(), c.file)))
		contents := func() (all string) {
			for _, name := range []string{"secrets.age", "secrets.key", "secrets.json"} {
				text, _ := os.ReadFile(filepath.Join(m.StateDir(), name))
				all += string(text)
			}
			return all
		}
		before, store := contents(), open(t, m, secret.InFile)
		_, errGet := store.Get(t.Context(), "WREN_TOKEN")
		errSeal := keychain.NewSealer(m).TurnOn(secret.InFile)
		_, errSet := store.Rotate(t.Context(), "NEW", secret.NewValue("new"))
		for _, err := range []error{errGet, errSeal, errSet, store.Remove(t.Context(), "WREN_TOKEN")} {
			failsWith(t, err, c.want, "mcpvet secret set")
		}
		if contents() != before {
			t.Errorf("with a damaged %s, files were written", c.file)
		}
	}
}

func TestSecretsOutliveTheIndex(t *testing.T) {
	m := machine(t)
	grant(t, m, wren, asks)
	hosttest.Must(t, os.Remove(grants.IndexPath(m)))
	if variable(started(t, m, wren, asks), "TOKEN") != token() {
		t.Error("the secret is lost")
	}
	hosttest.Must(t, open(t, m, secret.InFile).Remove(t.Context(), "WREN_TOKEN"))
	_, err := start(t, m, wren, asks)
	failsWith(t, err, "mcpvet secret set WREN_TOKEN --store file")
}

func TestSealing(t *testing.T) {
	m := machine(t)
	other := machine(t)
	hosttest.Must(t, errors.Join(keychain.NewSealer(m).TurnOn(secret.InFile), keychain.NewSealer(other).TurnOn(secret.InFile)))
	sealed, err := keychain.NewSealer(m).Seal([]byte(token()))
	hosttest.Must(t, err)
	hosttest.Must(t, keychain.NewSealer(m).TurnOn(secret.InFile))
	plain, err := keychain.NewSealer(m).Unseal(sealed)
	if string(plain) != token() || bytes.Contains(sealed, plain) {
		t.Errorf("sealed %q: %v", sealed, err)
	}
	_, err = keychain.NewSealer(other).Unseal(sealed)
	if !errors.Is(err, host.ErrSealBroken) {
		t.Errorf("another store gives %v", err)
	}
}

// The socket takes connections and never answers. It stands at each place where a bus is usually found.
func TestWhichBusIsAsked(t *testing.T) {
	if runtime.GOOS != host.Linux {
		t.Skip("only Linux has a bus")
	}
	root, err := os.MkdirTemp("", "bus")
	hosttest.Must(t, err)
	defer os.RemoveAll(root)
	socket := filepath.Join(root, "run/user", fmt.Sprint(os.Getuid()), "bus")
	hosttest.Must(t, os.MkdirAll(filepath.Dir(socket), 0o700))
	listener, err := net.Listen("unix", socket)
	hosttest.Must(t, err)
	defer listener.Close()
	const asked, notAsked = "did not answer in time", "no D-Bus session"
	for _, c := range []struct {
		standIn                      bool
		state, variable, index, want string
	}{
		{want: asked},
		{standIn: true, want: notAsked},
		{standIn: true, variable: "XDG_RUNTIME_DIR=" + filepath.Dir(socket), want: notAsked},
		{standIn: true, variable: "DBUS_SESSION_BUS_ADDRESS=autolaunch:", want: notAsked},
		{standIn: true, variable: "DBUS_SESSION_BUS_ADDRESS=unix:path=" + socket + ",guid=1", want: asked},
		{standIn: true, index: `"bus": "unix:path=` + socket + `"`, want: asked},
		{state: "state", want: notAsked},
		{state: "state", index: `"bus": "unix:path=` + root + `/gone"`, want: asked},
		{state: "state", index: `"bus": "unix:path=` + root + `/gone", "stand_in": true`, want: notAsked},
	} {
		m := hosttest.New(t)
		m.SystemRoot, m.StandIn, m.Environ = root, c.standIn, []string{c.variable}
		if c.state != "" {
			m.State = hosttest.Path(m, c.state)
		}
		if c.index != "" {
			hosttest.Must(t, os.MkdirAll(m.StateDir(), 0o700))
			hosttest.Must(t, os.WriteFile(grants.IndexPath(m), []byte(`{"schema": "mcpvet.secret-index/1", `+c.index+"}"), 0o600))
		}
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		_, err := open(t, m, secret.InKeychain).Get(ctx, "KEY")
		cancel()
		failsWith(t, err, c.want, "--store file")
	}
}
