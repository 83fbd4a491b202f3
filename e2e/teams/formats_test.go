package teams

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	cdx "github.com/CycloneDX/cyclonedx-go"
	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// varied has every kind of entry, a drifted one, a switched-off one and an unreadable file.
func varied(t *testing.T) host.Machine {
	m := hosttest.New(t)
	hosttest.Install(t, m, "npx", "uvx", "docker", "node")
	writeServers(t, m, "~/.cursor/mcp.json", object{
		"files":  command("npx", "@modelcontextprotocol/server-filesystem@2025.3.28", "/srv"),
		"git":    command("uvx", "--with", "Extra_Lib==1.0", "mcp-server-git"),
		"image":  command("docker", "run", "-i", "ghcr.io/acme/tool:1.2.3"),
		"source": command("npx", "github:acme/tool#"+strings.Repeat("ab", 20)),
		"bridge": command("npx", "mcp-remote@0.1.38", "https://bridged.example.com/sse"),
		"local":  command("node", "server.js"),
		"remote": object{"url": "https://${env:HOST}/a b/[x]?q=%"},
	})
	writeServers(t, m, ".roo/mcp.json", object{
		"files":                  command("npx", "@modelcontextprotocol/server-filesystem@2026.8.31", "/srv"),
		"[a](https://e.example)": object{"type": "sse", "url": "http://plain.example.com/mcp", "disabled": true},
	})
	hosttest.Write(t, m, ".continue/mcpServers/a b#.yaml", "a: [")
	return m
}

func validate(t *testing.T, schemaFile string, documents ...string) {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	// CycloneDX's schema names its two companions by their public addresses.
	for name, file := range map[string]string{"spdx.schema.json": "spdx.schema.json", "jsf-0.82.schema.json": "jsf-0.82.schemax.json"} {
		if text, err := os.ReadFile(filepath.Join(filepath.Dir(schemaFile), file)); err == nil {
			if err := compiler.AddResource("http://cyclonedx.org/schema/"+name, decode[any](t, string(text))); err != nil {
				t.Fatal(err)
			}
		}
	}
	schema, err := compiler.Compile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	if schema.Validate(object{}) == nil {
		t.Fatal("the schema takes an empty object")
	}
	for _, text := range documents {
		if err := schema.Validate(decode[any](t, text)); err != nil {
			t.Errorf("%.3000v", err)
		}
	}
}

// everyWay gives one format for a full machine, an empty one, and their merge.
func everyWay(t *testing.T, m host.Machine, format string) []string {
	empty := hosttest.New(t)
	hosttest.Write(t, empty, "r/ann.json", run(t, m, "export", "--machine", "ann"))
	hosttest.Write(t, empty, "r/bob.json", run(t, m, "export"))
	return []string{run(t, m, format), run(t, empty, format, "--machine", "idle"), run(t, empty, "merge", "r", format)}
}

func TestJSONAndJSONLines(t *testing.T) {
	m := varied(t)
	schemas := filepath.Join(hosttest.Repository(t), "docs/schemas")
	validate(t, filepath.Join(schemas, "report.schema.json"), everyWay(t, m, "--json")...)
	validate(t, filepath.Join(schemas, "entry.schema.json"), slices.Collect(strings.Lines(strings.Join(everyWay(t, m, "--jsonl"), "")))...)

	// One file may use a name once for each project.
	hosttest.Write(t, m, "~/.claude.json", encode(t, object{"projects": object{
		"/a": object{"mcpServers": object{"twice": command("npx", "a")}}, "/b": object{"mcpServers": object{"twice": command("npx", "b@1.0.0")}},
	}}))
	got := map[string]string{}
	for line := range strings.Lines(run(t, m, "--jsonl", "--machine", "ann")) {
		row := decode[report.Entry](t, line)
		if row.Machine != "ann" || row.GeneratedAt.IsZero() {
			t.Errorf("a row lacks its machine or time: %s", line)
		}
		for _, f := range row.Findings {
			got[fmt.Sprint(row.Client, " ", row.Name, strings.TrimPrefix(string(row.Project), m.Project))] += f.Rule + " "
		}
	}
	for row, want := range map[string]string{
		"cursor files": "known-vulnerable-package config-drift ", "roo files": "config-drift ", "continue ": "unreadable-config ",
		"claude-code twice/a": "unpinned-package ", "claude-code twice/b": "",
	} {
		if got[row] != want {
			t.Errorf("%s has %q, want %q", row, got[row], want)
		}
	}
}

type sarifLog struct {
	Runs []struct {
		Tool struct {
			Driver struct {
				Rules []struct {
					ID         string
					Properties object
				}
			}
		}
		Results []struct {
			RuleID, Level       string
			RuleIndex           int
			Message             struct{ Text string }
			PartialFingerprints map[string]string
			Locations           []struct {
				PhysicalLocation struct{ ArtifactLocation struct{ URI string } }
			}
		}
	}
}

