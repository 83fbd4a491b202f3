package usage_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/feature/usage"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// stage writes an archive's files, and gives the rest: command lines with what they must find. A database is given as SQL.
func stage(t *testing.T, name string) (m host.Machine, commands []txtar.File) {
	archive, err := txtar.ParseFile(name)
	hosttest.Must(t, err)
	m = hosttest.New(t)
	for _, file := range archive.Files {
		text := strings.ReplaceAll(string(file.Data), "<HOME>", m.Home)
		switch {
		case strings.HasPrefix(file.Name, "usage"):
			commands = append(commands, txtar.File{Name: file.Name, Data: []byte(text)})
		case file.Name == "env":
			m.Environ = append(m.Environ, strings.Fields(text)...)
		case strings.HasSuffix(file.Name, ".db"):
			if _, err := exec.LookPath("sqlite3"); err != nil && os.Getenv("CI") == "" {
				t.Skip("apt-get install sqlite3")
			}
			hosttest.Must(t, exec.Command("sqlite3", "-init", os.DevNull, hosttest.Write(t, m, file.Name, ""), text).Run())
		default:
			yesterday := m.Now().AddDate(0, 0, -1)
			hosttest.Must(t, os.Chtimes(hosttest.Write(t, m, file.Name, text), yesterday, yesterday))
		}
	}
	return m, commands
}

// summary runs a command in each format, none of which may show what the fixtures mark as private.
func summary(t *testing.T, m host.Machine, line string) string {
	t.Helper()
	var result clitest.Result
	for _, flag := range []string{"--verbose=false", "--verbose", "--json"} {
		result = clitest.Run(t, m, append(strings.Fields(line), flag)...).Expect(t, 0)
		if all := result.Stdout + result.Stderr; strings.Contains(all, "PRIVATE") || strings.Contains(all, "\x1b") {
			t.Errorf("%s shows too much:\n%s", flag, all)
		}
		for shown := range strings.SplitSeq(result.Stdout, "\n") {
			if flag != "--json" && tty.Width(shown) > 80 {
				t.Errorf("too wide: %s", shown)
			}
		}
	}
	var d report.Usage
	hosttest.Must(t, json.Unmarshal([]byte(result.Fits(t, "usage").Stdout), &d))
	const day = "01-02"
	var text strings.Builder
	for _, s := range d.Servers {
		fmt.Fprint(&text, s.Name, " ", s.Status, " ", s.Clients)
		for i, tool := range s.Tools {
			fmt.Fprintf(&text, "%c %s %d calls, %d failed, %d B, %s, %s", ":;"[min(i, 1)], strings.Trim(strconv.Quote(tool.Name), `"`),
				tool.Calls, tool.Errors, tool.ResultBytes, tool.LastUsed.Format(day), tool.Projects)
		}
		text.WriteString("\n")
	}
	for _, h := range d.History {
		facts := []string{fmt.Sprint(h.Sessions, " sessions")}
		if h.From != nil {
			facts = append(facts, h.From.Format(day)+" to "+h.To.Format(day))
		}
		if h.Unconfirmed {
			facts = append(facts, "unconfirmed")
		}
		fmt.Fprintf(&text, "%s: %s\n", h.Client, strings.TrimSuffix(strings.Join(append(facts, string(h.Unknown)), ", "), ", "))
	}
	return text.String() + strings.Join(append(d.Notes, ""), "\n")
}

func TestFixtures(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	archives, err := filepath.Glob("testdata/*.txtar")
	hosttest.Must(t, err)
	for _, archive := range archives {
		t.Run(filepath.Base(archive), func(t *testing.T) {
			m, commands := stage(t, archive)
			if len(commands) == 0 {
				t.Fatal("it has no command")
			}
			for _, command := range commands {
				if diff := cmp.Diff(string(command.Data), summary(t, m, command.Name)); diff != "" {
					t.Errorf("%s (-want +got)\n%s", command.Name, diff)
				}
			}
		})
	}
}

