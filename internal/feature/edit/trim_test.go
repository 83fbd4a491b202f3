package edit_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/tokens"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/model/unused"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/probe"
	"github.com/mcpvet/mcpvet/internal/start/stored"
)

const day = 24 * time.Hour

// A habit is a machine whose clients have kept a history.
type habit struct {
	host.Machine
	t *testing.T
}

func newHabit(t *testing.T) habit {
	t.Parallel()
	m := hosttest.New(t)
	hosttest.Install(t, m, "wren-mcp", "npx")
	return habit{m, t}
}

// numbered gives the tools a, b and so many more.
func numbered(more int) []string {
	names := []string{"a", "b"}
	for i := range more {
		names = append(names, fmt.Sprintf("t%02d", i))
	}
	return names
}

func wrenJSON(name string) string {
	return fmt.Sprintf(`"%s": {"command": "wren-mcp", "args": ["%[1]s"]}`, name)
}

func servers(entries ...string) string {
	return `{"mcpServers": {` + strings.Join(entries, ", ") + `}}`
}

func wrenTOML(name string) string {
	return fmt.Sprintf("[mcp_servers.%s]\ncommand = \"wren-mcp\"\nargs = [\"%[1]s\"]\n", name)
}

// old writes a config that has not changed for 60 days.
func (h habit) old(name, text string) {
	then := h.Now().Add(-60 * day)
	hosttest.Must(h.t, os.Chtimes(hosttest.Write(h.t, h.Machine, name, text), then, then))
}

// lists stores a probe of each entry of that name.
func (h habit) lists(name string, tools ...string) {
	var result probe.Result
	for _, tool := range tools {
		parsed, err := tooldef.Parse([]byte(`{"name":"` + tool + `","description":"Sings.","inputSchema":{"type":"object"}}`))
		hosttest.Must(h.t, err)
		result.Tools = append(result.Tools, parsed)
	}
	result.Tokens = tokens.Tools(result.Tools...)
	for _, s := range inventory.Load(h.Machine, inventory.Options{}).Named(name) {
		subject := stored.Subject{Name: name, ID: s.Identity().Key}
		if pkg := s.Launch.Package; pkg != nil {
			subject.Ecosystem, subject.Package = pkg.Ecosystem, pkg.Name
		}
		hosttest.Must(h.t, stored.Save(h.t.Context(), h.Machine, subject, result, stored.Conditions{}))
	}
}

// sessions writes a client's transcripts, two days apart up to yesterday. Each makes the calls, given as "SERVER TOOL".
func (h habit) sessions(client string, count int, calls ...string) {
	for i := range count {
		at := h.Now().Add(-time.Duration(1+2*i) * day).UTC().Format(time.RFC3339)
		id := fmt.Sprintf("s%d", i)
		format := map[string]struct{ file, start, call string }{
			"claude-code": {
				"~/.claude/projects/p/ID.jsonl",
				`{"type":"user","sessionId":"ID","timestamp":"AT","cwd":CWD,"message":{"role":"user","content":"hello"}}`,
				`{"type":"assistant","sessionId":"ID","timestamp":"AT","cwd":CWD,"message":{"content":[{"type":"tool_use","id":"ID-NTH","name":"mcp__SERVER__TOOL","input":{"q":"private-words"}}]}}`,
			},
			"codex": {
				"~/.codex/sessions/2026/01/01/rollout-ID.jsonl",
				`{"timestamp":"AT","type":"session_meta","payload":{"id":"ID","cwd":CWD}}`,
				`{"timestamp":"AT","type":"event_msg","payload":{"type":"item_completed","item":{"type":"McpToolCall","id":"ID-NTH","server":"SERVER","tool":"TOOL","status":"completed"}}}`,
			},
			"copilot": {
				"~/.copilot/session-state/ID/events.jsonl",
				`{"type":"session.start","timestamp":"AT","data":{"sessionId":"ID","context":{"cwd":CWD}}}`,
				`{"type":"tool.execution_start","timestamp":"AT","data":{"toolCallId":"ID-NTH","mcpConfigServerName":"SERVER","mcpToolName":"TOOL"}}`,
			},
		}[client]
		text := format.start + "\n"
		for nth, call := range calls {
			server, tool, _ := strings.Cut(call, " ")
			text += strings.NewReplacer("NTH", strconv.Itoa(nth), "SERVER", server, "TOOL", tool).Replace(format.call) + "\n"
		}
		fill := strings.NewReplacer("ID", id, "AT", at, "CWD", strconv.Quote(h.Project))
		hosttest.Write(h.t, h.Machine, fill.Replace(format.file), fill.Replace(text))
	}
}

