package agreement_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

const desktopConfig = "~/.config/Claude/claude_desktop_config.json"

func writeProgram(t *testing.T, m host.Machine, path, text string) string {
	t.Helper()
	path = hosttest.Write(t, m, path, text)
	hosttest.Must(t, os.Chmod(path, 0o700))
	return path
}

// servesIf writes a program that becomes a sound server if a shell's test passes, and else complains.
func servesIf(t *testing.T, m host.Machine, path, test, complaint string) {
	t.Helper()
	program, args := mock.Behaviour{Tools: []string{mock.Tool("add", "Adds")}}.Command()
	serve := launch.Join(append([]string{program}, args...))
	writeProgram(t, m, path, "#!/bin/sh\n"+test+" && exec "+serve+"\necho '"+complaint+"' >&2\nexit 1\n")
}

// expectMended holds that the entry "a" fails for a cause that a scan finds too, and works after fix.
func expectMended(t *testing.T, m host.Machine, rule, cause, flag string) {
	t.Helper()
	if d := diagnosisOf(t, m, "a", flag); d.Status != report.Fails || !strings.Contains(string(d.Cause), cause) || !d.Fixable {
		t.Fatalf("before fix: %+v", d)
	}
	if findings := scan(t, m).Findings; !has(findings, rule, "a") {
		t.Errorf("the scan has no %s: %+v", rule, findings)
	}
	fixed := clitest.Run(t, m, "fix", "-y")
	if d := diagnosisOf(t, m, "a", flag); d.Status != report.Works {
		t.Errorf("after fix: %+v\n%s%s", d, fixed.Stdout, fixed.Stderr)
	}
}

func TestADesktopAppLacksWhatTheShellAddsToPath(t *testing.T) {
	for _, folder := range []string{"~/.nvm/versions/node/v22.1.0/bin", "~/.volta/bin", "~/.local/bin"} {
		for _, isFullPath := range []bool{false, true} {
			m := hosttest.New(t)
			servesIf(t, m, folder+"/node", "true", "")
			npx := writeProgram(t, m, folder+"/npx", "#!/usr/bin/env node\n")
			m.Environ = []string{"PATH=" + filepath.Dir(npx) + ":" + m.Getenv("PATH")}
			command := "npx"
			if isFullPath {
				command = npx
			}
			hosttest.Write(t, m, desktopConfig, config(object{"a": entry(command, "quillfern-mcp@1.0.0")}))
			hosttest.Write(t, m, "~/.cursor/mcp.json", config(object{"a": entry("npx", "quillfern-mcp@1.0.0")}))
			if d := diagnosisOf(t, m, "a", "--client=cursor"); d.Status != report.Works {
				t.Errorf("an editor reads the shell's PATH: %+v", d)
			}
			expectMended(t, m, "missing-command", "lacks your shell's PATH", "--client=claude-desktop")
		}
	}
}

func TestFixMakesALaunchWork(t *testing.T) {
	const image = "acme/notes:1.2.3"
	with := func(e object, key string, value any) object {
		e[key] = value
		return e
	}
	for name, c := range map[string]struct {
		file              string
		entry             object
		test, rule, cause string
	}{
		"tilde":          {"~/.claude.json", entry("node", "~/srv/s.js"), `[ -f "$1" ]`, "unexpanded-variable", "does not expand ~"},
		"desktop cwd":    {desktopConfig, with(entry("node", "s.js"), "cwd", "HOME/srv"), `[ -f "$1" ]`, "missing-command", "relative to a cwd"},
		"terminal cwd":   {"~/.claude.json", with(entry("node", "s.js"), "cwd", "HOME/srv"), `[ -f "$1" ]`, "missing-command", "relative to a cwd"},
		"joined":         {"~/.claude.json", entry("npx", "box-mcp@1.0.0 run"), `[ "$2" = run ]`, "unsplit-argument", "one argument"},
		"no launcher":    {"~/.claude.json", entry("@acme/notes-mcp@1.0.0", "x"), `[ "$*" = "-y @acme/notes-mcp@1.0.0 x" ]`, "wrong-launcher", "npm package"},
		"quoted command": {"~/.claude.json", entry(`"node"`), "true", "missing-command", "quotes"},
		"container": {
			"~/.claude.json", with(entry("docker", "run", image, "x"), "env", object{"MODE": "m"}),
			`[ "$*" = "run -e MODE -i ` + image + ` x" ]`, "dropped-variable", "does not get MODE",
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := hosttest.New(t)
			for _, program := range []string{"node", "npx", "docker"} {
				servesIf(t, m, "/bin/"+program, c.test, "no")
			}
			hosttest.Write(t, m, "~/srv/s.js", "")
			hosttest.Write(t, m, c.file, strings.ReplaceAll(config(object{"a": c.entry}), "HOME", m.Home))
			expectMended(t, m, c.rule, c.cause, "--trust-project")
		})
	}
}

func TestTheScanReadsAScriptsFirstLine(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Scripts)
	for text, cause := range map[string]string{
		"exit 1\n":                 "no #! line",
		"#!/bin/sh\r\nexit 1\r\n":  "Windows line ends",
		"#!/opt/gone/python\n":     "run by /opt/gone/python",
		"#!/usr/bin/env absent3\n": "run by absent3",
	} {
		m := hosttest.New(t)
		hosttest.Write(t, m, "~/.claude.json", config(object{"a": entry(writeProgram(t, m, "~/s", text))}))
		if d := diagnosisOf(t, m, "a", "--no-spawn"); d.Status != report.Fails || !strings.Contains(string(d.Cause), cause) {
			t.Errorf("%q: %+v", text, d)
		}
	}
}

func TestDoctorSaysHowToPassOnAVariableThatTheClientWithholds(t *testing.T) {
	for file, c := range map[string]struct{ broken, remedy, mended string }{
		"~/.codex/config.toml": {
			"[mcp_servers.a]\ncommand = 'notes'\nenv_vars = ['LANG']", `env_vars = ["LANG", "NOTES_TOKEN"]`, "[mcp_servers.a]\ncommand = 'notes'\nREMEDY",
		},
		"~/.gemini/settings.json": {
			config(object{"a": entry("notes")}), `"NOTES_TOKEN": "${NOTES_TOKEN}"`, `{"mcpServers": {"a": {"command": "notes", "env": {REMEDY}}}}`,
		},
	} {
		m := hosttest.New(t)
		m.Environ = append(m.Environ, "NOTES_TOKEN=plum", "LANG=C")
		trustInGemini(t, m)
		servesIf(t, m, "/bin/notes", `[ -n "$NOTES_TOKEN" ]`, "NOTES_TOKEN is not set")
		hosttest.Write(t, m, file, c.broken)
		if d := diagnosisOf(t, m, "a"); d.Status != report.Fails || !strings.Contains(string(d.Remedy), c.remedy) {
			t.Errorf("%s: %+v", file, d)
		}
		hosttest.Write(t, m, file, strings.Replace(c.mended, "REMEDY", c.remedy, 1))
		if d := diagnosisOf(t, m, "a"); d.Status != report.Works {
			t.Errorf("%s, with the remedy: %+v", file, d)
		}
	}
}
