// Package walk_test does a user's jobs in order on one messy home, with the built binary and the real npx.
// Once the home is written, only mcpvet and accidents change a config.
package walk_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func TestMain(m *testing.M) { harness.Main(m) }

func TestWalk(t *testing.T) {
	harness.Need(t, "npx", "apt-get install npm")
	w := newWorld(t)
	home, laptop := w.newDesk(t), w.newDesk(t)
	w.messUp(home)
	home.Environ = append(home.Environ, "SHOP_TOKEN="+w.shopToken+"x")
	job := func(name string, do func(d desk)) {
		if !t.Run(name, func(t *testing.T) { do(desk{t, home.Machine}) }) {
			t.FailNow()
		}
	}

	job("fix what the scan finds", func(d desk) {
		d.run("scan", 1, "6 clients", "hardcoded-secret", "known-vulnerable-package", "rejected-syntax", "config-drift", "mcpvet fix can fix")
		d.run("fix -y", 0, "files 2025.3.28 → 2025.7.1", "tracker 0.9.0 → 1.0.0", "remove the comments", "REDACTED in place of a comment's secret")
		d.run("scan", 1, "→ mcpvet secret move takes")
	})
	job("get the secrets out", func(d desk) {
		d.run("secret move -y --store file", 0)
		for _, value := range []string{w.token, w.key, w.shopToken} {
			if files := d.holding(value); len(files) > 0 {
				d.Errorf("a secret is still in %v", files)
			}
		}
	})
	job("find why a server fails", func(d desk) {
		old := d.path("~/old/notes.js")
		d.run("doctor notes", 1, "mcpvet set notes --path "+old+"=NEW")
		d.run("set notes -y --path "+old+"=~/tools/notes.js", 0)
		d.run("doctor notes kb", 0, "4 work")
	})
	job("reach zero findings", func(d desk) {
		d.run("scan", 0, "mcpvet sync tracker --from claude-desktop", "mcpvet set files --remove-arg ~ --add-arg YOUR_FOLDER")
		d.run("scan -v", 0, "mcpvet fix --rule auto-approve", "mcpvet set todo --unset NODE_OPTIONS --client cursor", "mcpvet set todo --client cursor -- COMMAND")
		d.run("fix -y --rule auto-approve", 0, "kb: take away the approval of all its tools")
		d.run("set todo -y --unset NODE_OPTIONS --client cursor -- node "+d.path("~/tools/notes.js")+" --todo", 0)
		d.run("doctor todo", 0, "1 works")
		d.run("set files -y --remove-arg "+d.Home+" --add-arg "+d.path("~/tools"), 0)
		d.run("sync tracker --from claude-desktop -y", 0)
		d.hasNoFinding()
	})
	job("cut the context", func(d desk) {
		d.run("cost notes", 0, "mcpvet set notes --tools LIST")
		d.work("notes__t0")
		d.run("usage notes", 0, "12 calls", "mcpvet trim")
		d.run("trim notes -y --force", 0, "hide 23 unused tools of notes")
		d.run("doctor notes", 0, "1 tool")
	})
	job("add a server", func(d desk) {
		d.run("install npm:wren-clock --as clock --global --client cursor -y", 0, "wren-clock 1.0.0")
		d.hasNoFinding()
	})
	job("update a month later", func(d desk) {
		d.run("guard tracker -y", 0, "lock its 24 tools in 4 clients")
		w.publish("wren-tracker", "1.1.0", server("TRACKER_TOKEN", "Gets an issue, with its comments"))
		d.run("update --check", 1, "wren-tracker 1.0.0 1.1.0")
		d.run("update -y --no-spawn", 0, "tracker 1.0.0 → 1.1.0 in 4 clients")
	})
	job("meet a changed tool", func(d desk) {
		d.run("doctor tracker --client cursor", 0, "the guard withholds 1 tool", "mcpvet lock tracker")
		d.run("lock tracker", 0, "with its comments")
	})
	job("switch one off and on", func(d desk) {
		d.run("disable tracker -y", 0)
		d.run("doctor tracker", 0, "4 off", "mcpvet enable tracker")
		d.run("enable tracker -y", 0, "in 4 clients")
	})
	job("recover from a wipe", func(d desk) {
		d.write("~/.claude.json", `{"projects": {"`+d.Project+`": {"hasTrustDialogAccepted": true}}}`)
		hosttest.Must(d, os.Remove(d.path("~/.cursor/mcp.json")))
		d.run("scan", 0, "vanished-servers", "mcpvet restore")
		d.run("restore -y", 0)
		d.hasNoFinding()
		d.run("doctor tracker", 0, "claude-code, claude-desktop, codex, cursor 24 tools")
	})
	job("move to a new machine", func(d desk) {
		d.run("snapshot -o "+laptop.path("~/old.json"), 0)
		fresh := desk{d.T, laptop.Machine}
		fresh.Environ = append(fresh.Environ, "TRACKER_TOKEN="+w.token, "KB_TOKEN="+w.key)
		fresh.run("restore -y --store file --from "+laptop.path("~/old.json"), 0, "mcpvet guard tracker")
		fresh.Environ = laptop.Environ
		fresh.run("doctor tracker kb notes --client claude-code --client claude-desktop", 0, "4 work")
	})
	job("as a team", func(d desk) { walkAsATeam(d, desk{d.T, laptop.Machine}) })
	job("remove mcpvet", func(d desk) {
		d.run("guard --all --off --plain -y", 0)
		hosttest.Must(d, os.Remove(d.path("/bin/mcpvet")))
		hosttest.Must(d, os.RemoveAll(d.StateDir()))
		if files := d.holding("bin/mcpvet"); len(files) > 0 {
			d.Errorf("mcpvet is still named in %v", files)
		}
		listed := harness.Finish(d, harness.Client(d, d.Machine, "claude-code", "mcp", "list")).Stdout
		for _, name := range []string{"tracker", "kb", "notes"} {
			if !regexp.MustCompile(`(?m)^` + name + `: .* Connected$`).MatchString(listed) {
				d.Errorf("Claude Code does not connect to %s:\n%s", name, listed)
			}
		}
	})
}

