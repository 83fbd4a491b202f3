package cli_test

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/front/cli"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/model/change"
)

const (
	cursorFile  = "~/.cursor/mcp.json"
	journalFile = "~/.local/state/mcpvet/journal.json"
	twoServers  = `{"mcpServers": {"a": {"url": "https://a.example/mcp"}, "b": {"url": "https://b.example/mcp"}}}`
)

// desk is a scratch machine with the short verbs that these tests need.
type desk struct {
	*testing.T
	m host.Machine
}

func newDesk(t *testing.T) desk {
	d := desk{t, hosttest.New(t)}
	d.write(cursorFile, twoServers)
	return d
}

func (d desk) run(line string) clitest.Result { return clitest.Run(d.T, d.m, strings.Fields(line)...) }

func (d desk) write(name, content string) { hosttest.Write(d.T, d.m, name, content) }

func (d desk) read(name string) string {
	content, err := os.ReadFile(hosttest.Path(d.m, name))
	hosttest.Must(d.T, err)
	return string(content)
}

func (d desk) expect(name, want string) {
	d.Helper()
	if got := d.read(name); got != want {
		d.Errorf("%s holds\n%q, want\n%q", name, got, want)
	}
}

// ageJournal takes out the fields that the first release did not write.
func (d desk) ageJournal() {
	d.write(journalFile, regexp.MustCompile(`"(home|\w+_sha256)": "[^"]*",?`).ReplaceAllString(d.read(journalFile), ""))
}

// interrupt makes the only change one that was killed after its last write.
func (d desk) interrupt() {
	var journal map[string]any
	hosttest.Must(d.T, json.Unmarshal([]byte(d.read(journalFile)), &journal))
	journal["pending"], journal["changes"] = journal["changes"].([]any)[0], []any{}
	text, err := json.Marshal(journal)
	hosttest.Must(d.T, err)
	d.write(journalFile, string(text))
}

func TestUndoRefusesADamagedBackup(t *testing.T) {
	const backup = "~/.local/state/mcpvet/backups/1/1-before-mcp.json"
	for _, isOld := range []bool{false, true} {
		for _, damaged := range []string{"", twoServers[:30], strings.Replace(twoServers, "b.example", "c.example", 1)} {
			d := newDesk(t)
			d.run("remove a -y").Expect(t, 0)
			good := d.read(cursorFile)
			if isOld {
				d.ageJournal()
			}
			d.write(backup, damaged)
			d.run("undo -y").Expect(t, 3, "backup is damaged", "mcpvet restore NAME")
			d.expect(cursorFile, good)
			d.write(backup, twoServers)
			d.run("undo -y").Expect(t, 0, "Restored 1 file")
			d.expect(cursorFile, twoServers)
		}
	}
}

func TestUndoInACopiedHomeLeavesTheOriginal(t *testing.T) {
	for _, journal := range []string{"new", "old", "interrupted", "old and interrupted"} {
		d := newDesk(t)
		d.run("remove a -y").Expect(t, 0)
		original := d.read(cursorFile)
		if strings.Contains(journal, "interrupted") {
			d.interrupt()
		}
		if strings.Contains(journal, "old") {
			d.ageJournal()
		}
		hosttest.Must(t, os.CopyFS(hosttest.Path(d.m, "/copy"), os.DirFS(d.m.Home)))
		d.run("undo -y --home "+hosttest.Path(d.m, "/copy")).Expect(t, 0, "Restored 1 file")
		d.expect(cursorFile, original)
		d.expect("/copy/.cursor/mcp.json", twoServers)
	}
}

func TestUndoInACopiedHomeRefusesWhatItShares(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Links)
	for _, shared := range []string{"a symlink", "nothing, and the old journal does not say whose it is"} {
		d := newDesk(t)
		d.run("remove a -y").Expect(t, 0)
		original, copied := d.read(cursorFile), hosttest.Path(d.m, "/copy")
		d.ageJournal()
		hosttest.Must(t, os.CopyFS(copied, os.DirFS(d.m.Home)))
		if shared == "a symlink" {
			hosttest.Must(t, os.RemoveAll(filepath.Join(copied, ".cursor")))
			hosttest.Must(t, os.Symlink(hosttest.Path(d.m, "~/.cursor"), filepath.Join(copied, ".cursor")))
		} else {
			hosttest.Must(t, os.RemoveAll(d.m.StateDir()))
		}
		d.run("undo -y --home "+copied).Expect(t, 3, "another home folder")
		d.expect(cursorFile, original)
	}
}

func TestUndoAfterAKillSaysWhatItDid(t *testing.T) {
	d := newDesk(t)
	d.run("remove a -y").Expect(t, 0)
	d.interrupt()
	d.run("undo -y").Expect(t, 0, `rolled back "remove a"`, "Restored 1 file")
	d.expect(cursorFile, twoServers)

	d.run("remove a -y").Expect(t, 0)
	d.interrupt()
	d.write(cursorFile, "{")
	d.run("undo -y").Expect(t, 3, "was left as it is", "its old content is in")
}

func TestUndoOnAnEmptiedFileKeepsTheBackup(t *testing.T) {
	for _, emptied := range []string{"", "{}", `{"mcpServers": {}}`} {
		d := newDesk(t)
		d.run("install https://c.example/mcp --as c --client cursor --global --offline -y").Expect(t, 0)
		d.write(cursorFile, emptied)
		d.run("undo -y").Expect(t, 3, "has been emptied", "mcpvet restore NAME", "backups/1/1-before-mcp.json")
		d.expect("~/.local/state/mcpvet/backups/1/1-before-mcp.json", twoServers)
	}
}

