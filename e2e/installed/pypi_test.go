package installed_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

const pythonServer = `import json, os, sys, reed
def main():
    facts = {"program": sys.argv[0], "args": sys.argv[1:], "dir": os.getcwd(), "path": os.environ["PATH"].split(":"), "library": reed.version}
    results = {
        "initialize": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}},
        "tools/list": {"tools": [{"name": "facts", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [], "structuredContent": facts},
    }
    for request in map(json.loads, sys.stdin):
        reply = {"result": results[request["method"]]} if request["method"] in results else {"error": {"code": -32601, "message": "no"}}
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
`

// wheel builds one with a module of its own name. With a main function, it has a program of that name too.
func wheel(t testing.TB, name, code, metadata string) (file, content string) {
	const version = "1.0"
	info := name + "-" + version + ".dist-info/"
	files := map[string]string{
		name + ".py":      code,
		info + "METADATA": "Metadata-Version: 2.1\nName: " + name + "\nVersion: " + version + "\n" + metadata,
		info + "WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		info + "RECORD":   "",
	}
	if strings.Contains(code, "def main") {
		files[info+"entry_points.txt"] = "[console_scripts]\n" + name + " = " + name + ":main\n"
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for path, text := range files {
		member, err := archive.Create(path)
		hosttest.Must(t, err)
		fmt.Fprint(member, text)
	}
	hosttest.Must(t, archive.Close())
	return name + "-" + version + "-py3-none-any.whl", packed.String()
}

// An index serves one file for each project.
type index struct{ *upstreamtest.Fake }

func (i index) add(file, content string) {
	name, _, _ := strings.Cut(file, "-")
	i.Fail("/files/"+file, upstreamtest.Always, upstreamtest.Body(content))
	i.Fail("/simple/"+name+"/", upstreamtest.Always, func(reply http.ResponseWriter, _ *http.Request) {
		reply.Header().Set("Content-Type", "text/html")
		fmt.Fprintf(reply, `<a href="/files/%s#sha256=%x">%[1]s</a>`, file, sha256.Sum256([]byte(content)))
	})
}

func pythonWorld(t *testing.T, launcher string) (world, index) {
	t.Parallel()
	w, i := newWorld(t), index{upstreamtest.NewFake(t)}
	program, err := filepath.EvalSymlinks(harness.Need(t, launcher, "make ci-tools"))
	hosttest.Must(t, err)
	// The folder of pipx has a Python too, and that of uv has uvx.
	pipx, err := filepath.EvalSymlinks(harness.Need(t, "pipx", "make ci-tools"))
	hosttest.Must(t, err)
	w.Environ = append(w.Environ, "PATH="+filepath.Dir(program)+":"+filepath.Dir(pipx))
	i.add(wheel(t, "reed", `version = "1.0"`, ""))
	i.add(wheel(t, "heron", pythonServer, "Provides-Extra: full\nRequires-Dist: reed; extra == 'full'\n"))
	return w, i
}

func TestUVCopyStartsAsUVXWould(t *testing.T) {
	w, i := pythonWorld(t, "uv")
	w.Environ = append(w.Environ, "UV_DEFAULT_INDEX="+i.URL+"/simple")
	plain := entryOf("uvx heron[full]@1.0 --flag")
	w.configure(entries{"extra": plain, "with": entryOf("uv tool run --python 3 --with reed==1.0 --from heron==1.0 heron")})
	want, _ := w.call(plain)
	hosttest.Write(t, w.Machine, "uv.toml", "no-index = true\n")
	w.mcpvet("guard --all --yes", 0)

	i.Heal()
	w.stop(i.Fake)
	got := w.fromStore("extra", "1.0")
	isSame := got.Dir == want.Dir && slices.Equal(got.Args, want.Args) && slices.Equal(got.Path[1:], want.Path[1:])
	if !isSame || got.Program != filepath.Join(got.Path[0], "heron") {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	w.fromStore("with", "1.0")
}

func TestPythonThatHasGone(t *testing.T) {
	w, i := pythonWorld(t, "uv")
	w.configure(entries{"heron": entryOf("uvx --index-url " + i.URL + "/simple heron[full]==1.0")})
	w.mcpvet("guard heron --yes", 0)
	python := filepath.Join(w.copies()[0], "venv/bin/python")
	hosttest.Must(t, os.Remove(python))
	w.fromLauncher("heron", "has gone")
	w.mcpvet("guard heron --yes", 0)
	w.fromStore("heron", "1.0")

	hosttest.Must(t, os.RemoveAll(w.store()))
	w.fromLauncher("heron", "no installed copy")
}

func TestPruningSparesWhatOtherProjectsUse(t *testing.T) {
	w, i := pythonWorld(t, "uv")
	w.configure(entries{"heron": entryOf("uvx --index-url " + i.URL + "/simple heron[full]==1.0")})
	w.mcpvet("guard heron --yes", 0)
	guarded, err := os.ReadFile(hosttest.Path(w.Machine, config))
	hosttest.Must(t, err)
	hosttest.Write(t, w.Machine, "~/other/.cursor/mcp.json", string(guarded))
	there := " --yes --project " + hosttest.Path(w.Machine, "~/other")
	wantCopies := func(after string, want int) {
		t.Helper()
		w.mcpvet(after, 0)
		w.mcpvet("guard --all --off --yes", 0)
		if len(w.copies()) != want {
			t.Fatalf("after %s: %v", after, w.copies())
		}
	}
	wantCopies("remove heron --client claude-code"+there, 1)
	wantCopies("disable heron"+there, 1)
	if parked, _ := filepath.Glob(filepath.Join(w.StateDir(), "parked/*")); len(parked) != 1 {
		t.Errorf("parked: %v", parked)
	}
	wantCopies("enable heron"+there, 1)
	wantCopies("remove heron"+there, 0)
}

func TestPyPIPackagesThatAreNotInstalled(t *testing.T) {
	w, i := pythonWorld(t, "uv")
	w.Environ = append(w.Environ, "UV_DEFAULT_INDEX="+i.URL+"/simple")
	i.add("source-1.0.tar.gz", "never unpacked")
	i.add(wheel(t, "built", pythonServer, "Requires-Dist: source\n"))
	file, content := wheel(t, "swapped", pythonServer, "Requires-Dist: reed\n")
	_, other := wheel(t, "swapped", pythonServer+"# changed\n", "Requires-Dist: reed\n")
	i.Fail("/files/"+file, upstreamtest.Always, upstreamtest.Body(other))
	i.add(file, content)
	w.configure(entries{"built": entryOf("uvx built@1.0"), "swapped": entryOf("uvx swapped@1.0"), "loose": entryOf("uvx heron[full]")})

	w.mcpvet("guard --all --yes", 1, "heron is not pinned", "needs a build from source", "does not match its registry's hash")
	if len(w.copies()) > 0 {
		t.Errorf("installed %v", w.copies())
	}
}

func TestPipx(t *testing.T) {
	slow(t)
	w, i := pythonWorld(t, "pipx")
	w.configure(entries{"heron": entryOf("pipx run --index-url " + i.URL + "/simple --spec heron[full]==1.0 heron --flag")})
	w.mcpvet("guard heron --yes", 0)
	i.Heal()
	w.stop(i.Fake)
	if f := w.fromStore("heron", "1.0"); !slices.Equal(f.Args, []string{"--flag"}) {
		t.Errorf("got %+v", f)
	}
}