func TestTheTerminalEndsWithOneStep(t *testing.T) {
	m, _ := stage(t, "testdata/guard.txtar")
	want := `SERVER  CALLS  ERRORS  LAST USED   RESULTS  TOKENS  TOOLS  CLIENTS
db          5       1  2026-12-01      5 B       –      1  2 clients
old.db      1       0  2026-12-01      0 B       –      1  no entry
idle        0          unused                    –         windsurf
new         ?          unknown                   –         windsurf

History
  claude-code: 1 session, 2026-12-01 to 2026-12-01
  guard: 5 starts, 2026-11-01 to 2026-12-01
  windsurf: unknown (mcpvet does not read its transcripts)

6 calls · 4 servers: 2 used, 1 unused, 1 unknown
→ mcpvet cost measures what each server takes of the context
`
	if diff := cmp.Diff(want, clitest.Run(t, m, "usage").Stdout); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestTheTerminalSaysWhyAServerIsUnknown(t *testing.T) {
	m, _ := stage(t, "testdata/ambiguous.txtar")
	clitest.Run(t, m, "usage").Expect(t, 0, "a_b, git: unknown (a call fits its name and another; mcpvet cost may tell them apart)")
}

const (
	claudeCall   = `{"type":"assistant","timestamp":"2026-12-01T10:00:00Z","message":{"content":[{"type":"tool_use","id":"%s","name":"mcp__db__%s"}]}}` + "\n"
	claudeResult = `{"type":"user","message":{"content":[{"type":"tool_result","content":"%s","is_error":true,"tool_use_id":"%s"}]}}` + "\n"
)

func TestAHugeLineKeepsItsCallAndItsSize(t *testing.T) {
	m := hosttest.New(t)
	// Each shift puts the cut at another place in an escape.
	const unit = `\u00e9\\\"é`
	text, size := "", 0
	for shift := range len(unit) {
		result := strings.Repeat("x", shift) + strings.Repeat(unit, 30_000)
		text += fmt.Sprintf(claudeCall+claudeResult, strconv.Itoa(shift), "find", result, strconv.Itoa(shift))
		size += len(result)
	}
	hosttest.Write(t, m, "~/.claude/projects/p/one.jsonl", text)
	clitest.Run(t, m, "usage", "--json").Expect(t, 0, fmt.Sprint(`"errors": `, len(unit)), fmt.Sprint(`"result_bytes": `, size), `"notes": []`)
}

func TestALongTaskKeepsItsCalls(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Write(t, m, "~/.cline/data/tasks/one/ui_messages.json", fmt.Sprintf(`[
		{"ts": 1796119200000, "say": "use_mcp_server", "text": "{\"serverName\":\"db\",\"toolName\":\"find\",\"arguments\":\"%s\"}"},
		{"ts": 1796119200001, "say": "mcp_server_response", "text": "%[1]s"}]`, strings.Repeat("PRIVATE", 100_000)))
	if got := summary(t, m, "usage"); !strings.HasPrefix(got, "db used [cline]: find 1 calls, 0 failed, 700000 B") {
		t.Error(got)
	}
}

func TestLinksAreFollowedOnceAndOddFilesAreUnknown(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Links)
	m := hosttest.New(t)
	token := clitest.GitHubToken("a")
	kept := filepath.Dir(hosttest.Write(t, m, "~/kept/one.jsonl", fmt.Sprintf(claudeCall, "c", token)))
	projects := filepath.Dir(hosttest.Write(t, m, "~/.claude/projects/empty.jsonl", ""))
	for name, target := range map[string]string{"a": kept, "b": kept, "loop": projects, "zero.jsonl": os.DevNull} {
		hosttest.Must(t, os.Symlink(target, filepath.Join(projects, name)))
	}
	got := summary(t, m, "usage")
	if !strings.Contains(got, " 1 calls") || !strings.Contains(got, "1 sessions, 12-01 to 12-01, 1 file unreadable") || strings.Contains(got, token) {
		t.Error(got)
	}
}

func TestInPassingFewerProjectsAreRead(t *testing.T) {
	m := hosttest.New(t)
	for i := range 101 {
		folder := filepath.Dir(hosttest.Write(t, m, fmt.Sprintf("~/code/%d/README", i), ""))
		call := strings.Replace(fmt.Sprintf(claudeCall, strconv.Itoa(i), "find"), "{", `{"cwd":`+strconv.Quote(folder)+",", 1)
		hosttest.Write(t, m, fmt.Sprintf("~/.claude/projects/p/%d.jsonl", i), call)
	}
	for inPassing, want := range map[bool]string{false: "", true: "the configs of only 100 of 101 projects were read"} {
		d, err := usage.Run(usage.Request{Inventory: inventory.Load(m, inventory.Options{}), InPassing: inPassing})
		hosttest.Must(t, err)
		if strings.Join(d.Notes, "") != want || d.Servers[0].Calls != 101 {
			t.Errorf("in passing %v: %d calls, and the notes %q", inPassing, d.Servers[0].Calls, d.Notes)
		}
	}
}
