package edit_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/model/change"
	"github.com/mcpvet/mcpvet/internal/model/runlog"
)

// secretLayouts take a name for §, a quoted secret for ¤, and one inside a URL for ¶.
func secretLayouts() []layout {
	inJSON := []string{
		`"§":{"command":"node","env":{"DB_PASSWORD":¤}}`,
		"\t\"§\" : {\n\t\t\"args\": [\"--password\", ¤, \"\\u0061\"], \"n\": 1.50,\n\t\t\"command\": \"node\"\n\t}",
		`"§": {"command": "node", "args": ["postgres://app:¶@db.example.com/§"]}`,
	}
	return []layout{
		{"cursor", cursorFile, `{"z": [], "mcpServers": {`, ",", "}}", inJSON},
		{"opencode", "~/.config/opencode/opencode.jsonc", "// top\n{\"mcp\": {\n", ",\n// next\n", ",\n}, /* end */ }", []string{
			"  \"§\": { // why\n    \"type\": \"local\", \"command\": [\"node\", // why\n \"--password\", ¤,],\n  }",
			`"§": {"type": "local", "command": ["node"], "environment": {"DB_PASSWORD": ¤}, "enabled": false}`}},
		{"codex", "~/.codex/config.toml", "# top\nmodel='x'\n", "\n\n", "\n[other] # end", []string{
			"[mcp_servers.§] # why\ncommand='node'\n[mcp_servers.§.env]\nDB_PASSWORD = ¤ # why",
			"  [ mcp_servers.\"§\" ]\n  command = \"node\"\n  args = [\n 'mysql://app:¶@db.example.com', # why\n]"}},
		{"goose", "~/.config/goose/config.yaml", "---\n# top\nextensions:\n", "\n", "\nother: 1 # end", []string{
			"  §: {type: stdio, enabled: true, cmd: node, args: [], envs: {DB_PASSWORD: ¤}}",
			"  \"§\":\n      type: stdio # why\n      enabled: true\n      cmd: node\n      args:\n      - redis://app:¶@db.example.com # why"}},
	}
}

