package cli_test

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/front/cli"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
)

var update = flag.Bool("update", false, "rewrite the generated parts of the docs")

// A generated part stands between <!-- generated: NAME --> and <!-- end -->. A NAME that starts with "mcpvet" is a
// command line, which is run on the demo home.
var generatedPart = regexp.MustCompile(`(?s)<!-- generated: (.+?) -->\n.*?<!-- end -->`)

func TestDocs(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	root := hosttest.Repository(t)
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	parts := 0
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		fresh := generatedPart.ReplaceAllStringFunc(string(text), func(part string) string {
			parts++
			name := generatedPart.FindStringSubmatch(part)[1]
			return "<!-- generated: " + name + " -->\n" + generate(t, name) + "<!-- end -->"
		})
		switch {
		case fresh == string(text):
		case *update:
			if err := os.WriteFile(page, []byte(fresh), 0o644); err != nil {
				t.Fatal(err)
			}
		default:
			t.Errorf("%s is out of date; run make docs", filepath.Base(page))
		}
		checkLinks(t, page, fresh)
	}
	if parts == 0 {
		t.Error("no generated part was found")
	}
}

func checkLinks(t *testing.T, page, text string) {
	for _, link := range regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`).FindAllStringSubmatch(text, -1) {
		file, heading := page, strings.ReplaceAll(regexp.QuoteMeta(link[2]), "-", `\W+`)
		if link[1] != "" {
			file = filepath.Join(filepath.Dir(page), link[1])
		}
		_, err := os.Stat(file)
		content, _ := os.ReadFile(file)
		if err != nil || heading != "" && !regexp.MustCompile(`(?im)^#+ \W*`+heading+`\W*$`).Match(content) {
			t.Errorf("%s links to %s, which is not there", filepath.Base(page), link[0])
		}
	}
}

// Every example of the docs, the plugin and the help must be a command line that mcpvet takes.
func TestDocsExamplesAreValid(t *testing.T) {
	root := hosttest.Repository(t)
	var texts []string
	for _, pattern := range []string{"README.md", "docs/*.md", "plugin/*/*.md", "plugin/*/*/*.md"} {
		pages, _ := filepath.Glob(filepath.Join(root, pattern))
		for _, page := range pages {
			text, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
				texts = append(texts, block[1])
			}
		}
	}
	for _, path := range cli.CommandPaths() {
		_, examples, _ := strings.Cut(clitest.Run(t, hosttest.New(t), append(path, "--help")...).Stdout, "Examples:")
		texts = append(texts, examples)
	}
	// A line ends at a comment, which in the help is whatever follows two spaces, or where the shell takes over.
	examples := regexp.MustCompile(`(?m)^ *mcpvet (\S.*?)(  | [#|>&]|$)`).FindAllStringSubmatch(regexp.MustCompile(`\\\n *`).ReplaceAllString(strings.Join(texts, "\n"), ""), -1)
	for _, example := range examples {
		words, err := launch.Split(example[1])
		if err == nil && words[0] != "completion" {
			err = cli.CheckCommandLine(words)
		}
		if err != nil {
			t.Errorf("mcpvet %s: %v", example[1], err)
		}
	}
	if len(examples) < 50 {
		t.Errorf("found only %d examples", len(examples))
	}
}

func generate(t *testing.T, name string) string {
	switch name {
	case "rules":
		return ruleTables()
	case "client files":
		return clientFiles()
	case "client dialects":
		return clientDialects(t)
	}
	words, err := launch.Split(name)
	if err != nil || words[0] != "mcpvet" {
		t.Fatalf("cannot generate %q", name)
	}
	result := clitest.Run(t, clitest.DemoHome(t), words[1:]...)
	if result.Exit > 1 {
		t.Fatalf("%s: exit %d: %s", name, result.Exit, result.Stderr)
	}
	return "```console\n$ " + name + "\n" + result.Stdout + "```\n"
}

func ruleTables() string {
	var out strings.Builder
	for _, group := range rule.Groups() {
		fmt.Fprintf(&out, "\n## %s\n\n| Rule | Severity | The server or file |\n|---|---|---|\n", group.Name)
		for _, r := range group.Rules {
			fmt.Fprintf(&out, "| `%s` | %s | %s |\n", r.ID, r.Severity, r.Summary)
		}
	}
	return out.String()
}

func code(texts ...string) string {
	texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" })
	if len(texts) == 0 {
		return ""
	}
	return "`" + strings.Join(slices.Compact(texts), "`, `") + "`"
}

func clientFiles() string {
	out := "| Id | Client | User and system files | Project files | Moved by |\n|---|---|---|---|---|\n"
	for _, c := range known.Clients {
		var user, project, moves []string
		for _, place := range c.Places {
			path := code(strings.TrimPrefix(place.Path, "./"))
			switch {
			case place.Instead != "" || place.Script:
				continue
			case place.On == host.Windows:
				path += " (Windows)"
			}
			if place.InProject() {
				project = append(project, path)
			} else {
				user = append(user, path)
			}
		}
		for _, move := range c.Moves {
			moves = append(moves, move.Variable)
		}
		if c.System.Linux != "" {
			user = append(user, "`<system>` is "+code(c.System.Linux, c.System.MacOS, c.System.Windows))
		}
		out += fmt.Sprintf("| `%s` | %s | %s | %s | %s |\n", c.ID, c.Name, strings.Join(user, "<br>"), strings.Join(project, "<br>"), code(moves...))
	}
	return out
}

var recordedVersion = regexp.MustCompile(`(?m)^version (\S+)$`)

// versionRun is the version in the client's record of experiments, or "" if it has none.
func versionRun(t *testing.T, c *client.Client) string {
	record, err := os.ReadFile(filepath.Join(hosttest.Repository(t), "e2e/clients/testdata", c.ID+".record"))
	if errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	match := recordedVersion.FindSubmatch(record)
	if match == nil {
		t.Fatalf("the record of %s names no version: %v", c.ID, err)
	}
	return string(match[1])
}

func clientDialects(t *testing.T) string {
	out := "| Id | Key | Reference | Off switch in the entry | Tool filter | Shape |\n|---|---|---|---|---|---|\n"
	for _, c := range known.Clients {
		source := client.Source{Client: c, Place: &c.Places[0]}
		d := source.Speaks()
		off := ""
		if len(d.Off) > 0 {
			off = fmt.Sprint(d.Off[0], ": ", d.Off[0].OffValue())
		}
		evidence := "reported"
		if version := versionRun(t, c); version != "" {
			evidence = "run at " + version
		} else if d.Shape == client.Confirmed {
			evidence = "documented"
		}
		out += fmt.Sprintf("| `%s` | %s | %s | %s | %s | %s |\n", c.ID, code(strings.Join(source.Routes()[0], ".")),
			code(d.Variables.Spell("VAR"), d.Forward.Env, d.Forward.Bearer), code(off), code(c.FilterHint()), evidence)
	}
	return out
}