// claudeRow adds a row to Claude Code's session of so many days ago.
func (h habit) claudeRow(daysAgo int, fields string) {
	id := fmt.Sprintf("s%d", daysAgo/2)
	file := "~/.claude/projects/p/" + id + ".jsonl"
	at := h.Now().Add(-time.Duration(daysAgo) * day).UTC().Format(time.RFC3339)
	row := fmt.Sprintf(`{%s,"sessionId":%q,"timestamp":%q,"cwd":%q}`, fields, id, at, h.Project)
	hosttest.Write(h.t, h.Machine, file, read(h.t, h.Machine, file)+row+"\n")
}

func (h habit) run(line string) clitest.Result { return run(h.t, h.Machine, line) }

// trims runs trim, and holds its steps and what it spares to the wanted lines.
func (h habit) trims(flags string, want ...string) report.Change {
	h.t.Helper()
	var result report.Change
	hosttest.Must(h.t, json.Unmarshal([]byte(h.run("trim --no-spawn --json "+flags).Expect(h.t, 0).Fits(h.t, "change").Stdout), &result))
	var got []string
	for _, step := range result.Steps {
		got = append(got, render.Step(step))
	}
	for _, s := range result.Trim.Spared {
		got = append(got, strings.Join(append([]string{s.Cause, s.Client, s.Name}, s.Tools...), " "))
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		h.t.Errorf("trim %s:\n got %q\nwant %q\n%+v", flags, got, want, result.Trim.Spared)
	}
	return result
}

func TestTrimCutsEachClientByItsOwnUse(t *testing.T) {
	h := newHabit(t)
	h.old(claudeJSON, servers(wrenJSON("big"), wrenJSON("idle"), wrenJSON("small")))
	h.old(codexTOML, wrenTOML("big")+wrenTOML("idle")+wrenTOML("small"))
	h.old(cursorJSON, servers(wrenJSON("idle")))
	h.lists("big", numbered(18)...)
	h.lists("idle", numbered(1)...)
	h.lists("small", numbered(0)...)
	h.sessions("claude-code", 12, "big a", "small a")
	h.sessions("codex", 12, "big a", "big b", "small a", "idle a")
	files, found := snapshot(t, h.Machine), findings(h.Machine)
	want := []string{
		"hide 19 unused tools of big, and keep a in Claude Code", "hide 18 unused tools of big, and keep a, b in Codex CLI",
		"switch idle off in Claude Code", "unknown-use cursor idle",
	}

	result := h.trims("-y", want...)
	var cost report.Probe
	hosttest.Must(t, json.Unmarshal([]byte(h.run("cost --no-spawn --json").Stdout), &cost))
	for i, tools := range [][2]int{{25, 3}, {25, 7}, {3, 3}} {
		if c := result.Trim.Clients[i]; c.Before.Tools != tools[0] || c.After.Tools != tools[1] || c.After != cost.Clients[i] {
			t.Errorf("the figures are %+v, and cost then says %+v", c, cost.Clients[i])
		}
	}
	if !slices.Equal(found, findings(h.Machine)) {
		t.Errorf("the findings %q became %q", found, findings(h.Machine))
	}
	h.trims("-y", "unknown-use cursor idle")

	h.run("undo -y").Expect(t, 0)
	if !maps.Equal(files, snapshot(t, h.Machine)) {
		t.Error("undo did not give the files back")
	}
	for _, command := range h.trims("-y", want...).Trim.Back {
		h.run(strings.TrimPrefix(command, "mcpvet ")+" -y").Expect(t, 0)
	}
	h.run("cost --no-spawn").Expect(t, 0, "claude-code 25", "codex 25")
	// What was brought back on purpose gets its chance.
	if again := h.run("trim --no-spawn -y"); !strings.Contains(again.Stdout, "Nothing to change") {
		t.Errorf("it cuts again:\n%s", again.Stdout)
	}
}

