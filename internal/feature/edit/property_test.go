package edit_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// A layout is a file whose entries may each take any of several forms, with § for the name.
type layout struct {
	client, file, head, between, tail string
	forms                             []string
}

func layouts() map[string]layout {
	inJSON := []string{`"§":{"command":"node"}`, "\t\"§\" : {\n\t\t\"url\": \"https://\\u0061.example.com\", \"n\": 1.50\n\t}"}
	return map[string]layout{
		"JSON": {"cursor", ".cursor/mcp.json", `{"z": [], "mcpServers": {`, ",", "}}", inJSON},
		"JSONC": {"vscode", ".vscode/mcp.json", "// top\n{\"servers\": {\n", ",\n// next\n", ",\n}, /* end */ }", append(inJSON,
			"  \"§\": { // why\n    \"command\": \"node\", \"args\": [\"//\",],\n  }")},
		"TOML": {"codex", ".codex/config.toml", "# top\nmodel='x'\n", "\n\n", "\n[other] # end", []string{
			"[mcp_servers.§] # why\ncommand='node'\n[mcp_servers.§.env]\nA = \"\"\"\n[b]\"\"\"", "  [ mcp_servers.\"§\" ]\n  command = \"node\"\n  env = {A='1'}"}},
		"YAML": {"goose", "~/.config/goose/config.yaml", "---\n# top\nextensions:\n", "\n", "\nother: 1 # end", []string{
			"  §: {type: stdio, cmd: node}", "  \"§\":\n      type: stdio # why\n      cmd: node\n      args:\n      - |\n        a: b"}},
	}
}

// A sample is a machine with one generated file, whose entries are named s0, s1 and so on.
type sample struct {
	layout
	machine  host.Machine
	original string
	entries  []string
	random   *rand.Rand
}

func forSamples(t *testing.T, check func(*testing.T, sample)) { forSamplesOf(t, layouts(), check) }

func forSamplesOf(t *testing.T, bySyntax map[string]layout, check func(*testing.T, sample)) {
	for syntax, l := range bySyntax {
		t.Run(syntax, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(1, 2))
			pick := func(texts ...string) string { return texts[random.IntN(len(texts))] }
			for range 8 {
				m, lineEnd := hosttest.New(t), pick("\n", "\r\n")
				ended := func(text string) string { return strings.ReplaceAll(text, "\n", lineEnd) }
				entries := make([]string, 1+random.IntN(4))
				for i := range entries {
					entries[i] = ended(strings.ReplaceAll(pick(l.forms...), "§", fmt.Sprint("s", i)))
				}
				original := pick("", "\uFEFF") + ended(l.head) + strings.Join(entries, ended(l.between)) + ended(l.tail) + pick("", lineEnd)
				hosttest.Write(t, m, l.file, original)
				check(t, sample{l, m, original, entries, random})
			}
		})
	}
}

func TestCommandsLeaveOtherBytesAlone(t *testing.T) {
	t.Parallel()
	forSamples(t, func(t *testing.T, l sample) {
		m, original, entries, random := l.machine, l.original, l.entries, l.random
		run(t, m, "install --as added -y --env A --client "+l.client+" -- node").Expect(t, 0)
		if got := read(t, m, l.file); !strings.Contains(got, "added") || !isSubsequence(original, got) {
			t.Fatalf("installing into %q gave %q", original, got)
		}
		if run(t, m, "undo -y").Expect(t, 0); read(t, m, l.file) != original {
			t.Fatalf("undo gave %q, want %q", read(t, m, l.file), original)
		}
		gone := random.IntN(len(entries))
		run(t, m, fmt.Sprint("remove -y s", gone)).Expect(t, 0)
		got := read(t, m, l.file)
		isLost := func(entry string) bool { return !strings.Contains(got, strings.TrimSpace(entry)) }
		if strings.Contains(got, fmt.Sprint("s", gone)) || slices.ContainsFunc(slices.Delete(entries, gone, gone+1), isLost) {
			t.Fatalf("removing s%d from %q gave %q", gone, original, got)
		}
	})
}

func TestDisableThenEnableGivesTheSameEntry(t *testing.T) {
	t.Parallel()
	forSamples(t, func(t *testing.T, s sample) {
		m, name := s.machine, fmt.Sprint("s", s.random.IntN(len(s.entries)))
		before := nodes(m)
		isParked := strings.Contains(run(t, m, "disable -y "+name).Expect(t, 0).Stdout, "• park")
		if off := slices.DeleteFunc(states(t, m), func(state string) bool { return strings.HasSuffix(state, "true") }); len(off) != 1 || !strings.Contains(off[0], name) {
			t.Fatalf("disabling %s in %q switched off %q", name, s.original, off)
		}
		run(t, m, "enable -y "+name).Expect(t, 0)
		got := read(t, m, s.file)
		keepsComments := strings.Count(got, "why") == strings.Count(s.original, "why") && strings.Count(got, "next") == strings.Count(s.original, "next")
		if !maps.EqualFunc(before, nodes(m), document.Equal) || !keepsComments || !isParked && got != s.original {
			t.Fatalf("%s: got %q, want %q", name, got, s.original)
		}
	})
}

func TestSnapshotWipeRestoreGivesTheSameInventory(t *testing.T) {
	t.Parallel()
	forSamples(t, func(t *testing.T, s sample) {
		m := s.machine
		before, wereOn := nodes(m), states(t, m)
		run(t, m, "snapshot").Expect(t, 0)
		hosttest.Write(t, m, s.file, "")
		if s.random.IntN(2) == 0 {
			hosttest.Must(t, os.Remove(hosttest.Path(m, s.file)))
		}
		run(t, m, "restore -y").Expect(t, 0)
		got := read(t, m, s.file)
		if !maps.EqualFunc(before, nodes(m), document.Equal) || !slices.Equal(wereOn, states(t, m)) || strings.Count(got, "why") != strings.Count(s.original, "why") {
			t.Fatalf("got %q, want the entries of %q", got, s.original)
		}
	})
}

// nodes gives each entry's whole value.
func nodes(m host.Machine) map[string]*document.Node {
	values := map[string]*document.Node{}
	for _, s := range inventory.Load(m, inventory.Options{}).Servers {
		values[s.File.File+" "+s.Name] = s.Node
	}
	return values
}
