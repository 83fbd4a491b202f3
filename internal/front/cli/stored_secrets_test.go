package cli_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"filippo.io/age"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/start/keychain"
)

// secretsMachine encrypts the sample's file store, so that no key stands in the repository.
func secretsMachine(t *testing.T, sample string, newer bool) host.Machine {
	m := storedMachine(t, sample, newer)
	plain, err := os.ReadFile(hosttest.Path(m, "~/plain.json"))
	hosttest.Must(t, err)
	key, err := age.GenerateX25519Identity() //nolint:staticcheck // the kind that the store has
	hosttest.Must(t, err)
	var sealed strings.Builder
	writer, err := age.Encrypt(&sealed, key.Recipient())
	hosttest.Must(t, err)
	_, err = writer.Write(plain)
	hosttest.Must(t, err)
	hosttest.Must(t, writer.Close())
	hosttest.Write(t, m, "~/.local/state/mcpvet/secrets.age", sealed.String())
	hosttest.Write(t, m, "~/.local/state/mcpvet/secrets.key", key.String())
	return m
}

func TestSecretsAndGrantsOfEveryVersionOpenWhole(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	for _, sample := range storedSamples(t, "secrets") {
		m := secretsMachine(t, sample, false)
		clitest.Run(t, m, "secret", "list", "--json").Expect(t, 0, "WREN_TOKEN", `"ungranted": []`, `"changed_at": "2026-12-31`)
		l, err := keychain.Resolve(t.Context(), m, []string{"wren-mcp", "--root=/any"}, []string{"WREN_TOKEN={mcpvet:file:WREN_TOKEN}", "MODE=quiet", "REGION=eu"}, m.Project)
		if !slices.Contains(l.Environ, "WREN_TOKEN=sample") || !slices.Contains(l.Environ, "REGION=eu") {
			t.Errorf("%s gives %q: %v", sample, l.Environ, err)
		}

		newer := secretsMachine(t, sample, true)
		clitest.Run(t, newer, "secret", "list").Expect(t, 3, "999")
		hosttest.Must(t, os.Remove(filepath.Join(newer.StateDir(), "secrets.json")))
		clitest.Run(t, newer, "secret", "grant", "wren", "-y").Expect(t, 3, "999")
		clitest.Answer(t, newer, "new", "secret", "set", "WREN_TOKEN").Expect(t, 3, "a newer mcpvet")
	}
}
