package render

import (
	"crypto/sha256"
	_ "embed" // for the style and the script
	"encoding/base64"
	"fmt"
	"html"
	"io"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

var (
	//go:embed html.css
	pageStyle string
	//go:embed html.js
	pageScript string
)

// markup is HTML of our own making.
type markup string

// page builds HTML. html/template would add megabytes to the binary.
type page struct {
	strings.Builder
	*report.Report
	view View
	// rows are those of the grid, and labelled the findings with their rows' labels in place of the bare names.
	rows     []gridRow
	labelled []report.Finding
}

// add escapes every string among the values, so that only markup can become markup.
func (p *page) add(format markup, values ...any) {
	for i, value := range values {
		switch text := value.(type) {
		case markup, int, float64:
		default:
			values[i] = html.EscapeString(secret.Printable(fmt.Sprint(text)))
		}
	}
	fmt.Fprintf(p, string(format)+"\n", values...)
}

// WriteHTML writes one page that needs no other file. Its content security policy forbids every request.
func WriteHTML(w io.Writer, r *report.Report, v View) error {
	p := &page{Report: r, view: v}
	p.add(`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src '%s'; script-src '%s'; img-src data:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1"><meta name="color-scheme" content="light dark">
<title>MCP servers · mcpvet</title><link rel="icon" href="data:,"><style>%s</style></head><body>`,
		hashSource(pageStyle), hashSource(pageScript), markup(pageStyle))
	p.add(`<header><h1>MCP servers</h1><p>%s</p><p class="aside">%s</p></header><main>`, Overview(r), provenance(r))
	p.rows, p.labelled = gridOf(r)
	if text := v.leftOut(r); text != "" {
		p.add(`<p class="aside">%s</p>`, sentence(text))
	}
	if r.IsMerged() {
		p.fleet()
	}
	p.grid()
	p.costs()
	p.use()
	p.findings()
	p.sources()
	p.add(`</main><script>%s</script></body></html>`, markup(pageScript))
	_, err := io.WriteString(w, p.String())
	return err
}

func hashSource(text string) markup {
	sum := sha256.Sum256([]byte(text))
	return markup("sha256-" + base64.StdEncoding.EncodeToString(sum[:]))
}

// table opens a section whose table scrolls by itself on a narrow screen, also from the keyboard.
func (p *page) table(id markup, title string, columns ...string) {
	p.add(`<section id="%s"><h2 id="%[1]s-title">%s</h2><div class="card scroll" tabindex="0" role="group" aria-labelledby="%[1]s-title"><table><thead><tr>`,
		id, title)
	for _, column := range columns {
		p.add(`<th scope="col">%s</th>`, column)
	}
	p.add(`</tr></thead><tbody>`)
}

// list folds a long list away.
func (p *page) list(items []string, noun string) {
	if len(items) <= blockLines {
		p.add(`<p class="where">%s</p>`, strings.Join(items, ", "))
		return
	}
	p.add(`<details><summary>%s</summary><p class="where" tabindex="0">%s</p></details>`, tty.Count(len(items), noun), strings.Join(items, ", "))
}

func (p *page) sources() {
	if p.IsMerged() {
		p.machines()
		return
	}
	p.table("sources", "Files", withUser(p.Report, "User", "File", "Client", "Scope", "Status")...)
	for _, file := range p.Files {
		p.add(`<tr>`)
		if len(p.Users) > 0 {
			p.add(`<td>%s</td>`, file.User)
		}
		p.add(`<th scope="row"><code>%s</code></th><td>%s</td><td>%s</td><td>%s</td></tr>`, p.view.Path(file.Path), file.Client, file.Scope, file.Status)
	}
	p.add(`</tbody></table></div></section>`)
}
