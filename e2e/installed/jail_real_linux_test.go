package installed_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

func TestRealFilesystemServerJailed(t *testing.T) {
	slow(t)
	t.Parallel()
	w, _ := jailWorld(t)
	spec := w.republish(harness.NodeModules(t, "servers"), "@modelcontextprotocol/server-filesystem", map[string]string{})
	notes, canary := filepath.Dir(w.file("~/notes/a", "first")), w.file("~/canary", "canary")
	w.configure(entries{"files": entryOf("npx -y " + spec + " ~/notes .")})
	w.mcpvet("guard files --jail --yes", 0, "let it write ~/notes, .")
	v := w.visit(w.entry("files"))
	defer v.end()
	v.tool("write_file", object{"path": w.Project + "/b", "content": "second"})
	written, _ := os.ReadFile(w.Project + "/b")
	if read := v.tool("read_text_file", object{"path": notes + "/a"}); read != "first" || string(written) != "second" {
		t.Errorf("it read %q and wrote %q", read, written)
	}
	if got := v.tool("read_text_file", object{"path": canary}); got == "canary" {
		t.Error("it read the canary")
	}
}

func TestRealMemoryServerKeepsItsDataJailed(t *testing.T) {
	slow(t)
	for _, first := range []string{"npx", "guard"} {
		t.Run("first behind "+first, func(t *testing.T) {
			t.Parallel()
			const name = "@modelcontextprotocol/server-memory"
			w, _ := jailWorld(t)
			modules := harness.NodeModules(t, "servers")
			w.configure(entries{"memory": entryOf("npx -y " + w.republish(modules, name, map[string]string{}))})
			var known []string
			remember := func(v visit, fact string) {
				t.Helper()
				graph := v.tool("read_graph", object{})
				if missing := slices.IndexFunc(known, func(old string) bool { return !strings.Contains(graph, old) }); missing >= 0 {
					t.Fatalf("before %s it has lost %s: %s", fact, known[missing], graph)
				}
				v.tool("create_entities", object{"entities": []object{{"name": fact, "entityType": "fact", "observations": []string{}}}})
				known = append(known, fact)
				v.end()
			}
			if first == "guard" {
				w.mcpvet("guard memory --yes", 0, "is installed")
			}
			remember(w.visit(w.entry("memory")), "before-the-jail")
			stillOutside := w.visit(w.entry("memory"))
			w.mcpvet("guard memory --jail --yes", 0, "with none of your files and no network")
			remember(stillOutside, "until-the-restart")
			remember(w.visit(w.entry("memory")), "jailed")

			next := upstreamtest.Package{Name: name, Version: "2099.1.1", Files: map[string]string{}}
			manifest, _ := os.ReadFile(filepath.Join(modules, name, "package.json"))
			hosttest.Must(t, json.Unmarshal(manifest, &next.Manifest))
			code, _ := os.ReadFile(filepath.Join(modules, name, "dist/index.js"))
			next.Manifest["version"], next.Files["dist/index.js"] = next.Version, string(code)
			w.NPM.Publish(next)
			stillOld := w.visit(w.entry("memory"))
			w.mcpvet("update memory --to 2099.1.1 --yes", 0, "is installed")
			remember(stillOld, "in-the-old-version")
			if e := w.entry("memory"); !slices.Contains(e.Args, "--jail") || !slices.Contains(e.Args, name+"@2099.1.1") {
				t.Fatalf("the entry is %v", e)
			}
			remember(w.visit(w.entry("memory")), "updated")
			w.mcpvet("undo --yes", 0)
			remember(w.visit(w.entry("memory")), "undone")
		})
	}
}