func TestSARIF(t *testing.T) {
	m := varied(t)
	logs := everyWay(t, m, "--sarif")
	validate(t, filepath.Join(harness.NodeModules(t, "formats"), "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"), logs...)
	describe := func(text string) (lines []string) {
		log, seen := decode[sarifLog](t, text).Runs[0], map[string]bool{"": true}
		for _, result := range log.Results {
			rule, fingerprint := log.Tool.Driver.Rules[result.RuleIndex], result.PartialFingerprints["mcpvetFingerprint/v1"]
			if rule.ID != result.RuleID || seen[fingerprint] || strings.Contains(result.Message.Text, "[a](") {
				t.Errorf("a wrong rule, a repeated fingerprint or a link: %+v", result)
			}
			seen[fingerprint] = true
			lines = append(lines, fmt.Sprint(rule.ID, " ", result.Level, " ", rule.Properties["security-severity"], " ", result.Locations[0].PhysicalLocation.ArtifactLocation.URI))
		}
		return lines
	}
	got := describe(logs[0])
	for _, want := range []string{
		"known-vulnerable-package error 8.0 file://" + m.Home + "/.cursor/mcp.json",
		"unreadable-config error 8.0 .continue/mcpServers/a%20b%23.yaml", "insecure-transport/low note 2.0 .roo/mcp.json",
	} {
		if !slices.Contains(got, want) {
			t.Errorf("%q is not among %q", want, got)
		}
	}
	if merged := describe(logs[2]); len(merged) != 2*len(got) {
		t.Errorf("two machines with %d results each give %d", len(got), len(merged))
	}
	hosttest.Write(t, m, "~/.git/HEAD", "")
	m.WorkDir = m.Home
	if got = describe(run(t, m, "--project", "project", "--sarif")); !slices.Contains(got, "insecure-transport/low note 2.0 project/.roo/mcp.json") {
		t.Errorf("from the top of a repository: %q", got)
	}
}

func TestSARIFStaysWithinGitHubsLimits(t *testing.T) {
	for _, c := range []struct{ findings, noise, least, most int }{{25_010, 0, 25_000, 25_000}, {7_000, 1500, 5_000, 6_999}} {
		r, random := report.Report{}, rand.NewChaCha8([32]byte{})
		for range c.findings {
			noise := make([]byte, c.noise)
			_, _ = random.Read(noise)
			text := base64.StdEncoding.EncodeToString(noise)
			r.Findings = append(r.Findings, report.Finding{Rule: "r", Severity: 1, Message: text[:len(text)/2], Remedy: text[len(text)/2:]})
		}
		var text, packed bytes.Buffer
		if err := render.WriteSARIF(&text, &r, render.View{}); err != nil {
			t.Fatal(err)
		}
		packer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
		if _, err := packer.Write(text.Bytes()); err != nil || packer.Close() != nil || packed.Len() > 10_000_000 {
			t.Errorf("%d bytes gzipped (%v)", packed.Len(), err)
		}
		if kept := bytes.Count(text.Bytes(), []byte(`"ruleId"`)); kept < c.least || kept > c.most || !strings.Contains(text.String(), fmt.Sprint(c.findings-kept, " mildest")) {
			t.Errorf("%d of %d results are kept, or the log does not say so", kept, c.findings)
		}
	}
}

func TestCycloneDX(t *testing.T) {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/CycloneDX/cyclonedx-go").Output()
	if err != nil {
		t.Fatal(err)
	}
	bills := everyWay(t, varied(t), "--cyclonedx")
	validate(t, filepath.Join(strings.TrimSpace(string(dir)), "schema/bom-1.6.schema.json"), bills...)
	for _, text := range []string{bills[0], bills[2]} {
		var bill cdx.BOM
		if err := cdx.NewBOMDecoder(strings.NewReader(text), cdx.BOMFileFormatJSON).Decode(&bill); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, component := range *bill.Components {
			got = append(got, strings.TrimSpace(string(component.Type)+" "+component.PackageURL))
		}
		for _, service := range *bill.Services {
			got = append(got, service.Name)
		}
		want := []string{
			"application", "container pkg:docker/acme/tool@1.2.3?repository_url=ghcr.io", "application pkg:github/acme/tool@" + strings.Repeat("ab", 20),
			"application pkg:npm/%40modelcontextprotocol/server-filesystem@2025.3.28", "application pkg:npm/%40modelcontextprotocol/server-filesystem@2026.8.31",
			"application pkg:npm/mcp-remote@0.1.38", "application pkg:pypi/extra-lib@1.0", "application pkg:pypi/mcp-server-git",
			"[a](https://e.example)", "remote", "bridge",
		}
		if diff := cmp.Diff(want, got); diff != "" || (*bill.Metadata.Properties)[0].Name != "mcpvet:unreadable" {
			t.Error(diff, *bill.Metadata.Properties)
		}
	}
}
