package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/start/download"
	"github.com/mcpvet/mcpvet/internal/start/process"
)

func TestEngineArguments(t *testing.T) {
	m := hosttest.New(t)
	script := hosttest.Write(t, m, "a,b.js", "")
	hosttest.Must(t, os.Chmod(script, 0o644))
	engine := &Engine{name: "docker", path: "/absent/docker", machine: m}
	job := Job{Image: "node:24", Program: "node", Args: []string{script}, Env: []string{"KEY=canary"}, Files: []string{script, m.Home, "/"}}
	command, _, err := engine.Confine(job, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	line := strings.Join(command.Args, " ")
	for _, want := range []string{
		"--cap-drop ALL", "--security-opt no-new-privileges", "--read-only", "--user 65534:65534", "--memory 1g", "--pids-limit 256",
		"--stop-timeout 0", "--tmpfs /tmp:exec,", "--tmpfs " + home + ":exec,",
		"--network none", "--env HTTPS_PROXY= ", `--mount type=bind,readonly,"source=` + script + `",`,
	} {
		if !strings.Contains(line, want) {
			t.Errorf("no %q in %s", want, line)
		}
	}
	if strings.Contains(line, "canary") || strings.Count(line, "--mount") != 1 || !strings.HasSuffix(line, "--entrypoint node node:24 "+download.Inside(script)) {
		t.Errorf("got %s", line)
	}
	job.Network = true
	if command, _, _ = engine.Confine(job, t.TempDir()); slices.Contains(command.Args, "--network") {
		t.Errorf("with the network: %v", command.Args)
	}
}

// mockEngine prints its own environment, and then what the file after --env-file holds.
const mockEngine = `#!/bin/sh
export -p
while [ $# -gt 0 ] && [ "$1" != --env-file ]; do shift; done
[ $# -eq 0 ] || while IFS= read -r line; do printf 'container: %s\n' "$line"; done <"$2"
`

func TestEngineClientDoesNotGetTheServersVariables(t *testing.T) {
	m := hosttest.New(t)
	m.Environ = append(m.Environ, "DOCKER_CONTEXT=mine")
	hosttest.Must(t, os.Chmod(hosttest.Write(t, m, "/bin/podman", mockEngine), 0o700))
	engine, err := FindEngine(t.Context(), m, "")
	hosttest.Must(t, err)
	given := []string{"CONTAINERS_STORAGE_CONF=canary", "DOCKER_CONTEXT=canary", "HOME=/canary", `KEY= "canary" #=$x`, "HTTPS_PROXY=http://me:canary@proxy"}
	command, _, err := engine.Confine(Job{Image: "node:24", Env: given}, t.TempDir())
	hosttest.Must(t, err)
	output, _, err := process.Run(t.Context(), command)
	hosttest.Must(t, err)

	own, _, _ := strings.Cut(output, "container: ")
	line := strings.Join(command.Args, " ")
	if strings.Contains(own+line, "canary") || !strings.Contains(own, "mine") || strings.Contains(line, "HTTPS_PROXY") {
		t.Errorf("the client gets %s and\n%s", line, own)
	}
	for _, pair := range given {
		if !strings.Contains(output, "container: "+pair+"\n") {
			t.Errorf("the container lacks %s:\n%s", pair, output)
		}
	}
	_, _, err = engine.Confine(Job{Image: "node:24", Env: []string{"KEY=canary\nOTHER"}}, t.TempDir())
	if err == nil || strings.Contains(err.Error(), "canary") {
		t.Errorf("a line break, after which a bare name would pass on the user's variable: %v", err)
	}
}

func TestNoJailIsAnError(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Jail)
	m := hosttest.New(t)
	if err := os.Chmod(hosttest.Write(t, m, "/bin/bwrap", "#!/bin/sh\necho 'no permission' >&2; exit 1\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	if jail, err := Find(t.Context(), m); jail != nil || err == nil || !strings.Contains(err.Error(), "bwrap: no permission\n  docker: not installed") {
		t.Errorf("got %v, %v", jail, err)
	}
	hosttest.Write(t, m, "/bin/bwrap", "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n")
	if _, err := Find(t.Context(), m); err == nil || !strings.Contains(err.Error(), "apparmor_parser") || strings.Contains(err.Error(), "install bubblewrap") {
		t.Errorf("where AppArmor blocks it: %v", err)
	}
}

func TestOwnFiles(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Links)
	m := hosttest.New(t)
	for _, name := range []string{"package.json", ".env", "node_modules/x/i.js", "build/index.js", "~/package.json", "~/notes", "~/loose.js", "~/bin/tool", "~/lib/private"} {
		hosttest.Write(t, m, name, "")
	}
	if err := os.Symlink(filepath.Join(m.Home, "notes"), filepath.Join(m.Project, "link")); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"build/index.js": "project/build project/build/index.js project/node_modules project/package.json",
		"~/loose.js":     "loose.js",
		"~/bin/tool":     "bin/tool",
		"absent":         "",
	} {
		files := slices.Compact(slices.Sorted(slices.Values(OwnFiles(m, hosttest.Path(m, name)))))
		if got := strings.ReplaceAll(strings.Join(files, " "), m.Home+"/", ""); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestLoaderVariablesApplyOnlyInside(t *testing.T) {
	command := bubblewrap{machine: hosttest.New(t)}.command(Job{Program: "true", Env: []string{"LD_PRELOAD=./a.so", "KEY=canary"}}, nil)
	line := strings.Join(command.Args, " ")
	if slices.Contains(command.Env, "LD_PRELOAD=./a.so") || !strings.Contains(line, "--setenv LD_PRELOAD ./a.so") {
		t.Errorf("bubblewrap gets %v and %s", command.Env, line)
	}
	if !slices.Contains(command.Env, "KEY=canary") || strings.Contains(line, "canary") {
		t.Errorf("the key goes by %v and %s", command.Env, line)
	}
}

func TestLooseScriptSeesTheSourcesItNames(t *testing.T) {
	m := hosttest.New(t)
	script := hosttest.Write(t, m, "srv/run.sh", "#!/bin/sh\nexec python3 main.py keys.json .env\n")
	for name, text := range map[string]string{
		"main.py": "import helper\nfrom tools import a\n", "helper.py": "import main\n", "tools/__init__.py": "",
		"unrelated.py": "", "keys.json": "", ".env": "", "python3/data": "",
	} {
		hosttest.Write(t, m, "srv/"+name, text)
	}
	var names []string
	for _, path := range OwnFiles(m, script) {
		names = append(names, filepath.Base(path))
	}
	slices.Sort(names)
	if want := []string{"helper.py", "main.py", "run.sh", "tools"}; !slices.Equal(slices.Compact(names), want) {
		t.Errorf("got %v", names)
	}
}
