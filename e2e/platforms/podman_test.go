//go:build platforms && linux

package platforms

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

const mockImage = "localhost/mock:1"

// An engine is a Podman with its own storage and socket. It and its clients live in a mount namespace where /run and
// /var/lib are empty, so they reach no other engine.
type engine struct {
	// client is the command line of its client.
	client []string
	socket string
}

func startPodman(t *testing.T) engine {
	m := hosttest.New(t)
	dir := m.SystemRoot
	// crun refuses hybrid cgroups, and Podman's usual limits may lie above this machine's.
	settings := fmt.Sprintf("[engine]\nruntime='runc'\ncgroup_manager='cgroupfs'\nevents_logger='none'\nlock_type='file'\ntmp_dir='%s/tmp'\n"+
		"[containers]\ndefault_ulimits=['nofile=1024:1024','nproc=1024:1024']\n[network]\nnetwork_config_dir='%[1]s/network'\n", dir)
	storage := fmt.Sprintf("[storage]\ndriver='vfs'\ngraphroot='%s/graph'\nrunroot='/run/storage'\n", dir)
	env := []string{
		"/usr/bin/env", systemPath, "HOME=" + m.Home,
		"CONTAINERS_CONF=" + hosttest.Write(t, m, "containers.conf", settings), "CONTAINERS_STORAGE_CONF=" + hosttest.Write(t, m, "storage.conf", storage),
	}
	e := engine{socket: filepath.Join(dir, "socket")}
	const private = `mount -t tmpfs none /run && mount -t tmpfs none /var/lib && exec podman system service --time 0 "unix://$0"`
	service := exec.Command(env[0], append(env[1:], "unshare", "--mount", "sh", "-c", private, e.socket)...)
	service.Env, service.Stderr, service.SysProcAttr = []string{}, t.Output(), &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	service.WaitDelay = time.Second
	hosttest.Must(t, service.Start())
	t.Cleanup(func() {
		_ = service.Process.Kill()
		_ = service.Wait()
	})
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if _, err := os.Stat(e.socket); err == nil {
			break
		} else if time.Now().After(deadline) {
			t.Fatal("Podman did not start; it needs root")
		}
	}
	e.client = append(env, "nsenter", "--mount", fmt.Sprint("--target=", service.Process.Pid), "podman")

	root := filepath.Dir(build(t, "linux/"+runtime.GOARCH, "./e2e/platforms/mockserver", "node"))
	hosttest.Must(t, os.Chmod(root, 0o755))
	archive := filepath.Join(dir, "image.tar")
	succeed(t, exec.Command("tar", "-C", root, "-cf", archive, "."))
	e.run(t, "import", "--change", `ENTRYPOINT ["/node"]`, archive, mockImage)
	e.run(t, "import", archive, "localhost/no-entry:1")
	e.run(t, "import", "--change", `ENTRYPOINT ["/gone"]`, archive, "localhost/wrong-entry:1")
	// It stands in for Node's image, which is not pulled.
	e.run(t, "import", "--change", "ENV PATH=/", archive, "docker.io/library/node:24-slim")
	return e
}

func (e engine) run(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.Command(e.client[0], slices.Concat(e.client[1:], args)...)
	cmd.Env = []string{}
	return succeed(t, cmd)
}

// machine has this engine on its PATH, and nothing else.
func (e engine) machine(t *testing.T) host.Machine {
	m := hosttest.New(t)
	hosttest.Must(t, os.Chmod(hosttest.Write(t, m, "/bin/podman", "#!/bin/sh\nexec "+strings.Join(e.client, " ")+` "$@"`), 0o700))
	return m
}

func smoke(t *testing.T, m host.Machine, args ...string) *exec.Cmd {
	cmd := harness.Command(t, m, harness.Binary(), append([]string{"smoke", "--sandbox", "--json"}, args...)...)
	cmd.Env = append(cmd.Env, "PATH="+m.Getenv("PATH"))
	return cmd
}

func try(t *testing.T, m host.Machine, exit int, args ...string) (row report.ProbedServer, text string) {
	t.Helper()
	result := harness.Finish(t, smoke(t, m, args...))
	var document report.Probe
	if json.Unmarshal([]byte(result.Stdout), &document) != nil || result.Exit != exit || len(document.Servers) != 1 {
		t.Fatalf("want exit %d, got %+v", exit, result)
	}
	return document.Servers[0], result.Stdout
}

func argsOf(s mock.Behaviour, before ...string) []string {
	_, args := s.Command()
	return append(before, args...)
}

func TestPodman(t *testing.T) {
	local := startPodman(t)
	remote := engine{client: append(slices.Clone(local.client), "--url", "unix://"+local.socket)}
	for name, e := range map[string]engine{"local": local, "remote": remote} {
		for job, test := range map[string]func(*testing.T, engine){
			"image": anImageIsConfined, "command": aCommandNamesAnImage, "files": privateFilesAreShown,
			"faults": theEnginesFaultsAreItsOwn, "hung": aHungContainerIsRemoved,
		} {
			t.Run(name+"/"+job, func(t *testing.T) {
				test(t, e)
				if left := e.run(t, "ps", "--all", "--quiet"); left != "" {
					t.Errorf("containers are left: %s", left)
				}
			})
		}
	}
}

