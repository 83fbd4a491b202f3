package lock

import (
	"os"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
)

func TestApprovedComparesAsMasked(t *testing.T) {
	m := hosttest.New(t)
	own := server(`{"name":"t","description":"Reads **** and ****/sub in /home/wren."}`, `{"name":"u","description":"Loads ****."}`)
	own.Env = []string{"ROOT"}
	namesake := server(`{"name":"other"}`)
	namesake.Clients, namesake.Launch = []string{"zed"}, "other-mcp"
	hosttest.Must(t, update(t, m, UserPath(m), func(f *File) { f.Put(own, namesake) }))
	hosttest.Must(t, update(t, m, ProjectPath(m), func(f *File) { f.Put(server(`{"name":"planted"}`)) }))
	approved, err := LoadApproved(m, Running{
		Name: "heron", Launch: "heron-mcp", Words: []string{"heron-mcp"},
		Env: []string{"HOME=/home/wren", "ROOT=/srv/marsh", "PWD=/srv/marsh/sub", "FROM_FILE=Reed-Bed-9"},
	})
	hosttest.Must(t, err)
	for definition, want := range map[string]bool{
		`{"description":"Reads /srv/marsh and /srv/marsh/sub in /home/wren.","name":"t","_meta":{}}`: true,
		`{"name":"t","description":"Reads the keys and /srv/marsh/sub in /home/wren."}`:              false,
		`{"name":"u","description":"Loads Reed-Bed-9."}`:                                             true,
		`{"name":"u","description":"Loads Reed-Bed-9.","title":"T"}`:                                 false,
		`{"name":"other"}`:   false,
		`{"name":"planted"}`: false,
	} {
		if got := approved.Tool(tooldef.Tool{Raw: []byte(definition)}); got != want {
			t.Errorf("%s: approved is %v", definition, got)
		}
	}
}

func TestStoredLockWithCapabilitiesOpensWhole(t *testing.T) {
	sample, err := os.ReadFile("testdata/stored/capabilities.lock")
	hosttest.Must(t, err)
	m := hosttest.New(t)
	hosttest.Write(t, m, "~/.local/state/mcpvet/mcpvet.lock", string(sample))
	approved, err := LoadApproved(m, Running{Name: "heron", Words: []string{"heron-mcp"}})
	hosttest.Must(t, err)
	// Today's mask hides the password on both sides, as in a check.
	for _, definition := range []string{`{"name":"ask"}`, `{"name":"connect","description":"Takes scott/lion@db:1521/orcl."}`} {
		if !approved.Tool(tooldef.Tool{Raw: []byte(definition)}) {
			t.Errorf("%s is not approved", definition)
		}
	}
	if !approved.Instructions("Ask first.") || approved.Instructions("Ask later.") {
		t.Error("the instructions are not those of the sample")
	}
}
