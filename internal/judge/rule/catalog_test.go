package rule

import (
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

func TestCatalogRulesAgainstAnOwnCatalog(t *testing.T) {
	digest, other := "sha256:"+strings.Repeat("a", 64), "sha256:"+strings.Repeat("b", 64)
	db := `{"tools": [
		{"name": "small", "install_cmd": "uvx small==1.0", "trust": "verified", "est_tools_count": 14},
		{"name": "new", "install_cmd": "npx new@1.0.0"},
		{"name": "flag", "install_cmd": "npx flag@1.0.0", "trust": "verified", "est_tools_count": 15, "toolsets": "--tools"},
		{"name": "image", "install_cmd": "docker run acme/image@` + digest + `", "trust": "verified", "est_tools_count": 40, "toolsets": "SETS"},
		{"name": "query", "install_cmd": "https://a.example/mcp", "est_tools_count": 40, "toolsets": "?features="},
		{"name": "header", "install_cmd": "https://b.example/mcp", "est_tools_count": 40, "toolsets": "X-Sets"},
		{"name": "old", "install_cmd": "npx old@1.0.0", "trust": "verified", "deprecated_for": "new"},
		{"name": "issues", "category": "pm", "install_cmd": "https://c.example/mcp"},
		{"name": "own", "install_cmd": "node own.js"}]}`
	run := func(line string) string {
		words := strings.Fields(line)
		return `"command": "` + words[0] + `", "args": ["` + strings.Join(words[1:], `", "`) + `"]`
	}
	const project, user = ".gemini/settings.json", "~/.gemini/settings.json"
	for _, c := range []struct{ file, entry, want string }{
		{user, run("uvx Small==1.0.0"), ""},
		{project, run("uvx small"), ""},
		{project, run("uvx small==0.9"), `catalog-drift: write "small==1.0"`},
		{project, run("uvx small==2.0"), `catalog-drift: move the catalog on with mcpvet verify --update small, or write "small==1.0"`},
		{project, run("docker run -i -e SETS=a acme/image@" + other), `catalog-drift: write "acme/image@` + digest + `"`},
		{project, run("npx new@1.0.0"), "unverified-server: mcpvet verify --update npm:new@1.0.0"},
		{project, run("npx flag@1.0.0"), "heavy-unbounded: limit them with the server's flag --tools"},
		{project, run("npx flag@1.0.0 --tools=all"), "heavy-unbounded: limit them with the server's flag --tools"},
		{project, run("npx flag@1.0.0 --tools a"), ""},
		{project, run("npx flag@1.0.0") + `, "includeTools": ["a"]`, ""},
		{project, run("docker run -i docker.io/acme/image@" + digest), "heavy-unbounded: limit them with the server's variable SETS"},
		{project, run("docker run -i acme/image@"+digest) + `, "env": {"SETS": "a"}`, "heavy-unbounded: limit them with the server's variable SETS"},
		{project, run("docker run -i -e SETS acme/image@"+digest) + `, "env": {"SETS": "a"}`, ""},
		{project, `"httpUrl": "https://a.example/mcp"`, "heavy-unbounded: limit them with the server's URL parameter features"},
		{project, `"httpUrl": "https://a.example/mcp?features=a"`, ""},
		{project, `"httpUrl": "https://b.example/mcp", "headers": {"x-sets": "a"}`, ""},
		{project, run("npx mcp-remote https://b.example/mcp --header X-Sets:a"), ""},
		{project, run("npx old@1.0.0"), "deprecated-server: move to new; see mcpvet catalog show new"},
		{user, `"httpUrl": "https://c.example/mcp"`, "global-scope: move it to the config of each project that uses it"},
		{project, `"httpUrl": "https://c.example/mcp"`, ""},
		{project, run("npx small@1.0.0"), "unknown-server: check it with mcpvet verify npm:small@1.0.0"},
		{project, run("npx mcp-server-git"), ""},
		{project, run("node own.js"), ""},
		{project, run("node other.js"), "unknown-server: if you trust it, add it to your own catalog entries"},
	} {
		m := hosttest.New(t)
		hosttest.Write(t, m, c.file, `{"mcpServers": {"s": {`+c.entry+`}}}`)
		opened, err := catalog.Open(m, hosttest.Write(t, m, "db.json", db))
		inv := inventory.Load(m, inventory.Options{})
		if err != nil || len(inv.Servers) != 1 {
			t.Fatal(c.entry, err)
		}
		var got []string
		for _, finding := range apply(&Facts{Inventory: inv, Catalog: opened}, append([]*Rule{&deprecatedServer}, catalogRules...)) {
			got = append(got, finding.Rule.ID+": "+finding.Remedy)
		}
		if strings.Join(got, "\n") != c.want {
			t.Errorf("%s\n got %q\nwant %q", c.entry, got, c.want)
		}
	}
}