// walkAsATeam changes only the laptop.
func walkAsATeam(lead, laptop desk) {
	reports := lead.path("/reports")
	hosttest.Must(lead, os.Mkdir(reports, 0o700))
	lead.run("scan --project-only --strict", 0)
	lead.run("export --machine desk -o "+reports+"/desk.json", 0)
	laptop.run("export --machine laptop -o "+reports+"/laptop.json", 0)
	lead.run("merge "+reports, 0, "2 machines")

	const policy = "[deny]\npackages = ['npm:wren-clock']\n"
	lead.write("company.toml", policy)
	lead.run("merge --policy company.toml "+reports, 1, "policy-violation", "clock")
	lead.run("policy compile --policy company.toml --from "+reports+" -o "+lead.path("/managed"), 0, "clock")
	laptop.write("/etc/mcpvet/policy.toml", policy)
	laptop.Environ = append(laptop.Environ, "MCPVET_POLICY="+laptop.path("/etc/mcpvet/policy.toml"))
	laptop.run("fix -y --rule policy-violation", 0, "park clock")

	laptop.run("advisories update --from "+laptop.write("osv.json", `{"id": "MAL-2026-9002", "modified": "2026-12-01T00:00:00Z",
		"affected": [{"package": {"ecosystem": "npm", "name": "wren-tracker"}, "versions": ["1.1.0"]}]}`), 0, "1 added")
	laptop.run("merge "+reports, 1, "MAL-2026-9002")
	laptop.run("doctor tracker", 1, "known-malicious-package", "mcpvet fix")
	laptop.run("disable tracker -y --client codex", 0)
	laptop.run("doctor tracker --client codex", 1, "leave it off")
	laptop.run("fix -y --rule known-malicious-package", 0, "remove this malware")
	laptop.run("scan", 0)
}