func TestTrimOnlyExplainsAShortHistory(t *testing.T) {
	h := newHabit(t)
	h.old(codexTOML, wrenTOML("idle")+wrenTOML("small")+wrenTOML("notes"))
	h.old(geminiJSON, servers(wrenJSON("idle")))
	h.lists("small", numbered(0)...)
	h.lists("notes")
	h.sessions("codex", 9, "small a")
	stay := []string{"unknown-use gemini idle", "not-only-tools codex notes"}
	h.trims("-y", append(stay, "short-history codex idle")...)
	h.sessions("codex", 10, "small a")
	h.trims("--dry-run", append(stay, "switch idle off in Codex CLI")...)
	h.trims("--dry-run --since 12", append(stay, "short-history codex idle")...)
	h.trims("--dry-run small", "light codex small b")
	h.trims("--dry-run --client gemini", stay[0])
	h.trims("-y --since 12 --force", append(stay, "switch idle off in Codex CLI", "hide 1 unused tool of small, and keep a in Codex CLI")...)
	h.run("trim nobody").Expect(t, 2, "nobody")
	h.run("trim --client nobody").Expect(t, 2, "nobody")
}

func TestUsageSuggestsTrimOnlyWhereItHasSomethingToCut(t *testing.T) {
	h := newHabit(t)
	suggests := func(want string) {
		t.Helper()
		_, step, _ := strings.Cut(h.run("usage").Expect(t, 0).Stdout, "→ ")
		if !strings.HasPrefix(step, want) || want == "" && step != "" {
			t.Errorf("usage suggests %q, want %q", step, want)
		}
	}
	h.old(codexTOML, wrenTOML("big")+wrenTOML("small"))
	h.lists("big", numbered(19)...)
	h.lists("small", numbered(0)...)
	suggests("")
	h.sessions("codex", 9, "big a", "small a")
	suggests("this is too little history")
	h.sessions("codex", 10, "big a", "small a")
	suggests("mcpvet trim")
	h.run("trim -y").Expect(t, 0, "Changed")
	suggests("")
}

func TestTrimSparesWhatIsNew(t *testing.T) {
	h := newHabit(t)
	h.old(codexTOML, wrenTOML("big")+wrenTOML("idle"))
	h.lists("big", numbered(18)...)
	h.lists("big", append(numbered(18), "fresh")...)
	h.sessions("codex", 12, "big a")
	h.run("install --as late --client codex --global -y -- wren-mcp late").Expect(t, 0)
	hosttest.Write(t, h.Machine, codexTOML, read(t, h.Machine, codexTOML)+wrenTOML("typed"))
	hosttest.Write(t, h.Machine, copilotJSON, `{"mcpServers": {"vague": {"command": "wren-mcp", "args": [], "tools": ["*"]}}}`)
	h.sessions("copilot", 12)
	for _, file := range []string{codexTOML, copilotJSON} {
		hosttest.Must(t, os.Chtimes(hosttest.Path(h.Machine, file), h.Now(), h.Now()))
	}
	h.trims("--dry-run", "hide 19 unused tools of big, and keep a, fresh in Codex CLI", "new codex big fresh",
		"switch idle off in Codex CLI", "new codex late", "new codex typed", "unknown-age copilot vague")
	h.trims("--dry-run vague late", "switch vague off in Copilot CLI", "new codex late")
	h.trims("--dry-run --force big late", "hide 20 unused tools of big, and keep a in Codex CLI", "switch late off in Codex CLI")
}

func TestTrimReadsOffersAndOtherUsesInTranscripts(t *testing.T) {
	h := newHabit(t)
	hosttest.Write(t, h.Machine, claudeJSON, servers(wrenJSON("big"), wrenJSON("idle"), wrenJSON("late"), wrenJSON("docs"), wrenJSON("asks")))
	h.lists("big", append(numbered(18), "fresh")...)
	h.sessions("claude-code", 12, "big a")
	offer := func(daysAgo int, names ...string) {
		h.claudeRow(daysAgo, `"type":"attachment","attachment":{"type":"deferred_tools_delta","addedNames":["mcp__`+strings.Join(names, `","mcp__`)+`"]}`)
	}
	first := []string{"idle__a", "docs__a", "asks__a"}
	for _, tool := range numbered(18) {
		first = append(first, "big__"+tool)
	}
	offer(23, first...)
	offer(3, append(first, "late__a", "big__fresh")...)
	h.claudeRow(5, `"type":"assistant","message":{"content":[{"type":"tool_use","id":"r","name":"ReadMcpResourceTool","input":{"server":"docs","uri":"x://y"}}]}`)
	h.claudeRow(7, `"type":"user","message":{"role":"user","content":"<command-name>/mcp__asks__review</command-name>"}`)
	h.trims("--dry-run", "hide 19 unused tools of big, and keep a, fresh in Claude Code", "new claude-code big fresh",
		"switch idle off in Claude Code", "new claude-code late", "not-only-tools claude-code docs", "not-only-tools claude-code asks")
}

