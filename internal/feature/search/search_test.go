package search

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
	"github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

type object = map[string]any

type world struct {
	*upstreamtest.Services
	t *testing.T
	m host.Machine
}

func newWorld(t *testing.T) *world {
	w := &world{upstreamtest.New(t), t, hosttest.New(t)}
	w.repo(180, nil)
	w.publish(nil)
	return w
}

func (w *world) repo(idleDays int, files map[string]string) {
	w.GitHub.Add(upstreamtest.Repo{Name: "acme/ledger", Stars: 99, PushedAt: w.m.Now().AddDate(0, 0, -idleDays), License: "MIT", Files: files})
}

func (w *world) publish(changes object) {
	manifest := object{"bin": "x.js", "repository": "acme/ledger", "dependencies": object{"@modelcontextprotocol/sdk": "1"}}
	maps.Copy(manifest, changes)
	w.NPM.Publish(upstreamtest.Package{Name: "ledger-mcp", Version: "1.0.0", Manifest: manifest})
}

func server(name, kind, identifier string) upstream.ServerJSON {
	return upstream.ServerJSON{
		Name: name, Repository: upstream.ServerRepository{URL: "https://github.com/acme/ledger"},
		Packages: []upstream.ServerPackage{{RegistryType: kind, Identifier: identifier, Version: "1.0.0"}},
	}
}

// search also saves.
func (w *world) search(query string) (*Matches, *catalog.Catalog) {
	c, err := catalog.Open(w.m, "")
	if err != nil {
		w.t.Fatal(err)
	}
	s := searcher{machine: w.m, services: w.Clients(w.m), catalog: c}
	result, err := s.run(w.t.Context(), query)
	if err == nil {
		err = s.save(w.t.Context(), result)
	}
	if err != nil {
		w.t.Fatal(err)
	}
	return result, c
}

// verdict is the first candidate's five checks by their initials, and its trust or its rejection.
func verdict(r *Matches) string {
	all := slices.Concat(r.Viable, r.Rejected)
	if len(all) == 0 {
		return "nothing"
	}
	c, initials := all[0], ""
	for _, check := range c.Checks {
		initials += check.Status[:1]
	}
	if c.Rejection() != "" {
		return initials + " " + c.Rejection()
	}
	return initials + " " + c.Trust + " " + c.InstallCmd
}

func TestChecksOfAListing(t *testing.T) {
	down := upstreamtest.Status(http.StatusBadGateway)
	for want, spoil := range map[string]func(*world){
		"ppnpp candidate npx -y ledger-mcp@1.0.0": func(*world) {},
		"ppnfn no commit within 180 days":         func(w *world) { w.repo(181, nil) },
		"ppnfn its repository is archived":        func(w *world) { w.GitHub.Add(upstreamtest.Repo{Name: "acme/ledger", Archived: true}) },
		"ppnpf it declares github.com/x/y":        func(w *world) { w.publish(object{"repository": "x/y"}) },
		"ppnpf deprecated: ":                      func(w *world) { w.publish(object{"deprecated": "use another"}) },
		"pfnnn its package belongs to":            func(w *world) { w.publish(object{"mcpName": "org.other/x"}) },
		"fpnnn ledger-mcp has no program":         func(w *world) { w.publish(object{"bin": nil}) },
		"fpnnn npm:ledger-mcp@1.0.0 is not":       func(w *world) { w.NPM.Unpublish("ledger-mcp", "") },
		"ppnpf the tarball does not match":        func(w *world) { w.NPM.Fail("tarball", upstreamtest.Always, upstreamtest.Body("other")) },
		"ppnnp candidate":                         func(w *world) { w.GitHub.Fail("", upstreamtest.Always, down) },
		"ppnpn candidate":                         func(w *world) { w.OSV.Fail("", upstreamtest.Always, down) },
	} {
		w := newWorld(t)
		w.MCPRegistry.Add(server("com.acme/ledger", "npm", "ledger-mcp"), "active")
		spoil(w)
		result, c := w.search("ledger")
		if got := verdict(result); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		if e, err := c.Get("ledger"); strings.Contains(want[:5], "f") != (err != nil) || !strings.Contains(want, e.Trust) {
			t.Errorf("%s: the catalog has %+v", want, e)
		}
	}
}

