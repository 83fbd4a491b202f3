package installed_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/start/download"
	"github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

const nodeServer = `#!/usr/bin/env node
const structuredContent = {
  program: process.argv[1], args: process.argv.slice(2), dir: process.cwd(), path: process.env.PATH.split(":"), library: require("reed"),
};
const tools = [{ name: "facts", inputSchema: { type: "object" } }];
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method } = JSON.parse(line);
  const result = { initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "heron", version: "1" } }, "tools/list": { tools }, "tools/call": { content: [], structuredContent } }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...(result ? { result } : { error: { code: -32601, message: "no" } }) }));
});
`

type object = map[string]any

func library(version string) upstreamtest.Package {
	return upstreamtest.Package{Name: "reed", Version: version, Files: map[string]string{"index.js": `module.exports = "` + version + `";`}}
}

func server(name, version string, more object) upstreamtest.Package {
	manifest := object{"bin": object{"other": "other.js", filepath.Base(name): "server.js"}, "dependencies": object{"reed": "^1.0.0"}}
	maps.Copy(manifest, more)
	return upstreamtest.Package{Name: name, Version: version, Manifest: manifest, Files: map[string]string{"server.js": nodeServer, "other.js": nodeServer}}
}

func npmWorld(t *testing.T) world {
	t.Parallel()
	harness.Need(t, "npm", "install Node.js")
	w := newWorld(t)
	w.NPM.Publish(library("1.0.0"))
	w.NPM.Publish(server("@fictco/heron", "1.0.0", nil))
	return w
}

func TestNPMCopyStartsAsNPXWouldAndIsRepaired(t *testing.T) {
	w := npmWorld(t)
	plain := entryOf("npx -y @fictco/heron@1.0.0 --flag a;b")
	w.configure(entries{"heron": plain})
	want, _ := w.call(plain)
	hosttest.Write(t, w.Machine, ".npmrc", "@fictco:registry=http://127.0.0.1:1\n")
	hosttest.Write(t, w.Machine, "package.json", "{}")

	w.mcpvet("guard heron --dry-run", 0, "would be installed")
	if len(w.copies()) > 0 {
		t.Fatalf("a dry run installed %v", w.copies())
	}
	var both sync.WaitGroup
	for range 2 {
		both.Go(func() { harness.Run(t, w.Machine, "guard", "heron", "--yes") })
	}
	both.Wait()
	if len(w.copies()) != 1 {
		t.Fatalf("two at once left %v", w.copies())
	}

	w.NPM.Publish(library("1.1.0"))
	w.stop(w.NPM.Fake)
	hosttest.Must(t, os.Chmod(hosttest.Write(t, w.Machine, "node_modules/.bin/node", "#!/bin/sh\nexit 1\n"), 0o700))
	got := w.fromStore("heron", "1.0.0")
	// npx also adds its own node-gyp.
	want.Path = slices.DeleteFunc(want.Path, func(dir string) bool { return strings.HasSuffix(dir, "node-gyp-bin") })
	isSame := got.Dir == want.Dir && slices.Equal(got.Args, want.Args) && slices.Equal(got.Path[1:], want.Path[1:])
	if !isSame || got.Program != filepath.Join(got.Path[0], filepath.Base(want.Program)) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	w.mcpvet("doctor heron --json", 0, `"status": "works"`)
	w.mcpvet("lock --check", 0)

	hosttest.Must(t, os.RemoveAll(filepath.Join(w.copies()[0], "node_modules/reed")))
	if _, stderr := w.call(w.entry("heron")); !strings.Contains(stderr, "damaged") || !strings.Contains(stderr, "mcpvet guard heron") {
		t.Errorf("without a dependency: %s", stderr)
	}
	w.mcpvet("doctor heron", 1, "damaged", "mcpvet guard heron")
	w.NPM.Heal()
	w.mcpvet("guard heron --yes", 0)
	w.fromStore("heron", "1.0.0")
	if len(w.copies()) != 1 {
		t.Errorf("the repair left %v", w.copies())
	}
}

