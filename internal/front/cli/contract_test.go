package cli_test

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

// documents maps each kind of JSON document to its type.
var documents = map[string]any{
	"report": report.Report{}, "entry": report.Entry{}, "rules": report.Rules{}, "probe": report.Probe{},
	"audit": report.Audit{}, "verify": report.Verification{}, "catalog": report.Catalog[catalog.Entry]{}, "score": report.Score{},
	"refresh": report.Refresh{}, "recommend": report.Advice{}, "wrap": report.Wrapping{}, "change": report.Change{},
	"history": report.History{}, "doctor": report.Doctor{}, "snapshot": report.Snapshot{}, "outdated": report.Outdated{},
	"logins": report.Logins{}, "policy": report.Policy{},
	"secrets": report.Secrets{}, "usage": report.Usage{},
	"advisories": report.Advisories{},
}

func TestContract(t *testing.T) {
	const path = "testdata/contract.txt"
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	present := cli.Names()
	for _, id := range known.IDs() {
		present = append(present, "client "+id)
	}
	for _, group := range rule.Groups() {
		for _, r := range group.Rules {
			present = append(present, "rule "+r.ID)
		}
	}
	for kind, document := range documents {
		for _, field := range jsonFields("", reflect.TypeOf(document)) {
			present = append(present, "json "+kind+" "+field)
		}
	}
	for _, name := range promised {
		if !slices.Contains(present, name) {
			t.Errorf("scripts rely on %q, which is gone", name)
		}
	}
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(promised, present))))
	if *update {
		if err := os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if len(all) > len(promised) {
		t.Errorf("%d new names are not in %s; once they are final, run make docs", len(all)-len(promised), path)
	}
}

// jsonFields lists a type's fields as "path type", the way that encoding/json writes them.
func jsonFields(path string, of reflect.Type) []string {
	for of.Kind() == reflect.Pointer {
		of = of.Elem()
	}
	_, isText := reflect.Zero(of).Interface().(interface{ MarshalText() ([]byte, error) })
	switch kind := of.Kind(); {
	case isText || kind == reflect.String:
		return []string{path + " string"}
	case kind == reflect.Bool:
		return []string{path + " boolean"}
	case kind == reflect.Slice:
		return jsonFields(path+"[]", of.Elem())
	case kind == reflect.Map:
		return jsonFields(path+".*", of.Elem())
	case kind != reflect.Struct:
		return []string{path + " number"}
	}
	var fields []string
	for field := range of.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case field.Anonymous && name == "":
			fields = append(fields, jsonFields(path, field.Type)...)
		case field.IsExported() && name != "-":
			fields = append(fields, jsonFields(path+"."+cmp.Or(name, field.Name), field.Type)...)
		}
	}
	return fields
}

func TestSchemasDescribeEveryField(t *testing.T) {
	for kind, document := range documents {
		schema := clitest.Schema(t, kind)
		for _, field := range jsonFields("", reflect.TypeOf(document)) {
			path, _, _ := strings.Cut(field, " ")
			if !describes(schema, strings.Split(strings.ReplaceAll(path, "[]", ".[]"), ".")[1:]) {
				t.Errorf("%s.schema.json lacks %s", kind, path)
			}
		}
	}
}

func describes(schema *jsonschema.Schema, steps []string) bool {
	if schema == nil || len(steps) == 0 {
		return schema != nil
	}
	next := schema.Properties[steps[0]]
	if steps[0] == "[]" {
		next = schema.Items2020
	}
	alternatives := slices.Concat(schema.AllOf, schema.AnyOf, schema.OneOf, []*jsonschema.Schema{schema.Ref})
	return describes(next, steps[1:]) || slices.ContainsFunc(alternatives, func(other *jsonschema.Schema) bool { return describes(other, steps) })
}

