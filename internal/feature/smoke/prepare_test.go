package smoke

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/model/target"
)

func TestAContainerIsGivenOnlyWhatLinuxRuns(t *testing.T) {
	m := hosttest.New(t)
	for name, start := range map[string]string{"mac": "\xcf\xfa\xed\xfe", "wren.exe": "MZ", "wren.cmd": "@echo off", "linux": "\x7fELF", "script": "#!/usr/bin/env node"} {
		path := hosttest.Write(t, m, name, start)
		hosttest.Must(t, os.Chmod(path, 0o700))
		_, err := runner{machine: m}.local(t.Context(), Subject{Program: path}, true)
		if fits := name == "linux" || name == "script"; fits != (err == nil) || !fits && !strings.Contains(err.Error(), "--unsafe") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestWhatUVInstallsOnWindowsRunsInAContainer(t *testing.T) {
	m := hosttest.New(t)
	const uv = `#!/bin/sh
while [ "$1" != --target ]; do shift; done
cd "$2" && /bin/mkdir bin wren-1.0.dist-info && echo MZ >bin/wren.exe
printf 'bin/wren.exe,,\nbin/wren-admin.exe,,\n' >wren-1.0.dist-info/RECORD`
	hosttest.Must(t, os.Chmod(hosttest.Write(t, m, "/bin/uv", uv), 0o700))
	dir := hosttest.Path(m, "/package")
	job, err := runner{machine: m}.installed(t.Context(), &Outcome{Subject: Subject{Target: target.Target{Kind: target.PyPI, Name: "wren"}}}, true, dir)
	if err != nil || job.Program != "python3" || job.Args[0] != filepath.Join(dir, "bin/wren.exe") {
		t.Errorf("got %+v, %v", job, err)
	}
}
