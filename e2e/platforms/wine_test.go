//go:build platforms && linux

package platforms

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

const (
	wine       = "/usr/lib/wine/wine64"
	wineServer = "/usr/lib/wine/wineserver"
	windows    = "windows/amd64"
)

// Go's runtime wants this library, which Wine 8 lacks. It has the one function under another name.
const randomLibrary = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng=advapi32.SystemFunction036\n"

// Wine 8 refuses the newer way to delete a file with a status that Go does not expect, so no test could clean up.
const olderDeletion = `package testing

import "internal/syscall/windows"

func init() { windows.TestDeleteatFallback = true }
`

// newWine gives the words that start a Windows program in a new prefix, whose home is a scratch folder.
func newWine(t *testing.T, variables ...string) []string {
	m := hosttest.New(t)
	prefix := filepath.Join(m.SystemRoot, "prefix")
	env := append([]string{
		"-i", systemPath, "HOME=" + m.Home, "TMPDIR=" + m.SystemRoot, "LANG=C.UTF-8",
		"WINEPREFIX=" + prefix, "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml=",
	}, variables...)
	run := func(words ...string) { succeed(t, exec.Command("env", slices.Concat(env, words)...)) }
	hosttest.Must(t, os.Mkdir(prefix, 0o700))
	run(wineServer, "--persistent")
	t.Cleanup(func() {
		run(wineServer, "--kill")
		run(wineServer, "--wait")
	})
	run(wine, "wineboot", "--init")
	run("ld", "-m", "i386pep", "--shared", "-e", "0", "-o", prefix+"/drive_c/windows/system32/bcryptprimitives.dll", hosttest.Write(t, m, "random.def", randomLibrary))
	run(wine, "winecfg", "-v", "win10")
	return slices.Concat([]string{"env"}, env, []string{wine})
}

func TestWindows(t *testing.T) {
	binary := build(t, windows, "./cmd/mcpvet", "mcpvet.exe")
	words := newWine(t, "MCPVET_TEST_KEYCHAIN=1", "MCPVET_TEST_BINARY=Z:"+strings.ReplaceAll(binary, "/", `\`))
	m := hosttest.New(t)
	added := filepath.Join(strings.TrimSpace(goFor(t, windows, "env", "GOROOT")), "src/testing/wine_windows.go")
	overlay, err := json.Marshal(map[string]any{"Replace": map[string]string{added: hosttest.Write(t, m, "wine.go", olderDeletion)}})
	hosttest.Must(t, err)
	test := []string{"test", "-count=1", "-vet=off", "-overlay", hosttest.Write(t, m, "overlay.json", string(overlay)), "-exec", strings.Join(words, " ")}

	t.Run("smoke", func(t *testing.T) {
		wantIn(t, goFor(t, windows, append(test, "-v", "-tags", "platforms", "./e2e/native")...), "PASS: TestASecretIsMovedAndFilledIn/keychain")
	})
	t.Run("units", func(t *testing.T) {
		output := goFor(t, windows, append(test, "-v", "-short", "-timeout", "30m", "./internal/...")...)
		wantIn(t, output, "PASS: TestAHeldFileIsReplacedOnceItIsFree")
		t.Logf("%d tests passed and %d were skipped", strings.Count(output, "\n--- PASS"), strings.Count(output, "\n--- SKIP"))
	})
}