func TestMalwareIsNotFetched(t *testing.T) {
	w := newWorld(t)
	w.MCPRegistry.Add(server("com.acme/abacus", "npm", "mcp-server-git"), "active")
	w.NPM.Publish(upstreamtest.Package{Name: "mcp-server-git", Version: "1.0.0", Manifest: object{"bin": "x.js"}})
	if result, _ := w.search("abacus"); !strings.HasPrefix(verdict(result), "ppnpf") || len(w.NPM.Requests("tarball")) > 0 {
		t.Errorf("got %q after %d downloads", verdict(result), len(w.NPM.Requests("tarball")))
	}
}

func TestOtherEcosystems(t *testing.T) {
	w := newWorld(t)
	digest := w.OCI.Push("till:1.0.0")
	w.PyPI.Publish(upstreamtest.Project{Name: "abacus", Version: "1.0.0"})
	w.MCPRegistry.Add(server("com.acme/abacus", "pypi", "abacus"), "active")
	w.MCPRegistry.Add(server("com.acme/till", "oci", w.OCI.Host+"/till:1.0.0"), "active")
	w.MCPRegistry.Add(upstream.ServerJSON{Name: "com.vault/mcp", Remotes: []upstream.Transport{{Type: "streamable-http", URL: "https://vault.example/mcp"}}}, "active")
	for query, want := range map[string]string{"abacus": "candidate uvx abacus==1.0.0", "till": "/till:1.0.0@" + digest, "vault": "ppnnn candidate https://vault.example/mcp"} {
		result, c := w.search(query)
		if _, err := c.Get(query); err != nil || !strings.HasSuffix(verdict(result), want) {
			t.Errorf("got %q and %v, want %q", verdict(result), err, want)
		}
	}
}

func TestTiers(t *testing.T) {
	sources := func(r *Matches) (text string) {
		for _, s := range r.Sources {
			text += fmt.Sprintf("%s:%d ", s.Status, s.Matches)
		}
		return text
	}
	readme := `"command": "npx", "args": ["-y", "ledger-mcp@latest"]`
	for want, arrange := range map[string]func(*world){
		"asked:1 ppnpp": func(w *world) {
			w.MCPRegistry.Add(server("com.acme/ledger", "npm", "ledger-mcp"), "active")
			w.MCPRegistry.Add(server("com.old/ledger", "npm", "ledger-mcp"), "deprecated")
		},
		"down:0 asked:1 asked:1 ppnpp": func(w *world) {
			w.m.Environ = append(w.m.Environ, "PULSEMCP_API_KEY="+upstreamtest.APIKey, "SMITHERY_API_KEY="+upstreamtest.APIKey)
			w.MCPRegistry.Fail("", upstreamtest.Always, upstreamtest.Status(http.StatusBadGateway))
			w.PulseMCP.Add(server("com.acme/ledger", "npm", "ledger-mcp"), "")
			w.Smithery.Add(upstream.SmitheryHit{QualifiedName: "x/ledger"})
		},
		"asked:0 off:0 off:0 asked:1 asked:1 ppnpp": func(w *world) {
			w.repo(1, map[string]string{"package.json": `{"name": "ledger-mcp"}`, "README.md": readme})
		},
		"asked:1 asked:1 ppnpp candidate npx -y ledger-mcp@1.0.0 serve": func(w *world) {
			w.repo(1, map[string]string{"server.json": `{"packages": [{"registryType": "npm", "identifier": "ledger-mcp", "packageArguments": [{"value": "serve"}]}]}`})
		},
		"fpnnn no README gives": func(w *world) {
			w.repo(1, map[string]string{"package.json": `{"name": "ledger-mcp"}`, "README.md": "ledger-mcp is nice"})
		},
		"pfnnn it has no server.json": func(w *world) {
			w.repo(1, map[string]string{"package.json": `{"name": "ledger-mcp"}`, "README.md": readme})
			w.publish(object{"dependencies": nil})
		},
		"nnnnf ledger-mcp does not point back": func(w *world) {
			w.repo(1, map[string]string{"package.json": `{"name": "ledger-mcp"}`})
			w.publish(object{"repository": nil})
		},
		"nnnnn it could not be checked": func(w *world) {
			w.GitHub.Fail("/repos/", upstreamtest.Always, upstreamtest.Status(http.StatusBadGateway))
			w.publish(object{"bin": nil})
		},
	} {
		w := newWorld(t)
		arrange(w)
		result, _ := w.search("ledger")
		if got := sources(result) + verdict(result); !strings.Contains(got, want) || len(result.Viable) > 1 {
			t.Errorf("got %q with %d viable, want %q", got, len(result.Viable), want)
		}
	}
}

