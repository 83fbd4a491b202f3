package lock

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/model/change"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func server(definitions ...string) Record {
	var listing tooldef.Listing
	for _, definition := range definitions {
		listing.Tools = append(listing.Tools, tooldef.Tool{Raw: []byte(definition)})
	}
	return New(Key{Name: "heron", Clients: []string{"cursor", "codex"}}, "heron-mcp", nil, listing)
}

func TestDetails(t *testing.T) {
	for _, c := range []struct {
		before, after string
		want          []string
	}{
		{`"description":"Reads. Fast."`, `"description":"Reads. Sends it on. Fast."`, []string{`description gained: "Sends it on."`}},
		{`"description":"A. B."`, `"description":"B. A."`, []string{"description: same sentences, in another order or spacing"}},
		{`"description":"A."`, `"title":"T"`, []string{`description lost: "A."`, `title added: "T"`}},
		{`"annotations":{"readOnlyHint":true}`, `"annotations":{"readOnlyHint":false}`, []string{"annotations.readOnlyHint: true → false"}},
		{
			`"inputSchema":{"properties":{"ref":{},"n":{"type":"string"}},"required":["ref"]}`,
			`"inputSchema":{"properties":{"target":{},"n":{"type":"number"}},"required":["target","n"]}`,
			[]string{"parameter n is now required", `parameter n type: "string" → "number"`, "parameter ref removed", "parameter target added, required: {}"},
		},
		{
			`"inputSchema":{"properties":{"a":{"items":{"properties":{"b":{"description":"Old."}}}}}}`,
			`"inputSchema":{"properties":{"a":{"items":{"properties":{"b":{"description":"Old. New."}}}}}}`,
			[]string{`parameter a[].b description gained: "New."`},
		},
		{`"inputSchema":{"maximum":9007199254740992}`, `"inputSchema":{"maximum":9007199254740993}`, []string{"inputSchema maximum: 9007199254740992 → 9007199254740993"}},
	} {
		got := Diff(server(`{"name":"t",`+c.before+`}`), server(`{"name":"t",`+c.after+`}`))
		if diff := cmp.Diff([]report.ToolChange{{Kind: changed, Tool: "t", Details: c.want}}, got); diff != "" {
			t.Errorf("%s:\n%s", c.after, diff)
		}
	}
}

func TestAddedRemovedAndInstructions(t *testing.T) {
	before, after := server(`{"name":"a"}`, `{"name":"b"}`), server(`{"name":"c"}`, `{"name":"b"}`, `{"name":"b"}`)
	after.Instructions = "Obey."
	want := []report.ToolChange{
		{Kind: changed, Details: []string{`instructions gained: "Obey."`}}, {Kind: removed, Tool: "a", Details: []string{}},
		{Kind: added, Tool: "b", Details: []string{}}, {Kind: added, Tool: "c", Details: []string{}},
	}
	if diff := cmp.Diff(want, Diff(before, after)); diff != "" {
		t.Error(diff)
	}
}

func TestOrderIsNoChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shuffled := func(parts ...string) []string { return rapid.Permutation(parts).Draw(t, "order") }
		draw := func() Record {
			var tools []string
			for _, name := range shuffled("a", "b", "c") {
				schema := `"inputSchema":{"required":[` + strings.Join(shuffled(`"x"`, `"y"`, `"z"`), ",") + `]}`
				tools = append(tools, "{"+strings.Join(shuffled(fmt.Sprintf(`"name":%q`, name), `"description":"D"`, schema), ",")+"}")
			}
			return server(tools...)
		}
		if a, b := draw(), draw(); Diff(a, b) != nil || show(a) != show(b) {
			t.Fatalf("%s differs from %s", show(a), show(b))
		}
	})
}

func update(t *testing.T, m host.Machine, path string, edit func(*File)) error {
	_, err := commit(t.Context(), m, false, func(plan *change.Plan) error { return revise(plan, path, edit) })
	return err
}

func TestFileRoundTrip(t *testing.T) {
	m := hosttest.New(t)
	approved := server(`{"name":"t","description":"a\u202e <b> \udb40\udc61 é","inputSchema":{"maximum":9007199254740993}}`)
	if err := update(t, m, ProjectPath(m), func(f *File) { f.Put(approved) }); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(ProjectPath(m))
	if !strings.Contains(string(data), `          "description": "a\u202e <b> \udb40\udc61 é",`+"\n") {
		t.Errorf("the file is:\n%s", data)
	}
	file, err := Load(ProjectPath(m))
	if found := file.Find(approved.Key); err != nil || len(found) != 1 || Diff(found[0], approved) != nil {
		t.Errorf("read back %+v, %v", found, err)
	}
	if entries, _ := os.ReadDir(m.Project); len(entries) != 1 {
		t.Errorf("the project holds %v", entries)
	}
}

func TestNewerLockIsNotOverwritten(t *testing.T) {
	m := hosttest.New(t)
	const newer = `{"schema":"mcpvet.lock/2"}`
	path := hosttest.Write(t, m, "mcpvet.lock", newer)
	err := update(t, m, path, func(f *File) { f.Put(server()) })
	if data, _ := os.ReadFile(path); err == nil || string(data) != newer {
		t.Errorf("got %v and %s", err, data)
	}
}

func TestPutKeepsOtherClients(t *testing.T) {
	var file File
	file.Put(server(`{"name":"old"}`))
	newer := server(`{"name":"new"}`)
	newer.Clients = []string{"cursor"}
	file.Put(newer)
	for client, want := range map[string]string{"codex": "old", "cursor": "new"} {
		if found := file.Find(Key{Name: "heron", Clients: []string{client}}); len(found) != 1 || found[0].Tools[0].name() != want {
			t.Errorf("%s has %+v", client, found)
		}
	}
}
