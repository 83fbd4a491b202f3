package advisory

import (
	_ "embed" // for the list
	"encoding/json"
	"strings"
	"sync"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/launch"
)

// builtInRows holds one advisory a line. Each line starts with its package and ecosystem, in their canonical spelling,
// so that a look-up decodes only the rows it returns.
//
//go:embed advisories.jsonl
var builtInRows string

// builtInDate is the day on which that list was last compared with its sources.
func builtInDate() time.Time { return time.Date(2026, 12, 25, 0, 0, 0, 0, time.UTC) }

// BuiltIn returns the built-in advisories on a package, whatever their versions, and even if they were withdrawn.
// What is held against a package is for Known to say.
func BuiltIn(ecosystem, name string) []Advisory {
	var found []Advisory
	for _, text := range builtInByName()[launch.CanonicalName(ecosystem, name)] {
		var row struct {
			Advisory
			Span
		}
		if err := json.Unmarshal([]byte(text), &row); err != nil {
			panic("the embedded advisories are damaged: " + err.Error())
		}
		if row.Versions == nil {
			row.Spans = []Span{row.Span}
		}
		if row.Ecosystem == ecosystem {
			found = append(found, row.Advisory)
		}
	}
	return found
}

// builtInByName indexes the rows without decoding them, which would take a tenth of a scan.
var builtInByName = sync.OnceValue(func() map[string][]string {
	index := map[string][]string{}
	for row := range strings.Lines(builtInRows) {
		name, _, _ := strings.Cut(strings.TrimPrefix(row, `{"package":"`), `"`)
		index[name] = append(index[name], row)
	}
	return index
})