func TestNoFileKeepsAMovedValueAndUndoGivesTheSameBytes(t *testing.T) {
	t.Parallel()
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 1))
		pick := func(texts ...string) string { return texts[random.IntN(len(texts))] }
		// No escape changes a core, so a search for it finds the value in any.
		var cores, values []string
		for range 3 {
			core := fmt.Sprintf("Qz%xWv", random.Uint64())
			cores, values = append(cores, core), append(values, "k"+pick("", `"`, `\`, "é", "/", " #", "&", "'")+core+pick("", ": x", "日", "="))
		}
		m := installed(t)
		for _, l := range secretLayouts() {
			entries := make([]string, 1+random.IntN(3))
			for i := range entries {
				value := pick(values...)
				escaped, _ := json.Marshal(value)
				quoted := pick(string(escaped), strconv.QuoteToASCII(value))
				entries[i] = strings.NewReplacer("§", fmt.Sprint(l.client, i), "¤", quoted, "¶", url.QueryEscape(value)).Replace(pick(l.forms...))
			}
			text := strings.ReplaceAll(l.head+strings.Join(entries, l.between)+l.tail, "\n", pick("\n", "\r\n"))
			hosttest.Write(t, m, l.file, text+pick("", "\n"))
		}
		var history []map[string]string
		step := func(line string) {
			history = append(history, snapshot(t, m))
			run(t, m, line).Expect(t, 0)
		}
		step("install -y --global --client cursor --as added -- wren-mcp")
		step(pick("disable -y cursor0", "disable -y goose0", "set -y codex0 --env MODE=fast"))
		before, comments := received(t, m), strings.Count(fmt.Sprint(snapshot(t, m)), "why")
		step(moveAll)
		nowhereIn(t, m.Home, cores...)
		if after := received(t, m); !maps.EqualFunc(before, after, slices.Equal) || comments != strings.Count(fmt.Sprint(snapshot(t, m)), "why") {
			t.Fatalf("case %d: the servers got %q, and now get %q from %q", seed, before, after, snapshot(t, m))
		}
		step("remove -y added")
		keys := strings.Fields(storedKeys(t, m))
		rotate(t, m, pick(keys...), "TOKEN_A")
		run(t, m, "secret remove -y "+pick(keys...)).Expect(t, 0)
		for _, want := range slices.Backward(history) {
			if run(t, m, "undo -y").Expect(t, 0); !maps.Equal(want, snapshot(t, m)) {
				t.Fatalf("case %d: undo gave %q, want %q", seed, snapshot(t, m), want)
			}
		}
		nowhereIn(t, m.StateDir(), cores...)
	}
}

func TestALockedStoreLosesNothing(t *testing.T) {
	t.Parallel()
	m := installed(t, cursorFile, wren("GH_TOKEN", "TOKEN_A"), "~/.claude.json", `{"mcpServers": {"a": {"command": "node", "args": ["a"]}, "b": {"command": "sh"}}}`)
	original := snapshot(t, m)
	run(t, m, moveAll).Expect(t, 0, "backups are sealed")
	unlock := lockStore(t, m)
	run(t, m, "undo -y").Expect(t, 3, "sealed", "nothing is lost")
	run(t, m, "remove -y b").Expect(t, 0)

	// A rename is no loss, and a loss is noticed.
	kept := read(t, m, "~/.claude.json")
	hosttest.Write(t, m, "~/.claude.json", strings.Replace(kept, `"a":`, `"z":`, 1))
	moved := read(t, m, cursorFile)
	hosttest.Write(t, m, cursorFile, "{}")
	if report := run(t, m, "scan --json --fail-on none").Expect(t, 0, "wren").Stdout; strings.Count(report, `"rule": "vanished-servers"`) != 1 {
		t.Errorf("the scan says %s", report)
	}
	hosttest.Write(t, m, "~/.claude.json", kept)
	run(t, m, "restore -y").Expect(t, 3, "cannot open the snapshot of wren")

	unlock()
	run(t, m, "restore -y").Expect(t, 0)
	gets(t, m, "cursor wren", "GH_TOKEN=TOKEN_A")
	run(t, m, "undo -y").Expect(t, 0)
	hosttest.Write(t, m, cursorFile, moved)
	run(t, m, "undo -y").Expect(t, 0)
	if run(t, m, "undo -y").Expect(t, 0); !maps.Equal(original, snapshot(t, m)) {
		t.Errorf("undo gave %q", snapshot(t, m))
	}
}

func TestAKeyThatIsGoneIsReplaced(t *testing.T) {
	t.Parallel()
	m := installed(t, cursorFile, wren("GH_TOKEN", "TOKEN_A"))
	run(t, m, moveAll).Expect(t, 0)
	for _, name := range []string{"secrets.age", "secrets.key"} {
		hosttest.Must(t, os.Remove(filepath.Join(m.StateDir(), name)))
	}
	run(t, m, "remove -y wren").Expect(t, 0)
	run(t, m, "undo -y").Expect(t, 0)
	run(t, m, "undo -y").Expect(t, 3, "its key is gone")
}

func TestASealedBackupCanBeWrittenOut(t *testing.T) {
	t.Parallel()
	m := installed(t, cursorFile, wren("GH_TOKEN", "TOKEN_A"))
	run(t, m, moveAll).Expect(t, 0)
	hosttest.Write(t, m, cursorFile, wren("GH_TOKEN", "by hand"))
	run(t, m, "undo -y").Expect(t, 3, "mcpvet undo 1 --copy-to DIR")
	run(t, m, "undo 1 --copy-to old").Expect(t, 0, "wrote 1 file")
	holds(t, m, "old/1-before-mcp.json", withSecrets(wren("GH_TOKEN", "TOKEN_A")))
	run(t, m, "undo 1 --copy-to old").Expect(t, 2)
}

func TestSealingVouchesForNoDamagedBackup(t *testing.T) {
	t.Parallel()
	m := installed(t, cursorFile, wren("GH_TOKEN", "TOKEN_A"))
	run(t, m, "set -y wren --env MODE=fast").Expect(t, 0)
	hosttest.Must(t, os.WriteFile(filepath.Join(m.StateDir(), "backups/1/1-before-mcp.json"), []byte(withSecrets(wren("X", "TOKEN_A"))), 0o600))
	hosttest.Must(t, os.WriteFile(filepath.Join(m.StateDir(), "backups/1/.left-by-a-kill"), []byte(withSecrets("TOKEN_A")), 0o600))
	run(t, m, moveAll).Expect(t, 0)
	nowhereIn(t, m.Home, "TOKEN_A")
	run(t, m, "undo -y").Expect(t, 0)
	run(t, m, "undo -y").Expect(t, 3, "is not as it was written")
}

func TestAParkedHostedEntryKeepsNoMovedValue(t *testing.T) {
	t.Parallel()
	const hosted = "\"kb\": { // was TOKEN_A\n\"url\": \"https://kb.example.com\", \"oauth\": {\"clientId\": \"a\"}, \"headers\": {\"Authorization\": \"Bearer TOKEN_A\"}}"
	m := installed(t, "~/.claude.json", wren("GH_TOKEN", "TOKEN_A"), cursorFile, `{"mcpServers": {`+hosted+`}}`)
	run(t, m, "disable -y kb").Expect(t, 0, "park")
	run(t, m, moveAll+" wren").Expect(t, 0)
	rotate(t, m, "GH_TOKEN", "TOKEN_B")
	nowhereIn(t, m.Home, "TOKEN_A")
	run(t, m, "sync -y kb --from cursor --to gemini --global").Expect(t, 0)
	holds(t, m, "~/.gemini/settings.json", "!sealed")

	unlock := lockStore(t, m)
	run(t, m, "enable -y kb --client cursor").Expect(t, 3, "cannot open its secret")
	unlock()
	run(t, m, "enable -y kb --client cursor").Expect(t, 0)
	holds(t, m, cursorFile, withSecrets(hosted))

	rotate(t, m, "GH_TOKEN", "TOKEN_A")
	run(t, m, "disable -y kb --client cursor").Expect(t, 0)
	nowhereIn(t, m.Home, "TOKEN_A")
}

func TestMoveForgetsAProbeAndNamesAnotherFileThatHoldsTheValue(t *testing.T) {
	t.Parallel()
	m := installed(t, cursorFile, wren("WREN_TOKEN", "PASSWD"), "~/.claude.json", `{"history": ["PASSWD"], "mcpServers": {"a": {"command": "node"}}}`,
		"~/.local/state/mcpvet/probes/a.json", `{"failure": "bad key \u0074`+password()[1:]+`"}`, "~/.local/state/mcpvet/probes/b.json", `{"failure": "bad key"}`)
	run(t, m, moveAll).Expect(t, 0, "~/.claude.json still holds a secret that is now stored")
	if got := holders(t, m.StateDir(), "bad key"); len(got) != 1 || filepath.Base(got[0]) != "b.json" {
		t.Errorf("the probes are %q", got)
	}
}

func TestMoveTakesTheValueOutOfTheRunLog(t *testing.T) {
	t.Parallel()
	m := installed(t, cursorFile, wren("WREN_TOKEN", "PASSWD"))
	for _, detail := range []string{"first", "logged in with " + password(), "last"} {
		hosttest.Must(t, runlog.Append(m, runlog.Record{Server: "wren", Event: runlog.Stderr, Detail: detail}))
	}
	run(t, m, moveAll).Expect(t, 0)
	nowhereIn(t, m.Home, "PASSWD")
	if records, err := runlog.Read(m); err != nil || len(records) != 3 || records[1].Event != runlog.Stderr || records[2].Detail != "last" {
		t.Errorf("the log holds %+v: %v", records, err)
	}
}

func TestAParkedSecretGoesOnceUndoCannotNeedIt(t *testing.T) {
	t.Parallel()
	const hosted = `"%s": {"url": "https://kb.example.com", "headers": {"Authorization": "Bearer TOKEN_A"}}`
	m := installed(t, claudeFile, wren("GH_TOKEN", "TOKEN_A"), cursorFile, `{"mcpServers": {`+fmt.Sprintf(hosted+","+hosted, "kb", "docs")+`}}`)
	sealed := func() int {
		files, _ := filepath.Glob(filepath.Join(m.StateDir(), "parked", "*.age"))
		return len(files)
	}
	run(t, m, moveAll+" wren").Expect(t, 0)
	run(t, m, "disable -y kb docs").Expect(t, 0)
	run(t, m, "enable -y kb").Expect(t, 0)
	if sealed() != 2 {
		t.Fatalf("%d secrets are kept while undo needs 2", sealed())
	}
	for i := range change.Kept {
		plan, err := change.New(t.Context(), m, "other")
		hosttest.Must(t, err)
		hosttest.Must(t, errors.Join(plan.Put(hosttest.Path(m, "other.json"), document.JSON, fmt.Append(nil, i)), plan.Commit(t.Context())))
	}
	if sealed() != 1 {
		t.Errorf("%d secrets are kept for one parked entry", sealed())
	}
	run(t, m, "enable -y docs").Expect(t, 0)
}

func TestNoDiffShowsAShortSecretThatIsWrittenBack(t *testing.T) {
	t.Parallel()
	m := installed(t, cursorFile, `{"mcpServers": {"wren": {"command": "mcpvet", "args": ["run", "--", "wren-mcp", "{mcpvet:file:PIN}", "x-{mcpvet:file:PIN}"]}}}`)
	rotate(t, m, "PIN", "qzv")
	run(t, m, "secret grant wren -y").Expect(t, 0)
	if said := run(t, m, "guard wren --off --plain --dry-run").Expect(t, 0, "+++", "wren-mcp"); strings.Contains(said.Stdout, "qzv") {
		t.Errorf("it shows %s", said.Stdout)
	}
}

func TestTheScanCountsWhatFixWouldMove(t *testing.T) {
	t.Parallel()
	m := installed(t, cursorFile, wren("GH_TOKEN", "TOKEN_A"))
	m.StandIn = true
	run(t, m, "scan --json").Expect(t, 1, `"fixable": false`)
	rotate(t, m, "OTHER", "TOKEN_B")
	run(t, m, "scan").Expect(t, 1, "mcpvet fix can fix 1")
	run(t, m, "fix -y --offline").Expect(t, 0)
	nowhereIn(t, m.Home, "TOKEN_A")
}

func TestMoveSealsWhatLeavesAComment(t *testing.T) {
	t.Parallel()
	const config = "{\"mcpServers\": {\"wren\": {\n// \"env\": {\"GH\": \"TOKEN_A\"},\n\"command\": \"wren-mcp\"}}}"
	m := installed(t, geminiJSON, config)
	run(t, m, "set wren -y --add-arg quiet").Expect(t, 0)
	run(t, m, "secret move --dry-run").Expect(t, 0, "in the clear; --store file seals it")
	run(t, m, moveAll).Expect(t, 0, "only this change's backup keeps it", "backups are sealed")
	nowhereIn(t, m.Home, "TOKEN_A")
	run(t, m, moveAll).Expect(t, 0, "Nothing to change")
	run(t, m, "undo -y").Expect(t, 0)
	holds(t, m, geminiJSON, withSecrets("TOKEN_A"))
}
