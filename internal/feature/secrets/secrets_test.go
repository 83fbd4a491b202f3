package secrets_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/start/keychain"
)

func stored(t *testing.T, m host.Machine, key string) (string, error) {
	store, err := keychain.Open(m, secret.InFile)
	hosttest.Must(t, err)
	value, err := store.Get(t.Context(), key)
	return value.Reveal(), err
}

func set(t *testing.T, m host.Machine, key, input string) clitest.Result {
	return clitest.Answer(t, m, input, "secret", "set", key, "--store", "file")
}

func withEntry(t *testing.T) host.Machine {
	m := hosttest.New(t)
	hosttest.Write(t, m, "~/.cursor/mcp.json", `{"mcpServers": {"wren": {"command": "mcpvet", "args": ["run", "--", "wren-mcp"],
		"env": {"WREN_TOKEN": "{mcpvet:file:WREN_TOKEN_2}"}}}}`)
	return m
}

func TestSetTakesTheValueAsItIsMeant(t *testing.T) {
	largest := strings.Repeat("x", keychain.LargestValue)
	for input, want := range map[string]string{
		"abc": "abc", "abc\n": "abc", "abc\r\n": "abc", "\xef\xbb\xbfabc\r\n": "abc", "\xff\xfea\x00b\x00\r\x00\n\x00": "ab",
		" a b " + "\n": " a b ", "one\ntwo\n": "one\ntwo", "grüße": "grüße", largest + "\n": largest,
	} {
		m := hosttest.New(t)
		set(t, m, "KEY", input).Expect(t, 0, "{mcpvet:file:KEY}")
		if got, err := stored(t, m, "KEY"); got != want {
			t.Errorf("%.20q is stored as %.20q: %v", input, got, err)
		}
	}
	m := hosttest.New(t)
	set(t, m, "KEY", "before").Expect(t, 0)
	for input, want := range map[string]string{
		"": "empty", "\r\n": "empty", "\xef\xbb\xbf": "empty", " ": "empty", "a\x00b": "not text", "\xff": "not text",
		largest + "x": "64 KiB", strings.Repeat(largest, 3): "64 KiB",
	} {
		set(t, m, "KEY", input).Expect(t, 2, want)
	}
	if got, _ := stored(t, m, "KEY"); got != "before" {
		t.Errorf("bad input left %.20q", got)
	}
}

func TestAValueIsNeverAnArgument(t *testing.T) {
	m, plain := hosttest.New(t), "tulip"+"7Harbour9x"
	for _, args := range [][]string{{"KEY", plain}, {"KEY=" + plain}, {"KEY", "--value=" + plain}, {clitest.GitHubToken("a")}} {
		result := clitest.Answer(t, m, "x", append([]string{"secret", "set", "--store", "file"}, args...)...).Expect(t, 2)
		if strings.Contains(result.Stderr, plain) {
			t.Errorf("it is shown: %s", result.Stderr)
		}
	}
}

func TestNoStoreStandsInForAnother(t *testing.T) {
	m := hosttest.New(t)
	clitest.Answer(t, m, "abc", "secret", "set", "KEY").Expect(t, 3, "no keychain", "--store file")
	if _, err := stored(t, m, "KEY"); !errors.Is(err, keychain.ErrMissing) {
		t.Errorf("the file store gives %v", err)
	}
	clitest.Run(t, m, "secret", "list").Expect(t, 0, "No secret is stored")
}

func TestListAndRemove(t *testing.T) {
	m, token := withEntry(t), clitest.GitHubToken("a")
	clitest.Run(t, m, "secret", "list").Expect(t, 0, "not stored", "mcpvet secret set WREN_TOKEN_2")
	clitest.Answer(t, m, token, "secret", "set", "WREN_TOKEN_2").Expect(t, 0, "in the file store", "wren")
	result := clitest.Run(t, m, "secret", "list", "--json").Expect(t, 0, `"key": "WREN_TOKEN_2", "store": "file", "servers": [ "wren" ]`, `"changed_at": "2026-12-25T12:00:00Z"`)
	if strings.Contains(result.Stdout, token) {
		t.Error("the list shows the value")
	}
	clitest.Run(t, m, "secret", "remove", "WREN_TOKEN_2").Expect(t, 2, "would not start: wren", "--yes")
	clitest.Run(t, m, "secret", "remove", "WREN_TOKEN_2", "--dry-run").Expect(t, 0, "Dry run")
	clitest.Answer(t, m, "n\n", "secret", "remove", "WREN_TOKEN_2").Expect(t, 1)
	if got, err := stored(t, m, "WREN_TOKEN_2"); got != token {
		t.Errorf("it went without consent: %v", err)
	}
	clitest.Answer(t, m, "y\n", "secret", "remove", "WREN_TOKEN_2").Expect(t, 0, "Deleted")
	if _, err := stored(t, m, "WREN_TOKEN_2"); !errors.Is(err, keychain.ErrMissing) {
		t.Errorf("it is still there: %v", err)
	}
	clitest.Run(t, m, "secret", "remove", "WREN_TOKEN_2", "--yes").Expect(t, 2, "no secret WREN_TOKEN_2")
}

func TestAuditCountsFromTheRotation(t *testing.T) {
	m := withEntry(t)
	audit := func(keys, want string) {
		t.Helper()
		hosttest.Write(t, m, "~/.claude/mcp-registry.json", fmt.Sprintf(`{"servers": [{"id": "wren", "package": "local:wren", "transport": "stdio", "tier": "supporting",
			"known_tools": [], "last_checked": null, "secret_keys": [%s], "secret_rotation_days": 10, "last_rotated": "2026-01-01"}]}`, keys))
		if result := clitest.Run(t, m, "audit", "--no-spawn", "--json"); !strings.Contains(result.Stdout, `"due": "`+want) {
			t.Errorf("want %s for %s in %s%s", want, keys, result.Stdout, result.Stderr)
		}
	}
	store, err := keychain.Open(m, secret.InFile)
	hosttest.Must(t, err)
	_, err = store.Add(t.Context(), map[string]secret.Value{"WREN_TOKEN_2": secret.NewValue("moved")})
	hosttest.Must(t, err)
	set(t, m, "WREN_TOKEN_2", "moved").Expect(t, 0, "has that value already")
	set(t, m, "WREN_TOKEN", "another server's").Expect(t, 0)
	audit(`"WREN_TOKEN"`, "2026-01-11")

	set(t, m, "WREN_TOKEN_2", "rotated").Expect(t, 0)
	audit(`"WREN_TOKEN"`, "2027-01-04")
	audit("", "2027-01-04")
	audit(`"WREN_TOKEN", "SECOND"`, "2026-01-11")
	later := m.Now().Add(48 * time.Hour)
	m.Now = func() time.Time { return later }
	set(t, m, "SECOND", "rotated").Expect(t, 0)
	audit(`"WREN_TOKEN", "SECOND"`, "2027-01-04")
}
