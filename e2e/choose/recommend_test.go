package choose

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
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
			if lines[0] != stack || len(lines) > 25 || result.Stderr != "" {
				t.Errorf("want at most 25 lines, starting\n%s\ngot\n%s%s", stack, result.Stdout, result.Stderr)
			}
			var got []string
			found := advice(t, m, "recommend")
			for _, server := range slices.Concat(found.Recommended, found.Heavy) {
				got = append(got, server.Name)
				contains(t, result.Stdout, server.InstallCmd)
			}
			if _, install, _ := strings.Cut(result.Stdout, "→ mcpvet install "); got != nil {
				contains(t, install, got...)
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
	contains(t, result.Stdout, "installed\n", "candidate\n", "Heavy\n", "118 tools", "GITLAB_TOOLSETS", "covered by dbhub", "→ mcpvet install gitlab  # then redis\n")
	contains(t, result.Stderr, "package.json:2")
	contains(t, run(t, m, 0, "recommend", "--verbose").Stdout, "dependency sidekiq (Gemfile)", "install_cmd 15", `"command":"uvx"`, "alternatives  mysql")
	contains(t, run(t, m, 2, "recommend", "--query", " ").Stderr, "say what the server is for")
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
