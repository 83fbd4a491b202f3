package render

import (
	"slices"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Secrets shows each key with the servers that use it, and ends with the cure for each that cannot get it.
func (v View) Secrets(d *report.Secrets) string {
	if len(d.Secrets) == 0 {
		return "No secret is stored.\n" + v.Next("", "mcpvet secret move takes them out of your configs")
	}
	var cures []string
	rows := each(d.Secrets, func(s report.StoredSecret) []string {
		changed := ""
		if s.ChangedAt != nil {
			changed = s.ChangedAt.Format(time.DateOnly)
		}
		if s.Missing {
			changed = v.Red("not stored")
			cures = append(cures, "mcpvet secret set "+s.Key)
		}
		servers := join(s.Servers, ", ", func(name string) string {
			if !slices.Contains(s.Ungranted, name) {
				return secret.Printable(name)
			}
			cures = append(cures, launch.Join([]string{"mcpvet", "secret", "grant", name}))
			return secret.Printable(name) + v.Yellow(" (not granted)")
		})
		return []string{secret.Printable(s.Key), s.Store, changed, servers}
	})
	table := v.Table([]tty.Column{{Title: "KEY", Min: 20}, {Title: "STORE"}, {Title: "CHANGED"}, {Title: "SERVERS", Min: 20}}, rows)
	return table + join(lists.SortedSet(cures), "", func(cure string) string { return v.Next("", secret.Printable(cure)) })
}
