package change

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func TestDiffOfManyEditsShowsOnlyTheirLines(t *testing.T) {
	const count = 300
	var text []byte
	var edits []document.Edit
	for i := range count {
		text = fmt.Appendf(text, "[servers.s%d]\ncommand = 'npx'\nargs = ['p']\n\n", i)
		edits = append(edits, set(t, fmt.Sprintf("servers|s%d|args|0", i), `"p@1"`))
	}
	m := hosttest.New(t)
	p := planned(t, m, document.Edit{})
	must(t, p.Edit(hosttest.Write(t, m, "c.toml", string(text)), document.TOML, edits...))
	if diff := p.Diff(); strings.Count(diff, "\n-") != count || strings.Count(diff, "\n+args = ['p@1']") != count {
		t.Errorf("%d lines are shown as removed", strings.Count(diff, "\n-"))
	}
}

func TestLineEditsMakeOneTextIntoTheOther(t *testing.T) {
	texts := []string{"", "a", "a\nb\nc\nd\n", "d\nc\nb\na", "c\nd\na\nb\n", "a\na\nb\nx\nc\nc\n", "b\n\n\nd\n"}
	for _, before := range texts {
		for _, after := range texts {
			if got, err := udiff.Apply(before, lineEdits(before, after)); got != after || err != nil {
				t.Errorf("%q to %q gave %q, %v", before, after, got, err)
			}
		}
	}
}
