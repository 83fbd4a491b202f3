package rule

import (
	"cmp"
	"encoding/base64"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/resolve"
)

var update = flag.Bool("update", false, "rewrite the findings that the fixtures expect")

// Each fixture holds cases as "CASE: PATH" files, and in "CASE: want" every finding of a whole scan of them as a user
// reads it, so that a case also shows that no other rule reports the same problem. `make docs` rewrites the findings.
func TestScanRuleFixtures(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	for _, r := range slices.Concat(riskRules, driftRules, loadRules) {
		t.Run(r.ID, func(t *testing.T) { checkFixture(t, r.ID) })
	}
}

func checkFixture(t *testing.T, id string) {
	fixture := filepath.Join("testdata", id+".txtar")
	archive, err := txtar.ParseFile(fixture)
	if err != nil {
		t.Fatal(err)
	}
	fired, stayedQuiet := false, false
	var files []txtar.File
	for i := range archive.Files {
		file := &archive.Files[i]
		name, path, _ := strings.Cut(file.Name, ": ")
		if path != "want" {
			files = append(files, txtar.File{Name: path, Data: file.Data})
			continue
		}
		t.Run(name, func(t *testing.T) {
			got := scanCase(t, files)
			if *update {
				file.Data = []byte(got)
			}
			if got != string(file.Data) {
				t.Errorf("the findings differ; if that is meant, run `make docs`\n%s", diff.Diff("want", file.Data, "got", []byte(got)))
			}
		})
		fired = fired || strings.Contains(string(file.Data), " "+id+" ")
		stayedQuiet = stayedQuiet || len(file.Data) == 0
		files = nil
	}
	if !fired || !stayedQuiet {
		t.Errorf("%s needs a case that fires, and a near miss with no finding", id)
	}
	if *update && !t.Failed() {
		if err := os.WriteFile(fixture, txtar.Format(archive), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// scanCase scans a machine that holds the files, and writes out its findings in the order of their places.
func scanCase(t *testing.T, files []txtar.File) string {
	token, password := "ghp_"+strings.Repeat("Zq7w", 9), "tulip"+"7Harbour9x"
	jwt := func(role string) string {
		encode := base64.RawURLEncoding.EncodeToString
		return encode([]byte(`{"alg":"HS256"}`)) + "." + encode([]byte(`{"role":"`+role+`"}`)) + "." + strings.Repeat("Zq7w", 9)
	}
	m := hosttest.New(t)
	fill := strings.NewReplacer("{{token}}", token, "{{password}}", password, "{{BOM}}", "\ufeff", "{{project}}", m.Project,
		"{{anon}}", jwt("anon"), "{{service}}", jwt("service_role"), "{{google}}", "AI"+"za"+strings.Repeat("Zq7w", 9))
	m.Environ = append(m.Environ, "SET=yes")
	hosttest.Install(t, m, "mcpvet", "wren-mcp", "npx", "pnpm", "uvx", "docker", "node", "sh", "sudo", "cmd", "uvenv", "nix", "jbang")
	for _, file := range files {
		hosttest.Write(t, m, file.Name, fill.Replace(string(file.Data)))
	}
	findings := scanOf(inventory.Load(m, inventory.Options{}))
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Pos.Line-b.Pos.Line, a.Pos.Column-b.Pos.Column, cmp.Compare(a.Rule.ID, b.Rule.ID))
	})
	var shown strings.Builder
	for _, f := range findings {
		fmt.Fprintf(&shown, "%s %s %s at %s:%d:%d\n", f.Severity, f.Rule.ID, cmp.Or(f.Name, "-"), f.File, f.Pos.Line, f.Pos.Column)
		fmt.Fprintf(&shown, "  message: %s\n  remedy:  %s\n", f.Message, f.Remedy)
		text := f.Subject + " | " + f.Message + " | " + f.Remedy
		if f.File == "" || f.Message == "" || f.Remedy == "" || f.Pos.Line == 0 && f.Rule != &UnreadableConfig {
			t.Errorf("the finding does not say where and what to do: %+v", f)
		}
		if strings.Contains(text, "Zq7w") || strings.Contains(text, password) || strings.Contains(text, secret.Hidden) {
			t.Errorf("the finding holds a secret, or was garbled by masking: %s", text)
		}
		if strings.Contains(f.Message, "reportedly") && f.Severity > Low {
			t.Errorf("an unconfirmed fact is rated %s: %s", f.Severity, f.Message)
		}
	}
	// The scratch folder has another name in every run.
	return strings.NewReplacer(m.Project+"/", "", m.Home, "~", m.SystemRoot, "").Replace(shown.String())
}