func TestJailedPackageKeepsItsDataApart(t *testing.T) {
	harness.Need(t, "bwrap", "apt-get install bubblewrap")
	w := npmWorld(t)
	w.configure(entries{"heron": entryOf("npx -y @fictco/heron@1.0.0")})
	w.mcpvet("guard heron --jail --yes", 0)
	w.fromStore("heron", "1.0.0")
	own, _ := filepath.Glob(filepath.Join(w.StateDir(), "jails/heron-*/code/*/*/files/server.js"))
	if len(own) != 1 {
		t.Errorf("its own copies are %v", own)
	}
	hosttest.Must(t, os.RemoveAll(w.store()))
	w.refused(w.entry("heron"), "mcpvet guard heron installs it afresh")
	w.mcpvet("doctor heron", 1, "no installed copy")
	w.mcpvet("guard heron --yes", 0)
	w.fromStore("heron", "1.0.0")
}

func TestChangesLeaveAJailedPackageAbleToStart(t *testing.T) {
	harness.Need(t, "bwrap", "apt-get install bubblewrap")
	w := npmWorld(t)
	w.NPM.Publish(server("@fictco/heron", "1.1.0", nil))
	w.configure(entries{"heron": entryOf("npx -y @fictco/heron@1.0.0")})
	w.mcpvet("guard heron --jail --yes", 0)
	inCursor := func(spec string) {
		w.file("~/.cursor/mcp.json", `{"mcpServers": {"heron": {"command": "npx", "args": ["-y", "@fictco/heron`+spec+`"]}}}`)
	}

	inCursor("")
	w.mcpvet("sync heron --from cursor --dry-run", 0, "will no longer start")
	inCursor("@9.0.0")
	w.mcpvet("sync heron --from cursor --yes", 1, "does not start in a jail", "mcpvet undo takes the change back")
	w.mcpvet("undo --yes", 0)
	inCursor("@1.1.0")
	w.mcpvet("sync heron --from cursor --yes", 0, "@fictco/heron@1.1.0 is installed after the change")
	w.fromStore("heron", "1.0.0")

	w.mcpvet("guard heron --off --yes", 0)
	if len(w.copies()) > 0 {
		t.Fatalf("the store still has %v", w.copies())
	}
	w.mcpvet("undo --yes", 0, "is installed")
	w.fromStore("heron", "1.0.0")
}

func TestPyPIPackageJailed(t *testing.T) {
	harness.Need(t, "bwrap", "apt-get install bubblewrap")
	w, i := pythonWorld(t, "uv")
	w.configure(entries{"heron": entryOf("uvx --index-url " + i.URL + "/simple heron[full]==1.0")})
	said := w.mcpvet("guard heron --jail --yes", 0)
	if f := w.fromStore("heron", "1.0"); f.Dir != "/jail/home" {
		t.Errorf("it starts in %s", f.Dir)
	}
	if !strings.Contains(said, "with none of your files and no network") {
		t.Errorf("its launcher's index is no host of its own: %s", said)
	}
}

// The aim is at most 25 ms more than run alone, from the start to the list of tools, and an end within 2 s.
// The sides take turns, and each figure is a median.
func BenchmarkJailStart(b *testing.B) {
	w, inmate := jailWorld(b)
	dir := filepath.Dir(w.file("~/work/a", ""))
	sides := []entry{
		{Command: harness.Binary(), Args: []string{"run", "--", inmate}},
		jailed(inmate),
		jailed(inmate, "--write", dir, "--allow-host", "a.example.com", "--allow-host", "b.example.com", "--allow-host", "localhost:5432"),
	}
	const rounds = 41
	times := make([][]float64, len(sides))
	for range rounds {
		for side, e := range sides {
			ms, _ := w.measure(e)
			times[side] = append(times[side], ms)
		}
	}
	median := func(side int) float64 { return slices.Sorted(slices.Values(times[side]))[rounds/2] }
	b.ReportMetric(median(1)*1e6, "ns/op")
	b.ReportMetric(median(1)-median(0), "ms-added")
	b.ReportMetric(median(2)-median(0), "ms-added-with-hosts")

	v := w.visit(sides[2])
	v.can("done", "linger", dir+"/asked", "60")
	began := time.Now()
	v.end()
	b.ReportMetric(time.Since(began).Seconds(), "s-to-end-a-stubborn-one")
}
