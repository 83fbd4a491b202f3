package lock

import (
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
	hosttest.Must(t, Update(t.Context(), m, UserPath(m), func(f *File) { f.Put(own, namesake) }))
	hosttest.Must(t, Update(t.Context(), m, ProjectPath(m), func(f *File) { f.Put(server(`{"name":"planted"}`)) }))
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
