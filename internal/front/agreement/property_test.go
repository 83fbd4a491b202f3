package agreement_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"pgregory.net/rapid"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// drawEntry gives an entry whose last argument is its mark, with the slips that people make.
func drawEntry(t *rapid.T, mark string) object {
	line := rapid.SampledFrom([]string{"", "", "", "mcpvet run -- ", "mcpvet run --name a --locked -- ", "op run -- "}).Draw(t, "wrapper") +
		rapid.SampledFrom([]string{"node", "node", "python3", "absent"}).Draw(t, "program") + " " + mark
	words := strings.Fields(line)
	e := entry(words[0], words[1:]...)
	slips := []object{
		nil, nil, nil, nil, nil, nil,
		{"enabled": false}, {"disabled": true}, {"env": object{"PATH": "/opt/none"}}, {"cwd": "/opt/none"},
		{"args": strings.Join(words[1:], " ")}, {"command": line, "args": []string{}}, {"type": "local"},
	}
	for key, value := range rapid.SampledFrom(slips).Draw(t, "slip") {
		e[key] = value
	}
	return e
}

// drawHome writes configs whose names collide, and gives each entry's mark by its file and name.
func drawHome(rt *rapid.T, t *testing.T, m host.Machine) map[string]string {
	marks := map[string]string{}
	for _, file := range []string{"~/.claude.json", ".mcp.json", "~/.cursor/mcp.json", ".cursor/mcp.json", "~/.codex/config.toml", "~/.gemini/settings.json"} {
		servers := object{}
		for _, name := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b", "c"}), 0, 2, rapid.ID).Draw(rt, file) {
			mark := fmt.Sprint("mark", len(marks))
			marks[hosttest.Path(m, file)+" "+name], servers[name] = mark, drawEntry(rt, mark)
		}
		text := config(servers)
		if strings.HasSuffix(file, ".toml") {
			data, _ := toml.Marshal(object{"mcp_servers": servers})
			text = string(data)
		} else if rapid.IntRange(0, 5).Draw(rt, "trailing comma") == 5 {
			text = strings.TrimSuffix(text, "}") + ",}"
		}
		hosttest.Write(t, m, file, text)
	}
	return marks
}

func TestCostStartsExactlyWhatTheScanAndThePolicyLetRun(t *testing.T) {
	seen := map[string]int{}
	rapid.Check(t, func(rt *rapid.T) {
		m := hosttest.New(t)
		install(t, m, "node", "python3", "mcpvet", "op")
		marks := drawHome(rt, t, m)
		hosttest.Write(t, m, "team.toml", rapid.SampledFrom([]string{
			"", denyPython, "[allow]\ncommands = ['node']", "[deny]\ncommands = ['op']", denyPython + "[[ignore]]\nrule = 'policy-violation'\nserver = 'a'\nreason = 'agreed'",
		}).Draw(rt, "policy"))
		scanned, probed := scan(t, m, "--policy", "team.toml"), cost(t, m, "--policy", "team.toml", "--trust-project")
		ran := started(m)
		for _, row := range scanned.Servers {
			flagged := func(findings []report.Finding, rule string) bool {
				return slices.ContainsFunc(findings, func(f report.Finding) bool {
					return f.Rule == rule && string(f.File) == row.File && string(f.Server) == row.Name
				})
			}
			fate := "starts"
			switch {
			case !row.Loads:
				fate = "does not load"
			case flagged(scanned.Findings, "policy-violation"):
				fate = "is denied"
			case flagged(scanned.Findings, "missing-command"):
				fate = "is missing"
			}
			seen[fate]++
			// A client of which we have only reports gets a low finding, and its entry is tried as it is written.
			// One that passes over the arguments starts its program without the mark.
			if fate == "starts" && (flagged(scanned.Findings, "invalid-entry") || row.Client == "gemini" && flagged(scanned.Findings, "ignored-config")) {
				continue
			}
			if slices.Contains(ran, marks[row.File+" "+row.Name]) != (fate == "starts") {
				rt.Fatalf("by the scan %+v %s, and cost started %q: %+v", row, fate, ran, probed.Servers)
			}
			if row.Loads && flagged(probed.Findings, "policy-violation") != (fate == "is denied") {
				rt.Fatalf("by the scan %+v %s, and cost found %+v", row, fate, probed.Findings)
			}
		}
	})
	if len(seen) < 4 {
		t.Errorf("the homes are too alike: %v", seen)
	}
}
