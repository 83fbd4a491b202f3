package rule

import (
	"fmt"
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

func TestHeavyGoesByWhatIsLeft(t *testing.T) {
	tools := func(count int, separator string) string {
		names := make([]string, count)
		for i := range names {
			names[i] = fmt.Sprint("t", i)
		}
		return strings.Join(names, separator)
	}
	list := func(key string, count int) string { return `, "` + key + `": ["` + tools(count, `", "`) + `"]` }
	counted := `"est_tools_count": 20, "tool_names": "` + tools(20, " ") + `"`
	db := `{"tools": [
		{"name": "named", "install_cmd": "npx named@2.0.0", "measured_version": "2.0.0", "toolsets": "--tools", ` + counted + `},
		{"name": "denying", "install_cmd": "npx denying", "toolsets": "DISABLED_TOOLS", ` + counted + `},
		{"name": "bare", "install_cmd": "npx bare", "toolsets": "--sets", "est_tools_count": 20, "tools_source": "others"},
		{"name": "moded", "install_cmd": "npx moded", "toolsets": "--ro", "est_tools_count": 40, "narrow": {"name": "read-only", "args": ["--ro"], "est_tools_count": 18}}]}`
	for _, c := range []struct{ args, more, want string }{
		{"named", list("excludeTools", 5), "20 tools, and its filter leaves 15"},
		{"named", list("excludeTools", 6), ""},
		{"named@2.0.0", "", "20 tools, and no filter limits them"},
		{"named@1.0.0", "", "about 20 tools, and no filter limits them"},
		{"named", `, "excludeTools": ["a", "b", "c", "d", "e", "f"]`, "20 tools, and its filter leaves 20"},
		{"named", list("includeTools", 15), "20 tools, and its filter leaves 15"},
		{"named", list("includeTools", 14), ""},
		{"named", list("allowedTools", 1), "20 tools, and no filter limits them"},
		{"named --tools " + tools(16, ","), "", "20 tools, and its filter leaves 16"},
		{"named --tools " + tools(16, ","), list("excludeTools", 2), ""},
		{"named --tools issues,all", "", "20 tools, and no filter limits them"},
		{"denying", `, "env": {"DISABLED_TOOLS": "t1,t2"}`, "20 tools, and its filter leaves 18"},
		{"denying", `, "env": {"DISABLED_TOOLS": "writes"}`, ""},
		{"bare", list("excludeTools", 1), "about 20 tools, and its filter leaves at least 19"},
		{"bare", list("includeTools", 17), "about 20 tools, and its filter leaves at least 17"},
		{"bare --sets a,b", "", ""},
		{"bare --sets default", "", "about 20 tools, and no filter limits them"},
		{"moded --ro", "", "40 tools, and its filter leaves at least 18"},
		{"moded --ro", list("excludeTools", 4), ""},
	} {
		m := hosttest.New(t)
		args := strings.ReplaceAll(c.args, " ", `", "`)
		hosttest.Write(t, m, ".gemini/settings.json", `{"mcpServers": {"s": {"command": "npx", "args": ["`+args+`"]`+c.more+`}}}`)
		opened, err := catalog.Open(m, hosttest.Write(t, m, "db.json", db))
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, finding := range apply(&Facts{Inventory: inventory.Load(m, inventory.Options{}), Catalog: opened}, []*Rule{&heavyUnbounded}) {
			got += strings.TrimPrefix(finding.Message, "it offers ")
		}
		if got != c.want {
			t.Errorf("%s%s\n got %q\nwant %q", c.args, c.more, got, c.want)
		}
	}
}

func TestHeavyReadsSetsInAnAddress(t *testing.T) {
	for path, want := range map[string]int{"": 1, "/sse": 1, "?next=a/b": 1, "/x/all": 1, "/x/issues": 0, "/x/issues/readonly": 0} {
		m := hosttest.New(t)
		hosttest.Write(t, m, ".mcp.json", `{"mcpServers": {"s": {"type": "http", "url": "https://kb.example.com/mcp`+path+`"}}}`)
		opened, err := catalog.Open(m, hosttest.Write(t, m, "db.json",
			`{"tools": [{"name": "kb", "install_cmd": "https://kb.example.com/mcp/", "toolsets": "X-Sets", "est_tools_count": 40}]}`))
		if err != nil {
			t.Fatal(err)
		}
		if got := apply(&Facts{Inventory: inventory.Load(m, inventory.Options{}), Catalog: opened}, []*Rule{&heavyUnbounded}); len(got) != want {
			t.Errorf("%q: %d findings, want %d", path, len(got), want)
		}
	}
}
