package cli_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/keychain"
	"github.com/mcpvet/mcpvet/internal/start/sandbox"
)

func TestJailsOfEveryVersionOpenWhole(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	for _, sample := range storedSamples(t, "jail") {
		m := secretsMachine(t, sample, false)
		words, env := []string{"wren-mcp"}, []string{"WREN_TOKEN={mcpvet:file:WREN_TOKEN}"}
		jail := inventory.Load(m, inventory.Options{}).Servers[0].Jail()
		l, err := keychain.ResolveIn(t.Context(), m, jail, words, env, m.Project)
		if !slices.Contains(l.Environ, "WREN_TOKEN=sample") {
			t.Errorf("%s gives %q: %v", sample, l.Environ, err)
		}
		if _, err := keychain.Resolve(t.Context(), m, words, env, m.Project); err == nil || !strings.Contains(err.Error(), "not jailed") {
			t.Errorf("%s outside its jail: %v", sample, err)
		}
		if _, err := os.Stat(filepath.Join(sandbox.Folder(m, "wren"), "home/kept")); err != nil {
			t.Errorf("%s has lost its home: %v", sample, err)
		}
		clitest.Run(t, m, "doctor", "--no-spawn", "--json").Expect(t, 1, "mcpvet guard wren --allow-host db.example.net:5432")
	}
}
