//go:build linux

package rig

import (
	"context"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/e2e/rig/model"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

// turnLimit is above the longest time for which a client waits for a server.
const turnLimit = 12 * time.Minute

// offline keeps libraries inside the clients from looking for a network.
var offline = []string{"METADATA_SERVER_DETECTION=none", "AWS_EC2_METADATA_DISABLED=true", "npm_config_offline=true", "NO_COLOR=1"}

// Turn is what came of one prompt.
type Turn struct {
	model.Seen
	// Output is all that the client printed.
	Output string
	Exit   int

	client Client
}

// Turn runs the real client through one prompt. Unless call is "", the model calls the first tool whose name contains it.
func (s *Scene) Turn(t testing.TB, call string) Turn {
	t.Helper()
	return s.turn(t, &model.Model{Call: call}, s.client)
}

func (s *Scene) turn(t testing.TB, fake *model.Model, c Client) Turn {
	t.Helper()
	api := httptest.NewServer(fake)
	defer api.Close()
	// A pipe would stay open for as long as any server that the client left behind.
	output, err := os.Create(filepath.Join(t.TempDir(), "output"))
	check(t, err)
	defer output.Close()
	ctx, cancel := context.WithTimeout(t.Context(), turnLimit)
	defer cancel()

	for file, text := range s.client.TurnFiles {
		hosttest.Write(t, s.Machine, file, strings.ReplaceAll(text, "<MODEL>", api.URL))
	}
	cmd := s.command(ctx, c, harness.NodeModules(t, s.client.Set), api.URL)
	UnderSystem(t, s.Machine, cmd)
	cmd.Stdout, cmd.Stderr = output, output
	check(t, cmd.Start())
	_ = cmd.Wait() // a client that refuses its config exits with an error, which is a result
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	text, err := os.ReadFile(output.Name())
	check(t, err)
	if !cmd.ProcessState.Exited() {
		t.Fatalf("%s did not finish its turn (%s):\n%s", s.client.ID, cmd.ProcessState, text)
	}
	turn := Turn{Seen: fake.Seen(), Output: string(text), Exit: cmd.ProcessState.ExitCode(), client: s.client}
	if s.client.Listed != nil {
		turn.Tools = s.client.Listed(turn.Output)
	}
	return turn
}

func (s *Scene) command(ctx context.Context, c Client, modules, modelURL string) *exec.Cmd {
	fill := strings.NewReplacer("<MODEL>", modelURL, "<MODULES>", modules)
	cmd := exec.CommandContext(ctx, filepath.Join(modules, forPlatform(s.client.Program)))
	for _, arg := range c.Args {
		cmd.Args = append(cmd.Args, fill.Replace(arg))
	}
	cmd.Env = slices.Concat(s.Machine.Environ, offline)
	for _, pair := range c.Env {
		cmd.Env = append(cmd.Env, fill.Replace(pair))
	}
	cmd.Dir = s.Machine.Project
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	return cmd
}

// Outcome says what the turn showed about one slip.
func (turn Turn) Outcome(slip Slip) Outcome {
	return Outcome{Tools: turn.toolsOf(slip.id()), Sound: len(turn.toolsOf(Sound)) > 0 || turn.quitOverOthers()}
}

func (turn Turn) quitOverOthers() bool {
	_, failed, quit := strings.Cut(turn.Output, turn.client.Quits)
	return turn.client.Quits != "" && quit && !strings.Contains(failed, Sound+":")
}

func (turn Turn) toolsOf(id string) []string {
	var tools []string
	for _, name := range turn.Tools {
		madeUp := slices.ContainsFunc(turn.client.OwnTools, func(ending string) bool { return strings.HasSuffix(name, ending) })
		if strings.Contains(name, id) && !madeUp {
			tools = append(tools, strings.ReplaceAll(name, id, "ID"))
		}
	}
	slices.Sort(tools)
	return tools
}