// Each line runs on a fresh demo home, once for a person and once as JSON, which must fit its schema.
func TestExitCodesAndDocuments(t *testing.T) {
	for _, c := range []struct {
		exit       int
		kind, line string
	}{
		{1, "report", "scan"},
		{0, "report", "scan --client codex"},
		{1, "report", "scan --client codex --strict"},
		{0, "report", "export --no-spawn"},
		{2, "", "search quill --sandbox --no-spawn"},
		{1, "report", "export --fail-on critical"},
		{0, "rules", "rules"},
		{0, "policy", "policy show"},
		{3, "advisories", "advisories update --timeout 1"},
		{2, "", "advisories update --from absent.zip"},
		{0, "secrets", "secret list"},
		{0, "usage", "usage"},
		{2, "", "usage absent"},
		{2, "", "usage --since 0"},
		{0, "change", "trim --no-spawn"},
		{2, "", "set memory --into-project --unset A"},
		{0, "logins", "login"},
		{2, "", "login absent"},
		{0, "probe", "cost --no-spawn"},
		{1, "doctor", "doctor --no-spawn"},
		{0, "doctor", "doctor --no-spawn --client codex"},
		{2, "", "doctor absent"},
		{1, "probe", "lock --check --no-spawn"},
		{2, "", "cost --no-spawn --budget -1"},
		{2, "", "smoke playwright"},
		{0, "audit", "audit"},
		{0, "verify", "verify --offline playwright"},
		{1, "verify", "verify --offline npm:postmark-mcp@1.0.16"},
		{3, "verify", "verify npm:quillfern-mcp --timeout 1"},
		{3, "recommend", "search quill --timeout 1"},
		{0, "recommend", "recommend"},
		{0, "catalog", "catalog list"},
		{0, "catalog", "catalog show playwright"},
		{2, "", "catalog show absent"},
		{0, "score", "catalog score 1200 5 true true 2 MIT"},
		{3, "refresh", "catalog refresh playwright --timeout 1"},
		{0, "wrap", "wrap --list"},
		{0, "change", "install playwright --offline --yes"},
		{2, "", "install playwright --offline"},
		{1, "", "install npm:postmark-mcp --yes"},
		{3, "", "install npm:quillfern-mcp --yes --timeout 1"},
		{0, "change", "remove memory --dry-run"},
		{0, "change", "sync filesystem --from codex --yes"},
		{1, "", "sync filesystem --from cursor --yes"},
		{0, "change", "fix --offline --yes"},
		{0, "change", "disable memory --yes"},
		{0, "change", "enable memory --yes"},
		{2, "", "enable absent --yes"},
		{0, "snapshot", "snapshot"},
		{0, "snapshot", "snapshot -o laptop.json"},
		{1, "", "restore --yes"},
		{2, "", "restore --from absent.json"},
		{3, "change", "update --yes --timeout 1"},
		{3, "outdated", "update --check --timeout 1"},
		{2, "", "update --to 1.0.0"},
		{0, "change", "undo"},
		{0, "history", "undo --list"},
		{2, "", "merge ../.claude.json"},
	} {
		for _, format := range []string{"", " --json"} {
			result := clitest.Run(t, offline(t, clitest.DemoHome(t)), strings.Fields(c.line+format)...)
			if result.Exit != c.exit {
				t.Errorf("%s: exit %d, want %d\n%s", c.line+format, result.Exit, c.exit, result.Stderr)
			}
			if format != "" && c.kind != "" {
				result.Fits(t, c.kind)
			}
		}
	}
}

// offline points every service at a server of the test's own, which never answers.
func offline(t *testing.T, m host.Machine) host.Machine {
	silent := httptest.NewServer(http.HandlerFunc(upstreamtest.Stall))
	t.Cleanup(func() {
		silent.CloseClientConnections()
		silent.Close()
	})
	for _, name := range []string{"npm_config_registry", "MCPVET_REGISTRY_URL", "MCPVET_PYPI_URL", "MCPVET_OSV_URL", "MCPVET_GITHUB_URL"} {
		m.Environ = append(m.Environ, name+"="+silent.URL)
	}
	return m
}

func TestEveryCommandThatInspectsOrLooksUpTakesNoSpawn(t *testing.T) {
	others := []string{"install", "remove", "set", "sync", "fix", "serve", "run", "secret", "secret set", "secret remove", "secret grant"}
	m := hosttest.New(t)
	for _, path := range cli.CommandPaths() {
		if name := strings.Join(path, " "); !slices.Contains(others, name) {
			t.Run(name, func(t *testing.T) { clitest.Run(t, m, append(path, "--no-spawn", "--help")...).Expect(t, 0, "Usage") })
		}
	}
	clitest.Run(t, m, "remove", "--no-spawn", "--help").Expect(t, 2, "--no-spawn")
}

func TestScanAndRunAreTheSameWithoutTheOtherCommands(t *testing.T) {
	m := hosttest.New(t)
	for _, name := range []string{"scan", "run"} {
		amongAll := clitest.Run(t, m, "help", name)
		amongAll.Expect(t, 0, "mcpvet "+name, "--home")
		if alone := clitest.Run(t, m, name, "--help"); alone.Stdout != amongAll.Stdout {
			t.Errorf("alone, %s has the help\n%s\nand not\n%s", name, alone.Stdout, amongAll.Stdout)
		}
	}
}