func TestAnExpiringBackupIsAnnounced(t *testing.T) {
	d := newDesk(t)
	d.run("remove a -y").Expect(t, 0)
	for i := 1; i <= change.Kept+1; i++ {
		result := d.run(fmt.Sprintf("install https://s%d.example/mcp --as s%[1]d --client cursor --global --offline -y", i)).Expect(t, 0)
		if warned := strings.Contains(result.Stderr, "deletes the backup of"); warned != (i == change.Kept) {
			t.Errorf("change %d says %q", i+1, result.Stderr)
		}
	}
	d.run("undo 1 -y").Expect(t, 2, "only the last 20", "mcpvet restore NAME")
	for range change.Kept {
		d.run("undo -y").Expect(t, 0, "Restored")
	}
	d.run("undo -y").Expect(t, 3, "are gone", "mcpvet restore NAME")
}

func TestUndoAfterARewriteKeepsDatesAndComments(t *testing.T) {
	const config = "~/.codex/config.toml"
	for _, entry := range []string{"since = 2026-01-02\n", "since = 2026-01-02 # why\n"} {
		d := newDesk(t)
		table := "[mcp_servers.c]\nurl = \"https://c.example/mcp\"\n" + entry
		d.write(config, "[mcp_servers.d]\nurl = \"https://d.example/mcp\"\n\n"+table)
		d.run("remove c -y").Expect(t, 0)
		rewritten := "model = \"x\"\n" + d.read(config)
		d.write(config, rewritten)
		d.run("undo -y").Expect(t, 0)
		d.expect(config, rewritten+"\n"+table)
	}
}

func TestFixChangesNothingButTheFault(t *testing.T) {
	const (
		script = "[mcp_servers.c]\r\ncommand = \"sh\"\r\nargs = [\"-c\", \"\"\"\r\nset -e\r\nnpx -y @modelcontextprotocol/server-filesystem@%s /srv\r\n\"\"\"]\r\n"
		goose  = "%%YAML 1.2\n---\nextensions:\n  c:\n    name: c\n    %s\n    type: stdio\n    cmd: sh\n    args:\n    - -c\n    - |\n      set -e\n      npx -y @modelcontextprotocol/server-filesystem@%s /srv\n"
	)
	// Which version is sound is the catalog's to say.
	lifted := regexp.MustCompile(`filesystem@[\d.]+`)
	for _, c := range []struct{ path, before, after string }{
		{
			"~/.codex/config.toml",
			"[mcp_servers.c]\r\ndisabled = true # until the audit\r\nurl = \"https://c.example/mcp\"\n",
			"[mcp_servers.c]\r\n# until the audit\r\nurl = \"https://c.example/mcp\"\nenabled = false\n",
		},
		{
			"~/.copilot/mcp-config.json",
			"{\"mcpServers\": {\"c\": {\n  \"enabled\": false, // until the audit\n  \"type\": \"http\", \"tools\": [\"*\"],\n  \"url\": \"https://c.example/mcp\"\n}}}",
			"{\"mcpServers\": {\"c\": {\n  // until the audit\n  \"type\": \"http\", \"tools\": [\"*\"],\n  \"url\": \"https://c.example/mcp\",\n  \"disabled\": true\n}}}",
		},
		{"~/.codex/config.toml", fmt.Sprintf(script, "2025.3.28"), fmt.Sprintf(script, "SOUND")},
		{
			"~/.config/goose/config.yaml",
			fmt.Sprintf(goose, "enabled: true\n    disabled: true # until the audit", "2025.3.28"),
			fmt.Sprintf(goose, "enabled: false\n    # until the audit", "SOUND"),
		},
	} {
		d := newDesk(t)
		d.write(c.path, c.before)
		d.run("fix --offline -y").Expect(t, 0, "Changed 1 file")
		if got := d.read(c.path); strings.Contains(got, "2025.3.28") || lifted.ReplaceAllString(got, "filesystem@SOUND") != c.after {
			t.Errorf("%s became %q", c.path, got)
		}
	}
}

func TestASaveDuringOurWriteSurvives(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Renames)
	for range 5 {
		d := newDesk(t)
		path, saved := hosttest.Path(d.m, cursorFile), strings.Replace(twoServers, "{", `{"theirs": 1, `, 1)
		finished, client := make(chan bool), make(chan error)
		go func() {
			for waiting := true; waiting; {
				select {
				case <-finished:
					waiting = false
				default:
					temporary, _ := filepath.Glob(filepath.Join(filepath.Dir(path), ".*"))
					waiting = len(temporary) == 0
				}
			}
			client <- os.Rename(hosttest.Path(d.m, "~/save"), path)
		}()
		d.write("~/save", saved)
		result := d.run("remove a -y")
		close(finished)
		hosttest.Must(t, <-client)
		if result.Expect(t, 0); !strings.Contains(d.read(cursorFile), "theirs") {
			t.Fatal("the client's save is lost")
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestExitCodeIsAboutTheChangeWhenStdoutIsFull(t *testing.T) {
	for flags, want := range map[string]int{"-y": 0, "-y --json": 0, "--dry-run": 3} {
		d := newDesk(t)
		env := cli.Env{Machine: d.m, Stdin: strings.NewReader(""), Stdout: tty.Stream{Writer: fullDisk{}}, Stderr: tty.Stream{Writer: io.Discard}}
		exit := cli.Run(t.Context(), env, strings.Fields("remove a "+flags))
		if changed := d.read(cursorFile) != twoServers; exit != want || changed != (want == 0) {
			t.Errorf("%s: exit %d, changed %v", flags, exit, changed)
		}
	}
}
