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
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/grants"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/keychain"
)

const moveAll = "secret move -y --store file"

// installed is a machine with mcpvet on its PATH, and these pairs of a file and its text. TOKEN_A, TOKEN_B and TOKEN_C
// stand for GitHub tokens, and PASSWD for the password.
func installed(t testing.TB, files ...string) host.Machine {
	m := hosttest.New(t)
	hosttest.Install(t, m, "mcpvet", "npx", "docker", "env", "sh", "node", "wren-mcp")
	m.Program = hosttest.Path(m, "/bin/mcpvet")
	for pair := range slices.Chunk(files, 2) {
		hosttest.Write(t, m, pair[0], withSecrets(pair[1]))
	}
	return m
}

func withSecrets(text string) string {
	token := clitest.GitHubToken
	return strings.NewReplacer("TOKEN_A", token("a"), "TOKEN_B", token("b"), "TOKEN_C", token("c"), "PASSWD", password()).Replace(text)
}

// wren is a config of one local server with a variable.
func wren(name, value string) string {
	return `{"mcpServers": {"wren": {"command": "wren-mcp", "env": {"` + name + `": "` + value + `"}}}}`
}

// received gives, for each local entry, the command and the variables that its server gets.
func received(t *testing.T, m host.Machine) map[string][]string {
	t.Helper()
	all := map[string][]string{}
	for _, s := range inventory.Load(m, inventory.Options{}).Servers {
		words, environ := s.Launch.Words, []string{}
		for value := range s.With(client.Env) {
			environ = append(environ, value.Name+"="+value.Text)
		}
		got := slices.Concat(words, environ)
		if guard, _, found := s.Launch.Guard(); found {
			filled, err := keychain.Resolve(t.Context(), m, guard.Inner, environ, m.Home)
			hosttest.Must(t, err)
			got = filled.Words
			for value := range s.With(client.Env) {
				got = append(got, value.Name+"="+grants.Variables(m, filled.Environ)[value.Name])
			}
		}
		all[s.Client.ID+" "+s.Name] = got
	}
	return all
}

func gets(t *testing.T, m host.Machine, entry, word string) {
	t.Helper()
	if got := received(t, m)[entry]; !slices.Contains(got, withSecrets(word)) {
		t.Errorf("%s gets %q, and not %s", entry, got, word)
	}
}

func storedKeys(t *testing.T, m host.Machine) string {
	index, err := grants.LoadIndex(m)
	hosttest.Must(t, err)
	var keys []string
	for _, record := range index.Secrets {
		keys = append(keys, record.Key)
	}
	return strings.Join(slices.Sorted(slices.Values(keys)), " ")
}

// holders lists the files in and below a folder that have one of the texts.
func holders(t *testing.T, dir string, texts ...string) (paths []string) {
	hosttest.Must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		plain := strings.ReplaceAll(string(content), "\x00", "") // UTF-16
		if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(plain, withSecrets(text)) }) {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func nowhereIn(t *testing.T, dir string, texts ...string) {
	t.Helper()
	if paths := holders(t, dir, texts...); len(paths) > 0 {
		t.Errorf("a secret is in the clear in %q", paths)
	}
}

func rotate(t *testing.T, m host.Machine, key, value string) {
	store, err := keychain.Open(m, secret.InFile)
	hosttest.Must(t, err)
	_, err = store.Rotate(t.Context(), key, secret.NewValue(withSecrets(value)))
	hosttest.Must(t, err)
}

// lockStore keeps the file store from opening, as a locked keychain does, until unlock is called.
func lockStore(t *testing.T, m host.Machine) (unlock func()) {
	key := filepath.Join(m.StateDir(), "secrets.key")
	hosttest.Must(t, os.Rename(key, key+".away"))
	return func() { hosttest.Must(t, os.Rename(key+".away", key)) }
}
