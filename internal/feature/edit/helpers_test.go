package edit_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/feature/scan"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

// world is a machine with fake services that hold the package quillfern-mcp at 1.3.0 and 1.4.2.
func world(t *testing.T) (host.Machine, *upstreamtest.Services) {
	services := upstreamtest.New(t)
	for _, version := range []string{"1.3.0", "1.4.2"} {
		services.NPM.Publish(upstreamtest.Package{Name: "quillfern-mcp", Version: version})
	}
	m := services.Attach(hosttest.New(t))
	m.Environ = append(m.Environ, "WREN_TOKEN="+password())
	hosttest.Install(t, m, "npx", "uvx", "docker", "node", "wren-mcp")
	return m, services
}

func password() string { return "tulip" + "7Harbour9x" }

func run(t *testing.T, m host.Machine, line string) clitest.Result {
	t.Helper()
	words, err := launch.Split(line)
	if err != nil {
		t.Fatal(err)
	}
	result := clitest.Run(t, m, words...)
	if strings.Contains(result.Stdout+result.Stderr, password()) {
		t.Errorf("%s shows a secret:\n%s%s", line, result.Stdout, result.Stderr)
	}
	return result
}

func read(t *testing.T, m host.Machine, name string) string {
	t.Helper()
	text, err := os.ReadFile(hosttest.Path(m, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// holds checks a file for texts, whatever its white space.
func holds(t *testing.T, m host.Machine, name string, texts ...string) {
	t.Helper()
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	for _, text := range texts {
		wanted, absent := strings.CutPrefix(text, "!")
		if content := read(t, m, name); strings.Contains(squeeze(content), squeeze(wanted)) == absent {
			t.Errorf("%s: want %s in:\n%s", name, text, content)
		}
	}
}

// snapshot gives every file in the home folder but our own.
func snapshot(t *testing.T, m host.Machine) map[string]string {
	files := map[string]string{}
	err := filepath.WalkDir(m.Home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(path, m.StateDir()) || strings.HasPrefix(path, m.CacheDir()) {
			return err
		}
		text, err := os.ReadFile(path)
		files[path] = string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func findings(m host.Machine) []string {
	var found []string
	for _, f := range scan.Findings(inventory.Load(m, inventory.Options{}), scan.Options{Judge: judge.Judge{Machine: m}}).Findings {
		found = append(found, f.Rule.ID+" "+f.Name)
	}
	slices.Sort(found)
	return found
}