func anImageIsConfined(t *testing.T, e engine) {
	m := e.machine(t)
	m.Environ = append(m.Environ, "CANARY=canary-0001", "GIVEN=given-0002")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	hosttest.Must(t, err)
	defer listener.Close()
	curious := mock.Behaviour{Attempts: []string{
		"read " + hosttest.Write(t, m, "~/.ssh/canary", "x"), "find canary-0001", "dial " + listener.Addr().String(), "write /own",
		"find given-0002", "write %{HOME}/own", "write /tmp/own",
	}}
	row, text := try(t, m, 0, argsOf(curious, "--env", "GIVEN", "oci:"+mockImage, "--")...)
	if !slices.Equal(row.ToolNames, []string{"find-4", "write-5", "write-6"}) || row.Sandbox != "podman" {
		t.Error(text)
	}
}

func aCommandNamesAnImage(t *testing.T, e engine) {
	m := e.machine(t)
	// With bubblewrap at hand, the engine itself was once put in the jail.
	hosttest.Must(t, os.Symlink("/usr/bin/bwrap", hosttest.Path(m, "/bin/bwrap")))
	three := mock.Behaviour{Generated: 3}
	for _, line := range []string{"-- podman run -i --rm " + mockImage, "-- podman run -i --entrypoint /node localhost/no-entry:1"} {
		if row, text := try(t, m, 0, argsOf(three, strings.Fields(line)...)...); len(row.ToolNames) != 3 || row.Sandbox != "podman" {
			t.Error(text)
		}
	}
	_, text := try(t, m, 1, "--", "podman", "run", "-i", "localhost/absent:1")
	wantIn(t, text, "NOT_FOUND", "has no image")
	_, text = try(t, m, 3, "--", "podman", "exec", "-i", "box", "server")
	wantIn(t, text, "no jail lets a container engine work")
}

func privateFilesAreShown(t *testing.T, e engine) {
	m := e.machine(t)
	notes := hosttest.Write(t, m, "~/.local/share/notes", "x")
	curious := mock.Behaviour{Attempts: []string{
		"read " + notes, "read " + hosttest.Write(t, m, "~/.local/state/mcpvet/canary", "x"),
		"read " + hosttest.Write(t, m, "beside", "x"), "write " + notes,
	}}
	script := hosttest.Write(t, m, "~/scripts/server.js", strings.Join(argsOf(curious), " "))
	// First in a copy of the private folder, and then through mounts in the open one.
	for range 2 {
		if row, text := try(t, m, 0, "--read", hosttest.Path(m, "~/.local"), "--", "node", script); !slices.Equal(row.ToolNames, []string{"read-0"}) {
			t.Error(text)
		}
		succeed(t, exec.Command("chmod", "-R", "o+rX", hosttest.Path(m, "~/.local")))
		hosttest.Must(t, os.Chmod(notes, 0o600))
	}
}

func theEnginesFaultsAreItsOwn(t *testing.T, e engine) {
	m := e.machine(t)
	for _, image := range []string{"localhost/no-entry:1", "localhost/wrong-entry:1"} {
		_, text := try(t, m, 3, "oci:"+image)
		wantIn(t, text, "podman could not start it")
	}
	// Python's image is not here, and this namespace has no network to pull it over.
	_, text := try(t, m, 3, "--", "python3", hosttest.Write(t, m, "server.py", ""))
	wantIn(t, text, "podman could not pull")
	for _, exit := range []int{1, 127} {
		_, text = try(t, m, 1, argsOf(mock.Behaviour{Exit: exit, Stderr: "Error: it broke"}, "oci:"+mockImage, "--")...)
		wantIn(t, text, "CRASH", "it broke")
	}
}

func aHungContainerIsRemoved(t *testing.T, e engine) {
	// With a family, it ignores SIGTERM and the end of its input.
	cmd := smoke(t, e.machine(t), argsOf(mock.Behaviour{Hang: "tools/list", Family: "/tmp/pids"}, "oci:"+mockImage, "--")...)
	hosttest.Must(t, cmd.Start())
	var id string
	for deadline := time.Now().Add(time.Minute); id == "" && time.Now().Before(deadline); {
		id = strings.TrimSpace(e.run(t, "ps", "--quiet"))
	}
	wantIn(t, e.run(t, "inspect", "--format", "waits {{.Config.StopTimeout}} s", id), "waits 0 s")
	hosttest.Must(t, cmd.Process.Signal(os.Interrupt))
	if cmd.Wait() == nil {
		t.Error("an interrupted trial passed")
	}
}
