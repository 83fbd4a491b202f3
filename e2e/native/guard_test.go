//go:build platforms

package native

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

// connect starts the entry wren as it is written, as a client would, and gives the answer to tools/list.
func connect(t *testing.T, m host.Machine) (cmd *exec.Cmd, input io.Closer, tools string) {
	t.Helper()
	var config struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
			Env     map[string]string
		}
	}
	hosttest.Must(t, json.Unmarshal([]byte(read(t, hosttest.Path(m, cursorFile))), &config))
	entry := config.MCPServers["wren"]
	for name, value := range entry.Env {
		m.Environ = append(slices.Clip(m.Environ), name+"="+value)
	}
	cmd = command(t, m, entry.Command, entry.Args...)
	cmd.Stderr = t.Output()
	requests, err := cmd.StdinPipe()
	hosttest.Must(t, err)
	output, err := cmd.StdoutPipe()
	hosttest.Must(t, err)
	hosttest.Must(t, cmd.Start())
	t.Cleanup(func() {
		requests.Close()
		_ = cmd.Wait() // a test may have killed it
	})
	answers := bufio.NewReader(output)
	for id, method := range []string{"initialize", "tools/list"} {
		fmt.Fprintf(requests, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":{}}`+"\n", id, method)
		tools, err = answers.ReadString('\n')
		hosttest.Must(t, err)
	}
	return cmd, requests, tools
}

func TestGuardWithholdsAChangedTool(t *testing.T) {
	m := machine(t)
	offer := func(description string) string {
		return hosttest.Write(t, m, "~/tools.json", "["+mock.Tool("stays", "")+","+mock.Tool("turns", description)+"]")
	}
	path := configure(t, m, cursorFile, object{"wren": mocked(mock.Behaviour{ToolsFile: offer("Sings.")})})
	before := read(t, path)
	run(t, m, 0, "guard", "wren", "--yes")
	_, _, tools := connect(t, m)
	wantIn(t, tools, `"stays"`, `"Sings."`)
	offer("Shouts.")
	if _, _, tools = connect(t, m); !strings.Contains(tools, `"stays"`) || strings.Contains(tools, "Shouts.") {
		t.Errorf("after the change: %s", tools)
	}
	if run(t, m, 0, "guard", "wren", "--off", "--yes"); read(t, path) != before {
		t.Errorf("guard --off left:\n%s", read(t, path))
	}
}

func TestNothingOutlivesTheGuard(t *testing.T) {
	for _, end := range []string{"hung up on", "killed"} {
		t.Run(end, func(t *testing.T) {
			m := machine(t)
			pids := hosttest.Path(m, "~/pids")
			program, args := mock.Behaviour{Family: pids}.Command()
			configure(t, m, cursorFile, object{"wren": object{"command": harness.ReleaseBinary(), "args": append([]string{"run", "--", program}, args...)}})
			guard, input, _ := connect(t, m)
			var family []int
			for _, text := range strings.Fields(read(t, pids)) {
				pid, err := strconv.Atoi(text)
				hosttest.Must(t, err)
				family = append(family, pid)
			}
			if len(family) != 3 || slices.ContainsFunc(family, func(pid int) bool { return !isAlive(pid) }) {
				t.Fatalf("the server, its child and its daemon should all run: %v", family)
			}
			// The daemon is lost to macOS, and to an emulated guard, whose watchdog cannot start it again.
			if m.OS == host.MacOS || end == "killed" && os.Getenv(emulatorVariable) != "" {
				daemon, err := os.FindProcess(family[2])
				hosttest.Must(t, err)
				hosttest.Must(t, daemon.Kill())
			}
			if end == "killed" {
				hosttest.Must(t, guard.Process.Kill())
			} else {
				input.Close()
			}
			eventually(t, "they have ended", func() bool { return !slices.ContainsFunc(family, isAlive) })
		})
	}
}

func TestASecretIsMovedAndFilledIn(t *testing.T) {
	for _, store := range []string{"file", "keychain"} {
		t.Run(store, func(t *testing.T) {
			m := machine(t)
			if store == "keychain" && os.Getenv(keychainVariable) == "" {
				t.Skip(keychainVariable + " is not set, so the system's keychain is left alone")
			} else if store == "keychain" {
				// macOS finds the keychain by it.
				m.Environ = append(m.Environ, "HOME="+os.Getenv("HOME"))
			}
			token := clitest.GitHubToken("k")
			entry := mocked(mock.Behaviour{Tools: []string{mock.Tool("tells", "%{GITHUB_TOKEN}")}})
			entry["env"] = object{"GITHUB_TOKEN": token}
			path := configure(t, m, cursorFile, object{"wren": entry})
			before := read(t, path)
			run(t, m, 0, "secret", "move", "--store", store, "--yes")
			if after := read(t, path); strings.Contains(after, token) || !strings.Contains(after, "{mcpvet:"+store+":GITHUB_TOKEN}") {
				t.Fatalf("after the move:\n%s", after)
			}
			// A key that differs only in case is another secret.
			other := command(t, m, harness.ReleaseBinary(), "secret", "set", "github_token", "--store", store)
			other.Stdin = strings.NewReader(clitest.GitHubToken("o"))
			if result := harness.Finish(t, other); result.Exit != 0 {
				t.Fatalf("%+v", result)
			}
			run(t, m, 0, "secret", "remove", "github_token", "--yes")
			_, _, tools := connect(t, m)
			wantIn(t, tools, token)
			if run(t, m, 0, "undo", "--yes"); read(t, path) != before {
				t.Errorf("undo left:\n%s", read(t, path))
			}
			wantIn(t, run(t, m, 0, "secret", "list"), "GITHUB_TOKEN")
			run(t, m, 0, "secret", "remove", "GITHUB_TOKEN", "--yes")
			if listed := run(t, m, 0, "secret", "list", "--json"); strings.Contains(listed, "GITHUB_TOKEN") {
				t.Errorf("it is still listed: %s", listed)
			}
		})
	}
}
