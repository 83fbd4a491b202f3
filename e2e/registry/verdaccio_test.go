package registry

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	fake "github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

const (
	filesystem = "@modelcontextprotocol/server-filesystem"
	memory     = "@modelcontextprotocol/server-memory"
	playwright = "@playwright/mcp"
)

func TestARealRegistry(t *testing.T) {
	t.Parallel()
	registry, services := harness.StartVerdaccio(t), fake.New(t)
	for _, spec := range []string{filesystem + "@2025.3.28", filesystem + "@2026.8.31", memory + "@2026.8.31", playwright + "@0.0.83", "esbuild@0.25.0"} {
		registry.Publish(t, harness.Tarball(t, spec))
	}
	machine := func(t *testing.T) host.Machine { return registry.Attach(services.Attach(hosttest.New(t))) }
	publish := func(t *testing.T, name, version, code string) {
		m := hosttest.New(t)
		hosttest.Write(t, m, "package.json", `{"name": "`+name+`", "version": "`+version+`", "repository": "acme/fork"}`)
		hosttest.Write(t, m, "index.js", code)
		registry.Publish(t, m.Project)
	}

	t.Run("real tarballs have the embedded hashes", func(t *testing.T) {
		for _, spec := range []string{filesystem + "@2026.8.31", memory + "@2026.8.31", playwright + "@0.0.83"} {
			r := verify(t, machine(t), 0, "npm:"+spec, "--strict")[0]
			var got []string
			for _, c := range r.Checks {
				got = append(got, c.Status+" "+c.Check)
			}
			// Verdaccio dates a release by when it was loaded, hence the note.
			if want := "NOTE age, OK release, OK advisories, OK source, OK hooks, OK stored, OK integrity"; strings.Join(got, ", ") != want {
				t.Errorf("got %+v", r)
			}
		}
	})
	t.Run("a vulnerable version", func(t *testing.T) {
		expect(t, machine(t), 1, "CVE", "CVE-2025-53109 (high)", "npm:"+filesystem+"@2025.3.28")
		if out := harness.Run(t, machine(t), "verify", "npm:"+filesystem+"@2025.3.28").Stdout; !strings.Contains(out, "2026.8.31 is the lowest") {
			t.Error(out)
		}
	})
	t.Run("a scoped name that an open registry lacks", func(t *testing.T) {
		expect(t, machine(t), 1, "FAIL", "no such package", "npm:@acme/gone")
	})
	t.Run("a postinstall hook", func(t *testing.T) {
		expect(t, machine(t), 0, "HOOK", "postinstall runs: node install.js", "npm:esbuild")
		expect(t, machine(t), 1, "HOOK", "postinstall", "npm:esbuild", "--strict")
	})
	t.Run("what the clients launch, with the registry from .npmrc", func(t *testing.T) {
		m := services.Attach(hosttest.New(t))
		hosttest.Write(t, m, "~/.npmrc", "@modelcontextprotocol:registry="+registry.URL)
		entry := `{"command": "npx", "args": ["-y", "` + filesystem + `"]}`
		hosttest.Write(t, m, "~/.cursor/mcp.json", `{"mcpServers": {"files": `+entry+`, "mine": {"command": "node", "args": ["x.js"]}}}`)
		hosttest.Write(t, m, ".mcp.json", `{"mcpServers": {"fs": `+entry+`}}`)
		results := verify(t, m, 0)
		if len(results) != 2 || results[0].Status != "SKIP" || results[1].Resolved != "npm:"+filesystem+"@2026.8.31" || len(results[1].UsedBy) != 2 {
			t.Errorf("got %+v", results)
		}
		verify(t, m, 1, "--strict")
	})
	t.Run("a tampered tarball", func(t *testing.T) {
		m := machine(t)
		files, _ := filepath.Glob(filepath.Join(registry.Storage, playwright, "*.tgz"))
		data, err := os.ReadFile(files[0])
		if err != nil {
			t.Fatal(err)
		}
		data[4]++ // gzip's time stamp: the archive still unpacks
		if err := os.WriteFile(files[0], data, 0o600); err != nil {
			t.Fatal(err)
		}
		expect(t, m, 1, "FAIL", "integrity: the tarball does not match", "npm:"+playwright, "--update")
		if overlay(m) != "" {
			t.Errorf("stored:\n%s", overlay(m))
		}
	})
	t.Run("a version is deprecated, unpublished and published again", func(t *testing.T) {
		m := machine(t)
		publish(t, "widget", "1.0.0", "// first")
		expect(t, m, 0, "MISS", "no stored hash", "npm:widget")
		expect(t, m, 0, "NOTE", "stored the hash of 1.0.0", "npm:widget", "--update")
		before := overlay(m)
		registry.NPM(t, "deprecate", "widget@1.0.0", "use gadget")
		expect(t, m, 0, "WARN", "use gadget", "npm:widget")
		registry.NPM(t, "unpublish", "widget", "--force")
		expect(t, m, 1, "FAIL", "release", "npm:widget", "--update")
		publish(t, "widget", "1.0.0", "// second")
		expect(t, m, 1, "FAIL", "stored: 1.0.0 is not what it was", "npm:widget", "--update")
		if overlay(m) != before || !strings.Contains(before, "npm:widget@1.0.0") {
			t.Errorf("stored before:\n%s\nand after:\n%s", before, overlay(m))
		}
	})
	t.Run("a wrong repository", func(t *testing.T) {
		m := machine(t)
		publish(t, memory, "9999.0.0", "")
		expect(t, m, 1, "FAIL", "source: it declares github.com/acme/fork", "memory", "--update")
		services.GitHub.Fail("", fake.Always, fake.Status(500))
		expect(t, m, 3, "UNVERIFIED", "rename could not be confirmed", "npm:"+memory, "--timeout", "900")
		services.GitHub.Heal()
		services.GitHub.Add(fake.Repo{Name: "acme/fork", FormerName: "modelcontextprotocol/servers"})
		expect(t, m, 0, "NOTE", "to 9999.0.0", "memory", "--update")
		expect(t, m, 0, "NOTE", "GitHub confirms", "memory")
	})
}
