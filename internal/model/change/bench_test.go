package change

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func BenchmarkDiff(b *testing.B) {
	for _, c := range []struct{ name, start, line, rest, route string }{
		{"entries", "{\"mcpServers\": {\n", "\"s%d\": {\n\"command\": \"npx\",\n\"args\": [\"p\"],\n\"env\": {\"TOKEN\": \"value-of-%[1]d\"}\n},\n", "\"z\": {}}}", "mcpServers|s%d|args|0"},
		{"long lines", "{\"mcpServers\": {\n", "\"s%d\": {\"cwd\": \"" + strings.Repeat("dir/", 70) + "\", \"args\": [\"p\"]},\n", "\"z\": {}}}", "mcpServers|s%d|args|0"},
		{"variables", "{\"mcpServers\": {\"s\": {\"env\": {\n", "\"TOKEN_%d\": \"value-of-%[1]d\",\n", "\"Z\": \"\"}}}}", "mcpServers|s|env|TOKEN_%d"},
	} {
		for _, count := range []int{500, 5000} {
			text := []byte(c.start)
			var edits []document.Edit
			for i := range count {
				text = fmt.Appendf(text, c.line, i)
				edits = append(edits, document.Set(at(fmt.Sprintf(c.route, i)), document.NewString("p@1")))
			}
			b.Run(fmt.Sprint(c.name, "/", count), func(b *testing.B) {
				m := hosttest.New(b)
				p := planned(b, m, document.Edit{})
				must(b, p.Edit(hosttest.Write(b, m, "c.json", string(text)+c.rest), document.JSON, edits...))
				for b.Loop() {
					p.Diff()
				}
			})
		}
	}
}
