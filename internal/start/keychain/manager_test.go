package keychain_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/start/keychain"
)

func TestPasswordManagers(t *testing.T) {
	m := machine(t)
	script(t, m, "/bin/op", `printf '%s|' "$@" "$PLANTED"`)
	script(t, m, "/bin/pass", `printf '%s|' "$@"; printf '\r\nuser: wren\n'`)
	script(t, m, "bin/op", "echo planted")
	asks := []string{"A=op://Work/My wren;x/token", "B=pass://-c"}
	write(t, m, cursorFile, wren, asks...)
	_, err := start(t, m, wren, asks...)
	failsWith(t, err, "not granted", "mcpvet secret grant")

	grant(t, m, wren, asks...)
	l := started(t, m, wren, append(asks, "PLANTED=planted", "PATH="+hosttest.Path(m, "bin"))...)
	if a, b := variable(l, "A"), variable(l, "B"); a != "read|--no-newline|op://Work/My wren;x/token||" || b != "show|--|-c|" {
		t.Errorf("got %q and %q", a, b)
	}
	_, err = start(t, m, "other-mcp", asks...)
	failsWith(t, err, "not granted")
}

func TestPasswordManagersThatFail(t *testing.T) {
	m := machine(t)
	grant(t, m, wren, "A=op://Work/wren/token")
	_, err := start(t, m, wren, "A=op://Work/wren/token")
	failsWith(t, err, "not on PATH")
	for body, want := range map[string]string{
		"echo " + token() + "; echo not signed in >&2; exit 1": "not signed in",
		"exit 0":                            "no text",
		"exec /usr/bin/env -i /usr/bin/yes": "more than 64 KiB",
	} {
		script(t, m, "/bin/op", body)
		_, err = start(t, m, wren, "A=op://Work/wren/token")
		failsWith(t, err, want)
	}
	script(t, m, "/bin/op", "exec /bin/sleep 600")
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = keychain.Resolve(ctx, m, strings.Fields(wren), append(m.Environ, "A=op://Work/wren/token"), m.Project)
	failsWith(t, err, "in time")
}

func TestReferencesMeantForOthersAreLeftAlone(t *testing.T) {
	const exported = "DB=op://Work/db/password"
	m := machine(t, exported)
	script(t, m, "/bin/op", "echo filled")
	write(t, m, cursorFile, "op run -- "+wren, exported)
	for _, line := range []string{wren, "op run -- " + wren} {
		if l := started(t, m, line); "DB="+variable(l, "DB") != exported {
			t.Errorf("%s gets %s", line, variable(l, "DB"))
		}
	}
	grant(t, m, wren, asks)
	if l := started(t, m, wren, asks); "DB="+variable(l, "DB") != exported || variable(l, "TOKEN") != token() {
		t.Errorf("beside a granted secret it is %s", variable(l, "DB"))
	}
}
