package rule

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// Each fixture holds cases as "CASE: PATH" files, and in "CASE: want" every finding of a whole scan of them,
// so that a case also shows that no other rule reports the same problem.
func TestScanRuleFixtures(t *testing.T) {
	for _, r := range slices.Concat(riskRules, driftRules, loadRules) {
		archive, err := txtar.ParseFile(filepath.Join("testdata", r.ID+".txtar"))
		if err != nil {
			t.Fatal(err)
		}
		fired, stayedQuiet := false, false
		var files []txtar.File
		for _, file := range archive.Files {
			name, path, _ := strings.Cut(file.Name, ": ")
			if path != "want" {
				files = append(files, txtar.File{Name: path, Data: file.Data})
				continue
			}
			want := slices.Sorted(strings.Lines(string(file.Data)))
			t.Run(r.ID+"/"+name, func(t *testing.T) { checkScan(t, files, want) })
			fired = fired || strings.Contains(string(file.Data), r.ID)
			stayedQuiet = stayedQuiet || len(want) == 0
			files = nil
		}
		if !fired || !stayedQuiet {
			t.Errorf("%s needs a case that fires, and a near miss with no finding", r.ID)
		}
	}
}

func checkScan(t *testing.T, files []txtar.File, want []string) {
	token, password := "ghp_"+strings.Repeat("Zq7w", 9), "tulip"+"7Harbour9x"
	fill := strings.NewReplacer("{{token}}", token, "{{password}}", password, "{{BOM}}", "\ufeff")
	m := hosttest.New(t)
	m.Environ = append(m.Environ, "SET=yes")
	hosttest.Install(t, m, "wren-mcp", "npx", "pnpm", "uvx", "docker", "node", "sh", "sudo", "cmd")
	for _, file := range files {
		hosttest.Write(t, m, file.Name, fill.Replace(string(file.Data)))
	}
	var got, details []string
	for _, f := range Scan(inventory.Load(m, inventory.Options{})) {
		got = append(got, fmt.Sprintf("%s %s %s\n", f.Severity, f.Rule.ID, cmp.Or(f.Name, "-")))
		text := f.Subject + " | " + f.Message + " | " + f.Remedy
		details = append(details, f.Name+": "+text)
		if f.File == "" || f.Message == "" || f.Remedy == "" || f.Pos.Line == 0 && f.Rule != &unreadableConfig {
			t.Errorf("the finding does not say where and what to do: %+v", f)
		}
		if strings.Contains(text, token) || strings.Contains(text, password) || strings.Contains(text, secret.Hidden) {
			t.Errorf("the finding holds a secret, or was garbled by masking: %s", text)
		}
		if strings.Contains(f.Message, "reportedly") && f.Severity > Low {
			t.Errorf("an unconfirmed fact is rated %s: %s", f.Severity, f.Message)
		}
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("got:\n%swant:\n%sin full:\n%s", strings.Join(got, ""), strings.Join(want, ""), strings.Join(details, "\n"))
	}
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
	finding := Scan(inventory.Load(m, inventory.Options{}))[0]
	var got []string
	for _, related := range finding.Related {
		got = append(got, related.Server.Client.ID+" "+related.Runs+" "+related.Note)
	}
	if want := []string{"claude-code 1.10.0 ", "cursor 1.9.0 older", "gemini 1.9.0 older"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if want := "mcpvet sync q --from claude-code"; finding.Remedy != want {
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
	findings := Scan(inventory.Load(m, inventory.Options{Files: files}))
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
	if got, want := Scan(inventory.Load(m, inventory.Options{}))[0].Remedy, "mcpvet sync kb --from cursor"; got != want {
		t.Errorf("the remedy is %q, want %q", got, want)
	}
}
