package stack

import (
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func TestCommandsThatAProjectRuns(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Write(t, m, "package.json", `{"scripts": {"types": "tsc -b && npx supabase@latest gen types"}}`)
	hosttest.Write(t, m, "Makefile", "\ufeffdb:\r\n\t@psql -c 'select 1'\r\n# mysql is not used\r\naws = no\r\n")
	hosttest.Write(t, m, ".github/workflows/ci.yml", "steps:\n  - run: gh pr list\n  - name: stripe hooks\n    run: |\n      cat x | kubectl apply -f -\n")
	hosttest.Write(t, m, "src/cartservice/Makefile", "all:\n\tredis-cli ping\n")
	hosttest.Write(t, m, "src/lib/Makefile", "all:\n\tmongosh x\n")
	project := Read(m)
	for name := range strings.FieldsSeq("supabase psql gh kubectl redis-cli !mysql !aws !stripe !mongosh") {
		name, absent := strings.CutPrefix(name, "!")
		if found := project.Find(Command, name); (len(found) == 0) != absent {
			t.Errorf("%s: got %v", name, found)
		}
	}
}