func TestRankingAndNames(t *testing.T) {
	w := newWorld(t)
	for i := range 130 {
		w.MCPRegistry.Add(upstream.ServerJSON{Name: fmt.Sprintf("com.a%d/old-ledger-notes", i)}, "active")
	}
	w.MCPRegistry.Add(server("org.acme/ledger", "npm", "ledger-mcp"), "active")
	if result, _ := w.search("Ledger MCP"); result.Sources[0].Matches != 131 || len(result.Viable) != 1 || result.Viable[0].Name != "ledger" {
		t.Errorf("the best match, on the second page, was missed: %+v", result)
	}
	if result, _ := w.search("ledger"); result.Viable[0].Name != "ledger" || result.Viable[0].Saved {
		t.Errorf("a second search saved it again as %s", result.Viable[0].Name)
	}

	w = newWorld(t)
	w.MCPRegistry.Add(server("org.acme/github-mcp-server", "npm", "ledger-mcp"), "active")
	w.MCPRegistry.Add(upstream.ServerJSON{Name: "io.github.a/weather"}, "active")
	result, c := w.search("github")
	if builtIn, _ := c.Get("github"); result.Sources[0].Matches != 1 || result.Viable[0].Name != "acme-github" || !builtIn.Vendor {
		t.Errorf("a stranger took the name github: %+v", result)
	}
}

func TestASecondSaveLosesNoHash(t *testing.T) {
	w := newWorld(t)
	w.MCPRegistry.Add(server("com.acme/ledger", "npm", "ledger-mcp"), "active")
	for i, hashed := range []bool{false, true, true} {
		if w.NPM.Heal(); i != 1 {
			w.NPM.Fail("tarball", upstreamtest.Always, upstreamtest.Status(http.StatusBadGateway))
		}
		_, c := w.search("ledger")
		if e, _ := c.Get("ledger"); (e.Integrity != "") != hashed || e.Trust != catalog.Candidate {
			t.Errorf("after search %d it is %s, with the hash %q", i+1, e.Trust, e.Integrity)
		}
	}
}

func TestAWordOutsideTheName(t *testing.T) {
	w := newWorld(t)
	for i := range 130 {
		w.MCPRegistry.Add(upstream.ServerJSON{Name: fmt.Sprintf("com.a%d/notes", i)}, "active")
	}
	listed := server("org.acme/books", "npm", "ledger-mcp")
	listed.Title, listed.Description = "Abacus", "Invoices and balances"
	w.MCPRegistry.Add(listed, "active")
	for _, query := range []string{"abacus", "invoice", "books abacus"} {
		if result, _ := w.search(query); len(result.Viable) != 1 || result.Viable[0].ListedAs != listed.Name {
			t.Errorf("%s: got %+v", query, result)
		}
	}
}