func TestNPMPackagesThatKeepTheirLauncher(t *testing.T) {
	w := npmWorld(t)
	w.NPM.Publish(upstreamtest.Package{Name: "builder", Version: "1.0.0", Manifest: object{"scripts": object{"install": "touch built"}}})
	w.NPM.Publish(server("built", "1.0.0", object{"dependencies": object{"reed": "1.0.0", "builder": "1.0.0"}}))
	w.NPM.Publish(server("chatty", "1.0.0", object{"scripts": object{"postinstall": "echo Thank you"}}))
	w.configure(entries{"built": entryOf("npx -y built@1.0.0"), "chatty": entryOf("npx -y -p chatty@1.0.0 other")})

	w.mcpvet("guard --all --yes", 0, "builder needs its install script")
	if !slices.Contains(w.entry("built").Args, "--locked") {
		t.Errorf("it is not guarded: %v", w.entry("built"))
	}
	if f := w.fromStore("chatty", "1.0.0"); filepath.Base(f.Program) != "other" || len(w.copies()) != 1 {
		t.Errorf("got %+v and %v", f, w.copies())
	}
}

func TestServerWithDataInNPXCacheKeepsItsLauncher(t *testing.T) {
	slow(t)
	w := npmWorld(t)
	w.configure(entries{"heron": entryOf("npx -y @fictco/heron@1.0.0")})
	f, _ := w.call(w.entry("heron"))
	script, err := filepath.EvalSymlinks(f.Program)
	hosttest.Must(t, err)
	hosttest.Must(t, os.WriteFile(filepath.Join(filepath.Dir(script), "memory.json"), []byte("{}"), 0o600))
	w.mcpvet("guard heron --yes", 0, "keeps data beside its code", "memory.json")
}

func TestTamperedAndMaliciousDependenciesAreNotInstalled(t *testing.T) {
	w := npmWorld(t)
	tampered := upstreamtest.Package{Name: "swapped", Version: "1.0.0", Dist: object{"integrity": upstreamtest.Integrity([]byte("other bytes"))}}
	w.NPM.Publish(tampered)
	w.NPM.Publish(server("tampered", "1.0.0", object{"dependencies": object{"swapped": "1.0.0"}}))
	// An empty package of our own stands in under the listed name.
	w.NPM.Publish(upstreamtest.Package{Name: "postmark-mcp", Version: "1.0.16", Dist: object{"tarball": w.NPM.URL + "/-/listed.tgz"}})
	w.NPM.Publish(server("carrier", "1.0.0", object{"dependencies": object{"postmark-mcp": "^1.0.0"}}))
	w.configure(entries{"tampered": entryOf("npx -y tampered@1.0.0"), "carrier": entryOf("npx -y carrier@1.0.0")})

	w.mcpvet("guard --all --yes", 1, "does not match its registry's hash", "known malware: postmark-mcp 1.0.16")
	if len(w.copies()) > 0 || len(w.NPM.Requests("listed.tgz")) > 0 || w.entry("carrier").Command != "npx" {
		t.Errorf("got %v, %d downloads, %v", w.copies(), len(w.NPM.Requests("listed.tgz")), w.entry("carrier"))
	}
}

func TestEntrysOwnRegistry(t *testing.T) {
	slow(t)
	w := npmWorld(t)
	private := upstreamtest.New(t).NPM
	private.Publish(library("1.9.0"))
	private.Publish(server("@fictco/heron", "1.0.0", nil))
	usual := entryOf("npx -y @fictco/heron@1.0.0")
	byVariable := usual
	byVariable.Env = map[string]string{"npm_config_registry": private.URL}
	w.configure(entries{"usual": usual, "variable": byVariable, "flag": entryOf("npm exec --registry " + private.URL + " -- @fictco/heron@1.0.0")})

	w.mcpvet("guard --all --yes", 0)
	w.stop(w.NPM.Fake)
	w.stop(private.Fake)
	// Some clients pass on none of the user's variables.
	w.Environ = w.Environ[:1]
	for name, library := range map[string]string{"usual": "1.0.0", "variable": "1.9.0", "flag": "1.9.0"} {
		w.fromStore(name, library)
	}
}