func TestTrimNeverWidensAFilter(t *testing.T) {
	h := newHabit(t)
	h.old(codexTOML, wrenTOML("big")+"disabled_tools = [\"b\"]\n")
	h.old(claudeJSON, servers(wrenJSON("big")))
	h.old("~/.claude/settings.json", `{"permissions": {"deny": ["mcp__big__b"]}}`)
	const ofProject = `{"permissions": {"deny": ["mcp__big__t0*"]}}`
	h.old(".claude/settings.json", ofProject)
	h.lists("big", numbered(28)...)
	h.sessions("codex", 12, "big a", "big b")
	h.sessions("claude-code", 12, "big a", "big b", "big t01")
	h.trims("-y", "hide 28 unused tools of big, and keep a in Codex CLI",
		"hide 18 unused tools of big, and keep a, t00, t01, t02, t03 and 6 more in Claude Code")
	holds(t, h.Machine, codexTOML, `disabled_tools = ["b"]`, `enabled_tools = ["a"]`)
	holds(t, h.Machine, "~/.claude/settings.json", `"mcp__big__b"`, `"mcp__big__t27"`, `!mcp__big__t01`)
	holds(t, h.Machine, ".claude/settings.json", ofProject)
}

func TestTheWaysBackLiftNothingOlder(t *testing.T) {
	h := newHabit(t)
	h.old(codexTOML, wrenTOML("big")+"disabled_tools = [\"b\"]\n"+wrenTOML("idle")+"enabled = false\n")
	h.old(claudeJSON, servers(wrenJSON("big"), wrenJSON("idle")))
	h.old(copilotJSON, servers(wrenJSON("idle")))
	h.lists("big", numbered(18)...)
	h.sessions("copilot", 12)
	h.sessions("codex", 12, "big a")
	h.sessions("claude-code", 12, "big a")
	result := h.trims("-y", "hide 18 unused tools of big, and keep a in Codex CLI", "hide 19 unused tools of big, and keep a in Claude Code",
		"switch idle off in Claude Code and Copilot CLI")
	want := []string{"mcpvet enable idle --client claude-code --client copilot", "mcpvet set big --tools '*' --client claude-code", "mcpvet undo"}
	if got := result.Trim.Back; !slices.Equal(got, want) {
		t.Errorf("the ways back are %q", got)
	}
}

func TestTrimKeepsAToolThatTheServerAddsWhileItRuns(t *testing.T) {
	h := newHabit(t)
	h.old(codexTOML, wrenTOML("big"))
	h.lists("big", numbered(18)...)
	h.sessions("codex", 12, "big a", "big added")
	h.trims("-y", "hide 19 unused tools of big, and keep a, added in Codex CLI")
	holds(t, h.Machine, codexTOML, `enabled_tools = ["a", "added"]`)
}

func TestTrimSparesWhatACallMayHaveMeant(t *testing.T) {
	h := newHabit(t)
	h.old(claudeJSON, servers(wrenJSON("git"), wrenJSON("git__hub")))
	h.sessions("claude-code", 12, "git__hub log")
	h.lists("git__hub", "log")
	h.trims("--dry-run --force", "unknown-use claude-code git")
	h.lists("git", "push", "hub__log")
	h.trims("--dry-run --force", "unknown-use claude-code git")
	h.lists("git", "push")
	h.trims("--dry-run --force", "switch git off in Claude Code")
	h.run("usage --json").Expect(t, 0, `"status": "unused"`).Fits(t, "usage")
}

func TestTrimSparesWhatAWorktreeMayHaveCalled(t *testing.T) {
	h := newHabit(t)
	h.old(claudeJSON, `{"projects": {`+strconv.Quote(h.Project)+`: `+servers(wrenJSON("db"), wrenJSON("idle"))+`}}`)
	h.sessions("claude-code", 12)
	hosttest.Write(t, h.Machine, "~/.claude/projects/tree/s.jsonl", `{"type":"assistant","cwd":"/gone/tree","timestamp":"`+h.Now().Format(time.RFC3339)+
		`","message":{"content":[{"type":"tool_use","id":"1","name":"mcp__db__a"}]}}`)
	h.trims("--dry-run --force", "unknown-use claude-code db", "switch idle off in Claude Code")
}

