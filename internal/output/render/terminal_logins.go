package render

import (
	"time"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Logins shows each login with its servers, and ends with the command for each that needs one.
func (v View) Logins(d *report.Logins) string {
	if len(d.Logins) == 0 {
		return "There is no login.\n" + v.Next("", "mcpvet login NAME logs in to a hosted server")
	}
	cures := ""
	rows := each(d.Logins, func(l report.Login) []string {
		status, since, name := l.Status, "", l.URL
		if l.LoggedInAt != nil {
			since = l.LoggedInAt.Format(time.DateOnly)
		}
		if len(l.Servers) > 0 {
			name = l.Servers[0]
		}
		if status != report.LoginActive {
			status = v.Yellow(status)
			cures += v.Next("", secret.Printable(launch.Join([]string{"mcpvet", "login", name})))
		}
		return []string{secret.Printable(l.URL), status, since, join(l.Servers, ", ", secret.Printable), join(l.Scopes, " ", secret.Printable)}
	})
	return v.Table([]tty.Column{{Title: "URL", Min: 30}, {Title: "STATUS"}, {Title: "SINCE"}, {Title: "SERVERS", Min: 10}, {Title: "SCOPES", Min: 10}}, rows) + cures
}
