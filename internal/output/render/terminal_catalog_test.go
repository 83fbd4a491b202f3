package render

import (
	"reflect"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func TestTheEmbeddedCatalogIsShownWholeIn80Columns(t *testing.T) {
	c, err := catalog.Open(hosttest.New(t), "")
	if err != nil {
		t.Fatal(err)
	}
	text := View{}.Catalog(catalog.Report(report.Header{}, c.Entries()))
	if lines := strings.Count(text, "\n"); lines < len(c.Entries()) || lines > len(c.Entries())+5 {
		t.Errorf("%d lines for %d entries", lines, len(c.Entries()))
	}
	for _, e := range c.Entries() {
		shown := catalog.Report(report.Header{}, []catalog.Entry{e})
		if !reflect.DeepEqual(shown.Tools[0], e) {
			t.Errorf("masking changed %+v\nto %+v", e, shown.Tools[0])
		}
		text += View{Verbose: true}.CatalogEntry(shown)
	}
	for line := range strings.Lines(text) {
		if tty.Width(strings.TrimSuffix(line, "\n")) > tty.DefaultWidth {
			t.Errorf("too wide: %s", line)
		}
	}
}

func TestAUsersCatalogEntryShowsNoSecretOrEscape(t *testing.T) {
	m, password := hosttest.New(t), "hunter"+"2hunter2"
	c, err := catalog.Open(m, hosttest.Write(t, m, "db.json", `{"tools": [{"name": "a\u001b[2J", "category": "\u001b[2J", "notes": "\u001b[2J",
		"classification": "\u001b[2J", "health_score": 1, "toolsets": "--password `+password+`", "required_env": ["API_KEY=`+password+`"],
		"install_cmd": "npx a --password `+password+` postgres://me:`+password+`@db/x"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	shown := catalog.Report(report.Header{}, c.Entries())
	var out strings.Builder
	if err := WriteJSON(&out, shown); err != nil {
		t.Fatal(err)
	}
	out.WriteString(View{Verbose: true}.Catalog(shown) + View{}.CatalogEntry(shown))
	if text := out.String(); strings.Contains(text, password) || strings.Contains(text, "\x1b") || !strings.Contains(text, "--password") {
		t.Error(text)
	}
}