func TestTrimCutsASharedFileOnlyWhenNamedAndForAllItsReaders(t *testing.T) {
	h := newHabit(t)
	h.old(".mcp.json", servers(wrenJSON("big"), wrenJSON("idle"), wrenJSON("theirs")))
	h.old(claudeJSON, `{}`)
	h.old(copilotJSON, servers())
	h.lists("big", numbered(18)...)
	h.lists("theirs", "a")
	h.sessions("claude-code", 12, "big a")
	h.sessions("copilot", 12, "big b", "theirs a")
	h.trims("-y --force idle theirs --client claude-code --trust-project --dry-run", "switch idle off in Claude Code")
	before := snapshot(t, h.Machine)
	h.run("trim -y --force --no-spawn --trust-project").Expect(t, 0, "others may use the project's file", "Nothing to change")
	if !maps.Equal(before, snapshot(t, h.Machine)) {
		t.Error("a file changed")
	}
	h.run("trim -y big --no-spawn --trust-project").Expect(t, 0, "hide 18 unused tools of big, and keep a, b in Claude Code and Copilot CLI")
	hosttest.Write(t, h.Machine, "~/.config/Code/User/mcp.json", `{}`)
	h.trims("-y --force idle", "unknown-use claude-code idle", "unknown-use copilot idle")
}

func TestTrimSparesWhatItsSwitchWouldTakeAlong(t *testing.T) {
	h := newHabit(t)
	h.old(claudeJSON, `{"mcpServers": {`+wrenJSON("idle")+`}, "projects": {"/elsewhere": `+servers(wrenJSON("idle"))+`}}`)
	h.sessions("claude-code", 12)
	h.trims("-y", "refused claude-code idle")
}

func TestTrimLetsThePersonChoose(t *testing.T) {
	h := newHabit(t)
	h.old(codexTOML, wrenTOML("one")+wrenTOML("two"))
	h.lists("one", "a")
	h.lists("two", "a", "b")
	h.sessions("codex", 12)
	clitest.Answer(t, h.Machine, "n\n", "trim", "--no-spawn").Expect(t, 1, "3 → 0", "far fewer tokens", "Nothing was written")
	result := clitest.Answer(t, h.Machine, "c\nn\ny\n", "trim", "--no-spawn").Expect(t, 0, "3 → 1", "mcpvet enable two")
	if strings.Contains(result.Stdout, "enable one") {
		t.Errorf("it offers a way back for what stays:\n%s", result.Stdout)
	}
	holds(t, h.Machine, codexTOML, wrenTOML("one")+wrenTOML("two")+"enabled = false")
}

func TestTrimGivesACommandThatMovesAServer(t *testing.T) {
	h := newHabit(t)
	h.old(claudeJSON, servers(`"db": {"command": "wren-mcp", "env": {"DB_PASSWORD": "`+password()+`"}}`))
	h.old(codexTOML, wrenTOML("db")+"enabled_tools = [\"a\"] # enough\n")
	h.old(geminiJSON, read(t, h.Machine, claudeJSON))
	h.lists("db", "a")
	h.sessions("claude-code", 12, "db a")
	h.sessions("codex", 12, "db a")
	for _, move := range h.trims("-y", "unknown-use gemini db").Trim.Moves {
		h.run(strings.TrimPrefix(move.Command, "mcpvet ")+" -y").Expect(t, 0, "move db into")
	}
	holds(t, h.Machine, claudeJSON, `{"mcpServers": {}`, strconv.Quote(h.Project)+`: {"mcpServers": {"db":`, password())
	holds(t, h.Machine, codexTOML, "!db")
	holds(t, h.Machine, ".codex/config.toml", wrenTOML("db"), `enabled_tools = ["a"] # enough`)
	h.run("set db --into-project --client gemini -y").Expect(t, 1, "others share")
	holds(t, h.Machine, geminiJSON, password())
	h.run("set db --client gemini --env DB_PASSWORD -y").Expect(t, 0)
	h.run("set db --into-project --client gemini -y").Expect(t, 0)
	holds(t, h.Machine, ".gemini/settings.json", "${DB_PASSWORD}")
}

