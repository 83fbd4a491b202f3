package choose

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
)

// project unpacks a sample. Its comment is the Stack line and the picks, which are model-labelled.
func project(t testing.TB, name string) (m host.Machine, stack string, picks []string) {
	archive, err := txtar.ParseFile(filepath.Join("testdata/projects", name))
	must(t, err)
	m = hosttest.New(t)
	for _, file := range archive.Files {
		hosttest.Write(t, m, file.Name, string(file.Data))
	}
	stack, names, _ := strings.Cut(string(archive.Comment), "\npicks:")
	return m, stack, strings.Fields(names)
}

func TestProjects(t *testing.T) {
	files, _ := filepath.Glob("testdata/projects/*.txtar")
	if len(files) < 10 {
		t.Fatalf("only %d projects", len(files))
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			m, stack, want := project(t, filepath.Base(file))
			result := run(t, m, 0, "recommend")
			lines := strings.Split(strings.TrimSuffix(result.Stdout, "\n"), "\n")
			head, _, _ := strings.Cut(result.Stdout, "\n\n")
			if strings.ReplaceAll(head, "\n  ", " ") != stack || len(lines) > 25 || result.Stderr != "" {
				t.Errorf("want at most 25 lines, starting\n%s\ngot\n%s%s", stack, result.Stdout, result.Stderr)
			}
			if slices.ContainsFunc(lines, func(line string) bool { return tty.Width(line) > 80 }) {
				t.Errorf("over 80 columns:\n%s", result.Stdout)
			}
			var got []string
			found := advice(t, m, "recommend")
			for _, server := range slices.Concat(found.Recommended, found.Heavy) {
				got = append(got, server.Name)
				if _, install, _ := strings.Cut(result.Stdout, "→ mcpvet install "); len(server.NeedsArgs) == 0 {
					contains(t, install, server.Name)
				} else {
					contains(t, result.Stdout, server.Name+" needs <")
				}
				if server.Classification == catalog.Unrated || server.Pinned != nil && !*server.Pinned {
					t.Errorf("%s is unrated or unpinned", server.Name)
				}
			}
			if got != nil {
				contains(t, result.Stdout, "\nTotal for Claude Code: ")
			}
			if slices.Sort(got); !slices.Equal(got, want) {
				t.Errorf("picked %v, want %v", got, want)
			}
		})
	}
}

func TestTheScreen(t *testing.T) {
	m, _, _ := project(t, "rails-own-gitlab.txtar")
	hosttest.Write(t, m, "~/.cursor/mcp.json", `{"mcpServers": {"db": {"command": "npx", "args": ["-y", "@bytebase/dbhub"]}}}`)
	hosttest.Write(t, m, "package.json", "{\n\"name\" oops")
	result := run(t, m, 0, "recommend")
	contains(t, result.Stdout, "installed\n", "candidate\n", "Heavy\n", "GITLAB_READ_ONLY_MODE=true npx", "GITLAB_TOOLSETS", "covered by dbhub", "→ mcpvet install redis gitlab --narrow --client=cursor\n")
	contains(t, result.Stderr, "package.json:2")
	contains(t, run(t, m, 0, "recommend", "--verbose").Stdout, "dependency sidekiq (Gemfile)", "install_cmd 15", `"command":"uvx"`, "alternatives  mysql")
	contains(t, run(t, m, 2, "recommend", "--query", " ").Stderr, "say what the server is for")
}

func TestTheLastLineInstallsThePicks(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Install(t, m, "npx")
	hosttest.Write(t, m, "package.json", `{"dependencies": {"@supabase/supabase-js": "2", "resend": "4", "stripe": "17"}}`)
	_, line, _ := strings.Cut(run(t, m, 0, "recommend").Stdout, "→ mcpvet ")
	run(t, m, 0, append(strings.Fields(strings.ReplaceAll(line, "\\\n", "")), "--offline", "--yes")...)
	text, err := os.ReadFile(hosttest.Path(m, ".mcp.json"))
	must(t, err)
	contains(t, string(text), "--read-only", "${MCP_RESEND_API_KEY}", "https://mcp.stripe.com")
	contains(t, run(t, m, 0, "recommend").Stdout, "with its 3 servers", "Every recommended server is installed.")
}

// BenchmarkRecommend times whole processes on one machine, for the ratio between the two commands.
func BenchmarkRecommend(b *testing.B) {
	m, _, _ := project(b, "monorepo.txtar")
	hosttest.Write(b, m, "~/.cursor/mcp.json", `{"mcpServers": {"db": {"command": "npx", "args": ["-y", "@bytebase/dbhub@1.4.0"]}}}`)
	for _, command := range []string{"scan", "recommend"} {
		b.Run(command, func(b *testing.B) {
			for b.Loop() {
				run(b, m, 0, command)
			}
		})
	}
}