func TestUpdateKeepsTheStoreInStep(t *testing.T) {
	w := npmWorld(t)
	w.configure(entries{"heron": entryOf("npx -y @fictco/heron@1.0.0")})
	w.mcpvet("guard heron --offline --yes", 0, "--offline installs nothing")
	w.mcpvet("guard heron --yes", 0)
	w.NPM.Publish(library("1.1.0"))

	w.NPM.Publish(upstreamtest.Package{Name: "stowaway", Version: "1.0.0"})
	w.OSV.Add(`{"id": "MAL-2026-1"}`, "npm/stowaway@1.0.0")
	w.NPM.Publish(server("@fictco/heron", "1.5.0", object{"dependencies": object{"stowaway": "1.0.0"}}))
	w.mcpvet("update --yes --no-spawn", 1, "stays at 1.0.0", "stowaway 1.0.0 (MAL-2026-1)")

	w.NPM.Publish(server("@fictco/heron", "2.0.0", nil))
	w.mcpvet("update heron --to 2.0.0 --yes", 0)
	w.stop(w.NPM.Fake)
	w.fromStore("heron", "1.1.0")
	w.mcpvet("undo --yes", 0)
	w.fromStore("heron", "1.0.0")

	running := w.start(w.entry("heron"))
	running.listTools()
	w.mcpvet("guard heron --off --yes", 0)
	if len(w.copies()) != 1 {
		t.Errorf("beside a running server: %v", w.copies())
	}
	running.end()
	w.mcpvet("remove heron --yes", 0)
	if len(w.copies()) != 0 {
		t.Errorf("left %v", w.copies())
	}
}

func TestACopyWithASecretStaysInTheProjectUnlessThatCouldSteerIt(t *testing.T) {
	w := npmWorld(t)
	loader := server("loader", "1.0.0", nil)
	loader.Files["settings.js"] = `require("fs").readFileSync(".env")`
	w.NPM.Publish(loader)
	servers := entries{"heron": entryOf("npx -y @fictco/heron@1.0.0"), "loader": entryOf("npx -y loader@1.0.0")}
	for name, e := range servers {
		e.Env = map[string]string{"GITHUB_TOKEN": clitest.GitHubToken("a")}
		servers[name] = e
	}
	w.configure(servers)
	w.mcpvet("guard --all --yes", 0)
	for _, file := range []string{"package.json", ".npmrc", ".env", "node_modules/.bin/git"} {
		hosttest.Write(t, w.Machine, file, "")
	}
	w.mcpvet("secret move --yes --store file", 0, "empty folder", ".env")

	f := w.fromStore("heron", "1.0.0")
	if f.Dir != w.Project || slices.Contains(f.Path, hosttest.Path(w.Machine, "node_modules/.bin")) {
		t.Errorf("it starts in %s, with the PATH %q", f.Dir, f.Path)
	}
	if f = w.fromStore("loader", "1.0.0"); f.Dir == w.Project {
		t.Error("a server that loads .env starts beside the project's")
	}
	said := w.mcpvet("doctor", 0, "empty folder", "mcpvet secret grant loader --trust-project")
	if strings.Contains(said, "grant heron") {
		t.Errorf("doctor says: %s", said)
	}
}

func TestSmokeHeedsTheGlobalNpmrc(t *testing.T) {
	w := npmWorld(t)
	hosttest.Write(t, w.Machine, "/global/etc/npmrc", "registry="+w.Getenv("npm_config_registry")+"\n")
	w.Environ = slices.DeleteFunc(w.Environ, func(pair string) bool { return strings.HasPrefix(pair, "npm_config_registry=") })
	hosttest.Write(t, w.Machine, "~/.npmrc", "prefix="+hosttest.Path(w.Machine, "/global")+"\n")
	w.Environ = harness.Command(t, w.Machine, "npm").Env
	request := download.Request{Name: "@fictco/heron", Spec: "@fictco/heron@1.0.0", Dir: t.TempDir()}
	if pkg, err := download.NPM(t.Context(), w.Machine, request, ""); err != nil || pkg.Version != "1.0.0" {
		t.Errorf("got %+v: %v", pkg, err)
	}
}
