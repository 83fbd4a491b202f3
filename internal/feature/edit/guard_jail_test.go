package edit

import (
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

func TestJailProposals(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Jail)
	m := hosttest.New(t)
	for _, name := range []string{"~/notes/a", "~/db/app.sqlite", "~/top.jsonl", "~/keys/account.json", "~/.ssh/id", "~/srv/main.js"} {
		hosttest.Write(t, m, name, "")
	}
	known, err := catalog.Open(m, "")
	hosttest.Must(t, err)
	for entry, want := range map[string]string{
		`"args": ["HOME/srv/main.js", "--root=HOME/notes", "/", "HOME", "/usr/share", "/mcp", "notes"]`:   "--write HOME/notes",
		`"args": ["${workspaceFolder}", "--db", "sqlite://HOME/db/app.sqlite", "HOME/top.jsonl"]`:         "--write ${workspaceFolder} --write HOME/db --write HOME/top.jsonl",
		`"args": ["HOME/notes/new.db", "HOME/.ssh/id"], "env": {"CREDENTIALS": "HOME/keys/account.json"}`: "--read HOME/.ssh/id --read HOME/keys/account.json --write HOME/notes --keep-env CREDENTIALS",
		`"args": ["postgres://ada:pw@db.test/app", "https://a.test/x?y", "http://localhost"]`:             "--allow-host db.test:5432 --allow-host a.test --allow-host localhost:80",
		`"env": {"PGHOST": "127.0.0.1", "PGPORT": "6543", "HTTPS_PROXY": "http://p.test:1"}`:              "--allow-host localhost:6543 --keep-env HTTPS_PROXY,PGHOST,PGPORT",
		`"command": "npx", "args": ["-y", "tavily-mcp@0.2.0"]`:                                            "--allow-host api.tavily.com",
	} {
		if !strings.HasPrefix(entry, `"command"`) {
			entry = `"command": "node", ` + entry
		}
		hosttest.Write(t, m, "~/.cursor/mcp.json", `{"mcpServers": {"a": {`+strings.ReplaceAll(entry, "HOME", m.Home)+"}}}")
		inv := inventory.Load(m, inventory.Options{})
		p := (&Jailing{Jail: launch.Jail{On: true}, Catalog: known}).plan(m, inv, inv.Servers[0])
		if got := strings.ReplaceAll(strings.Join(p.Words()[1:], " "), m.Home, "HOME"); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", entry, got, want)
		}
		if warns := strings.Contains(strings.Join(p.notes, " "), "keys in ~/.ssh"); warns != strings.Contains(entry, ".ssh") {
			t.Errorf("%s: the notes are %q", entry, p.notes)
		}
	}
}

func TestJailTellsOfDataThatItCannotSave(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Jail)
	m := hosttest.New(t)
	for _, name := range []string{"~/top.jsonl", "~/db/app.sqlite", "~/srv/main.js", "~/srv/package.json", "~/old/main.js", "~/old/memory.jsonl"} {
		hosttest.Write(t, m, name, "")
	}
	for args, want := range map[string]string{
		`"HOME/srv/main.js", "HOME/db/app.sqlite", "HOME/db/new.db", "/mcp"`: "",
		`"HOME/srv/main.js", "HOME/top.jsonl"`:                               "it can write HOME/top.jsonl, but no draft",
		`"HOME/srv/main.js", "~/new.jsonl"`:                                  "it names HOME/new.jsonl, which is not there yet",
		`"HOME/srv/main.js", "HOME/new/app.db"`:                              "it names HOME/new/app.db, which is not there yet",
		`"HOME/old/main.js"`:                                                 "it cannot write HOME/old/memory.jsonl",
	} {
		hosttest.Write(t, m, "~/.cursor/mcp.json", `{"mcpServers": {"a": {"command": "node", "args": [`+strings.ReplaceAll(args, "HOME", m.Home)+"]}}}")
		inv := inventory.Load(m, inventory.Options{})
		p := (&Jailing{Jail: launch.Jail{On: true}}).plan(m, inv, inv.Servers[0])
		got := strings.ReplaceAll(strings.Join(p.notes, "\n"), m.Home, "HOME")
		if !strings.HasPrefix(got, want) || want == "" && got != "" {
			t.Errorf("%s: the notes are %q", args, got)
		}
	}
}
