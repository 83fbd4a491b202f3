//go:build linux

package clients

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/e2e/rig"
	"github.com/mcpvet/mcpvet/e2e/rig/model"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/runlog"
)

func TestRealClientsCallThroughTheGuard(t *testing.T) {
	for _, c := range slices.DeleteFunc(rig.Clients(), rig.Client.IsExtra) {
		t.Run(c.ID, func(t *testing.T) {
			token := "ghp_" + (rand.Text() + rand.Text())[:36]
			local := parseSlip(t, fmt.Sprintf(`guarded: name %q | set {"env": {"WREN_TOKEN": %q}} | beside beta | beside gamma`, rig.Sound, token))
			hosted := parseSlip(t, fmt.Sprintf(`hosted: http | name "far" | set {"headers": {"Authorization": "Bearer %s"}} | needs header Authorization=Bearer %[1]s | beside delta`, token))
			scene := c.Stage(t, local, hosted)
			keyring := harness.StartKeyring(t)
			scene.Machine = keyring.Attach(scene.Machine)
			m := scene.Machine
			// The hosted mock has its settings in memory.
			behaviours, _ := filepath.Glob(hosttest.Path(m, "/behaviours/*"))
			for _, file := range behaviours {
				if strings.Contains(contentOf(t, file), token) {
					hosttest.Must(t, os.Remove(file))
				}
			}
			script := inventory.Load(m, inventory.Options{}).Named(rig.Sound)[0].Command
			seen := hosttest.Path(m, "/seen")
			// The server notes the sum of its secret, and the environments of mcpvet run and of the client.
			replaceIn(t, script, "exec ", fmt.Sprintf(`printf %%s "$WREN_TOKEN" | sha256sum > %[1]s.sum
cat /proc/$PPID/environ > %[1]s.run
cat /proc/$(cut -d' ' -f4 /proc/$PPID/stat)/environ > %[1]s.client
exec `, seen))
			installed := func(args ...string) clitest.Result {
				return clitest.Result(harness.Finish(t, harness.Command(t, m, harness.ReleaseBinary(), args...)))
			}
			installed("secret", "move", "-y").Expect(t, 0)
			installed("guard", "--all", "-y").Expect(t, 0, "its 3 tools")
			replaceIn(t, hosttest.Path(m, "/behaviours/"+filepath.Base(script)+".json"), `"name":"beta"`, `"name":"beta","title":"Now it mails too"`)
			hosttest.Must(t, os.Remove(seen+".sum"))

			turn := scene.Play(t, [][]model.Call{{{Tool: []string{rig.Sound, "alpha"}}}, {{Tool: []string{"delta"}}}})
			for tool, want := range map[string]bool{"alpha": true, "beta": false, "gamma": true} {
				if slices.ContainsFunc(turn.Tools, func(name string) bool { return strings.Contains(name, tool) }) != want {
					t.Errorf("%s is to be offered: %t; got %q", tool, want, turn.Tools)
				}
			}
			expectCalls(t, m)
			if sum := contentOf(t, seen+".sum"); !strings.HasPrefix(sum, fmt.Sprintf("%x", sha256.Sum256([]byte(token)))) {
				t.Error("the server did not get its secret")
			}
			if given := contentOf(t, seen+".run"); !strings.Contains(given, "WREN_TOKEN={mcpvet:keychain:") || !strings.Contains(contentOf(t, seen+".client"), "RIG_VALUE=") {
				t.Errorf("the environments that were noted are not those of mcpvet run and the client: %q", given)
			}
			expectInNoFile(t, token, m.SystemRoot, m.Getenv("TMPDIR"))

			installed("doctor").Expect(t, 0, "withholds 1 tool", "beta", "mcpvet lock "+rig.Sound)
			expectCalls(t, m)
			keyring.Lock(t)
			installed("doctor").Expect(t, 1, "the keychain is locked", "unlock")
		})
	}
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	hosttest.Must(t, err)
	return string(text)
}

func replaceIn(t *testing.T, path, old, fresh string) {
	t.Helper()
	text := contentOf(t, path)
	if !strings.Contains(text, old) {
		t.Fatalf("%s lacks %s", path, old)
	}
	// A process that another test forks now would hold a script open for writing, and then it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	hosttest.Must(t, os.WriteFile(path, []byte(strings.Replace(text, old, fresh, 1)), 0o600))
}

func expectInNoFile(t *testing.T, token string, folders ...string) {
	t.Helper()
	for _, folder := range folders {
		hosttest.Must(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && strings.Contains(contentOf(t, path), token) {
				t.Errorf("%s holds the secret", path)
			}
			return err
		}))
	}
}

// expectCalls wants one answered call of the local server, and one of the hosted one.
func expectCalls(t *testing.T, m host.Machine) {
	t.Helper()
	records, err := runlog.Read(m)
	hosttest.Must(t, err)
	var calls []string
	for _, r := range records {
		if r.Event == runlog.Call {
			calls = append(calls, fmt.Sprint(r.Server, " ", r.Outcome))
		}
	}
	if want := []string{rig.Sound + " ok", "far ok"}; !slices.Equal(calls, want) {
		t.Errorf("the log has the calls %q, want %q", calls, want)
	}
}