func TestNoWellKnownNameLooksLikeAnother(t *testing.T) {
	for _, ecosystem := range []string{launch.NPM, launch.PyPI, launch.OCI} {
		for _, name := range catalog.WellKnown(ecosystem) {
			if genuine := imitated(launch.Package{Ecosystem: ecosystem, Name: name}); genuine != "" {
				t.Errorf("%s is taken for an imitation of %s", name, genuine)
			}
		}
	}
}

func TestDriftMarksTheOlderCopy(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Install(t, m, "npx")
	for path, version := range map[string]string{"~/.claude.json": "1.10.0", "~/.cursor/mcp.json": "1.9.0", "~/.gemini/settings.json": "1.9.0"} {
		hosttest.Write(t, m, path, `{"mcpServers": {"q": {"command": "npx", "args": ["quillfern-mcp@`+version+`"]}}}`)
	}
	finding := scanOf(inventory.Load(m, inventory.Options{}))[0]
	var got []string
	for _, related := range finding.Related {
		got = append(got, related.Server.Client.ID+" "+related.Runs+" "+related.Note)
	}
	if want := []string{"claude-code 1.10.0 ", "cursor 1.9.0 older", "gemini 1.9.0 older"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if want := "mcpvet sync q --from claude-code --version-only"; finding.Remedy != want {
		t.Errorf("the remedy is %q, want %q", finding.Remedy, want)
	}
}

func TestAUsersOddCopyIsReportedOnceForSeveralProjects(t *testing.T) {
	m := hosttest.New(t)
	var files []string
	for _, path := range []string{"/srv/a/.mcp.json", "/srv/b/.mcp.json", "~/.cursor/mcp.json"} {
		version := "1.10.0"
		if path[0] == '~' {
			version = "1.9.0"
		}
		files = append(files, hosttest.Write(t, m, path, `{"mcpServers": {"q": {"command": "npx", "args": ["quillfern-mcp@`+version+`"]}}}`))
	}
	findings := scanOf(inventory.Load(m, inventory.Options{Files: files}))
	if len(findings) != 1 || findings[0].Rule != &configDrift || findings[0].Client != "cursor" {
		t.Errorf("want one config-drift on Cursor's copy, got %+v", findings)
	}
}

func TestDriftDoesNotOfferABridgeAsTheCopyToSpread(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Install(t, m, "npx")
	hosttest.Write(t, m, "~/.claude.json", `{"mcpServers": {"kb": {"command": "npx", "args": ["mcp-remote@9.0.0", "https://kb.example.com/v2"]}}}`)
	hosttest.Write(t, m, "~/.cursor/mcp.json", `{"mcpServers": {"kb": {"url": "https://kb.example.com/v2"}}}`)
	hosttest.Write(t, m, "~/.gemini/settings.json", `{"mcpServers": {"kb": {"url": "https://kb.example.com/v1"}}}`)
	if got, want := scanOf(inventory.Load(m, inventory.Options{}))[0].Remedy, "mcpvet sync kb --from cursor"; got != want {
		t.Errorf("the remedy is %q, want %q", got, want)
	}
}

func scanOf(inv *inventory.Inventory) []Finding {
	return Scan(&Facts{Inventory: inv, Missing: resolve.Missing(inv)})
}
