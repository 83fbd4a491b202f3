package scan

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
)

var compare = flag.Bool("compare", false, "compare whole outputs with those of the last release")

// onEachHome runs a check on the demo home, and on a home for each of the public sample configs.
func onEachHome(t *testing.T, check func(*testing.T, host.Machine)) {
	t.Run("demo", func(t *testing.T) { check(t, clitest.DemoHome(t)) })
	t.Run("samples", func(t *testing.T) {
		samples := os.DirFS(hosttest.Shared(t, "cases/configs"))
		err := fs.WalkDir(samples, ".", func(path string, file fs.DirEntry, err error) error {
			sample, name, inFolder := strings.Cut(path, "/")
			if err != nil || file.IsDir() || !inFolder {
				return err
			}
			content, err := fs.ReadFile(samples, path)
			t.Run(sample, func(t *testing.T) {
				// With the home as the project, a user's file and a project's are both found where they lie.
				m := hosttest.New(t)
				m.WorkDir = m.Home
				hosttest.Install(t, m, "npx", "uvx", "docker", "node")
				hosttest.Write(t, m, "~/"+strings.Replace(name, "Library/Application Support", ".config", 1), string(content))
				check(t, m)
			})
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	})
}

// Scripts rely on the fields, and baselines on the fingerprints. Values may be corrected, and more may come.
func TestScanKeepsTheReleasesFieldsAndFingerprints(t *testing.T) {
	earlier := harness.Released(t)
	onEachHome(t, func(t *testing.T, m host.Machine) {
		then, now := promises(t, m, earlier), promises(t, m, harness.Binary())
		if !then[".files[].path"] {
			t.Fatal("the release read no file, so there is nothing to compare")
		}
		for promise := range then {
			if !now[promise] {
				t.Errorf("the report has lost %s", promise)
			}
		}
	})
}

// promises gives the path of each field in a binary's report, and each fingerprint with its rule.
func promises(t *testing.T, m host.Machine, binary string) map[string]bool {
	result := harness.Finish(t, harness.Command(t, m, binary, "scan", "--json"))
	var report any
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil {
		t.Fatalf("%s: %v\n%s", binary, err, result.Stderr)
	}
	found := map[string]bool{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				walk(path+"[]", item)
			}
		case map[string]any:
			if fingerprint, ok := value["fingerprint"]; ok {
				found[fmt.Sprintf("the fingerprint %s of %s", fingerprint, value["rule"])] = true
			}
			for key, member := range value {
				found[path+"."+key] = true
				walk(path+"."+key, member)
			}
		}
	}
	walk("", report)
	return found
}

func TestWholeOutputEqualsTheReleases(t *testing.T) {
	if !*compare {
		t.Skip("results are corrected over time, so only `make compare-release` runs this")
	}
	earlier, anywhere := harness.Released(t), hosttest.New(t)
	version := func(binary string) string {
		words := strings.Fields(harness.Finish(t, harness.Command(t, anywhere, binary, "--version")).Stdout)
		return words[len(words)-1]
	}
	asReleased := strings.NewReplacer(version(harness.Binary()), version(earlier))
	varying := regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d)?|urn:uuid:[-0-9a-f]+`)
	output := func(t *testing.T, m host.Machine, binary, line string) string {
		result := harness.Finish(t, harness.Command(t, m, binary, strings.Fields(line)...))
		// Equal JSON is equal however it is laid out.
		var indented bytes.Buffer
		if json.Indent(&indented, []byte(result.Stdout), "", "  ") == nil {
			result.Stdout = indented.String()
		}
		return varying.ReplaceAllString(fmt.Sprintf("%s%sexit %d\n", result.Stdout, result.Stderr, result.Exit), "…")
	}
	same := func(t *testing.T, m host.Machine, lines ...string) {
		for _, line := range lines {
			then, now := output(t, m, earlier, line), asReleased.Replace(output(t, m, harness.Binary(), line))
			if then != now {
				t.Errorf("mcpvet %s\n%s", line, diff.Diff("released", []byte(then), "now", []byte(now)))
			}
		}
	}

	onEachHome(t, func(t *testing.T, m host.Machine) {
		for _, line := range []string{"scan", "scan --catalog", "cost --no-spawn", "recommend --offline", "verify --offline", "fix --dry-run --offline"} {
			same(t, m, line, line+" --json")
		}
		same(t, m, inEveryFormat("export")...)
		label := filepath.Base(t.Name())
		report := harness.Finish(t, harness.Command(t, m, earlier, "export", "--machine", label))
		hosttest.Write(t, anywhere, "reports/"+label+".json", report.Stdout)
	})
	same(t, anywhere, "rules", "rules --json", "catalog list", "catalog list --json", "merge reports")
	same(t, anywhere, inEveryFormat("merge reports")...)
}

func inEveryFormat(command string) (lines []string) {
	for _, format := range []string{"json", "jsonl", "md", "html", "sarif", "cyclonedx"} {
		lines = append(lines, command+" --"+format)
	}
	return lines
}