func TestTrimOffersNoMoveThatMustFail(t *testing.T) {
	h := newHabit(t)
	hosttest.Install(t, h.Machine, "mcpvet")
	const args = `["run", "--name", "db", "--", "wren-mcp"]`
	h.old(claudeJSON, servers(`"db": {"command": "mcpvet", "args": `+args+`}`))
	h.old(codexTOML, "[mcp_servers.db]\ncommand = \"mcpvet\"\nargs = "+args+"\n")
	h.lists("db", "a")
	h.sessions("claude-code", 12, "db a")
	h.sessions("codex", 12, "db a")
	if moves := h.trims("-y").Trim.Moves; len(moves) != 1 || moves[0].Client != "claude-code" {
		t.Errorf("it offers %+v", moves)
	}
	h.run("set db --into-project -y").Expect(t, 1, "move db into", "starts through mcpvet run")
}

func TestRecommendDoesNotOfferAgainWhatWentUnused(t *testing.T) {
	h := newHabit(t)
	hosttest.Write(t, h.Machine, "package.json", `{"devDependencies": {"@playwright/test": "1.50.0"}}`)
	h.old(codexTOML, "[mcp_servers.web]\ncommand = \"npx\"\nargs = [\"-y\", \"@playwright/mcp@0.0.86\"]\n")
	h.sessions("codex", 12)
	offers := func(flags string, want bool) {
		t.Helper()
		var advice report.Advice
		hosttest.Must(t, json.Unmarshal([]byte(h.run("recommend --json "+flags).Stdout), &advice))
		if slices.ContainsFunc(advice.Picks(), func(s report.AdvisedServer) bool { return s.Name == "playwright" }) != want {
			t.Errorf("recommend %s: want playwright %v, got %+v", flags, want, advice.Skipped)
		}
	}
	for _, line := range []string{"trim --no-spawn -y", "remove web -y"} {
		h.run(line).Expect(t, 0)
		offers("", false)
		offers("--query playwright", true)
		h.run("recommend --verbose").Expect(t, 0, "never called in 12 sessions")
		h.run("undo -y").Expect(t, 0)
		offers("", true)
	}
	h.sessions("codex", 12, "web browser_click")
	h.run("remove web -y").Expect(t, 0)
	offers("", true)
}

func TestHistoryNeverHoldsUpAnotherCommand(t *testing.T) {
	h := newHabit(t)
	const web = "[mcp_servers.web]\ncommand = \"npx\"\nargs = [\"-y\", \"@playwright/mcp@0.0.86\"]\n"
	h.old(codexTOML, web)
	h.sessions("codex", 12)
	huge := hosttest.Write(t, h.Machine, "~/.codex/sessions/huge.jsonl", "")
	hosttest.Must(t, os.Truncate(huge, 300<<20))
	h.run("export --html").Expect(t, 0, ">unknown<", "codex: 12 sessions", "1 file left out to save time")
	h.run("remove web -y").Expect(t, 0)
	if _, err := os.Stat(unused.Path(h.Machine)); err == nil {
		t.Error("a part of the history passed for the whole")
	}

	hosttest.Must(t, os.Remove(huge))
	hosttest.Must(t, os.Mkdir(unused.Path(h.Machine), 0o700))
	h.old(codexTOML, web)
	h.run("remove web -y").Expect(t, 0, "recommend may offer playwright again")
	holds(t, h.Machine, codexTOML, "!playwright")
}

func TestThePageShowsUseAndNothingPrivate(t *testing.T) {
	h := newHabit(t)
	h.old(claudeJSON, servers(wrenJSON("big"), wrenJSON("idle")))
	h.old(cursorJSON, servers(wrenJSON("vague")))
	h.old(codexTOML, wrenTOML("off")+"enabled = false\n")
	there := h
	there.Project = filepath.Dir(hosttest.Write(t, h.Machine, "~/other/.mcp.json", servers(wrenJSON("theirs"))))
	there.sessions("copilot", 1, "theirs a")
	h.lists("big", numbered(18)...)
	h.sessions("claude-code", 12, "big a", "big b", "gone a")
	page := h.run("export --html").Expect(t, 0).Stdout
	_, use, _ := strings.Cut(page, `<section id="use">`)
	use, _, _ = strings.Cut(use, "</section>")
	clitest.Result{Stdout: use}.Expect(t, 0, ">24<", "2 of 20", ">unused<", ">unknown<", "claude-code: 12 sessions", ">not loaded<")
	h.run("usage theirs").Expect(t, 0, "other/.mcp.json")
	if strings.Contains(use, h.Project) || strings.Contains(use, "gone") || strings.Contains(use, "theirs") || strings.Contains(page, "private-words") {
		t.Errorf("the page tells too much:\n%s", use)
	}
	if strings.Contains(h.run("export --html --project-only").Stdout, `id="use"`) {
		t.Error("a project's page has the user's history")
	}
}
