package render

import (
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Outdated shows the pins that can move, and ends with the next step.
func (v View) Outdated(d *report.Outdated) string {
	rows := each(d.Packages, func(p report.OutdatedPackage) []string {
		latest := shortDigest(p.Latest)
		if p.Major {
			latest += " " + v.Yellow("major")
		}
		return []string{secret.Printable(p.Name), shortDigest(p.Current), latest, secret.Printable(strings.Join(p.Servers, ", "))}
	})
	table, next := "", ""
	if len(rows) > 0 {
		table = v.Table([]tty.Column{{Title: "PACKAGE", Min: 16}, {Title: "CURRENT"}, {Title: "LATEST"}, {Title: "SERVERS", Min: 12}}, rows)
		next = v.Next("", "mcpvet update")
	}
	unchecked := join(d.Unchecked, "", func(p report.UncheckedPackage) string {
		return v.Wrap(v.Red("unchecked")+"  ", "  ", secret.Printable(p.Name+" "+shortDigest(p.Current)+": "+p.Cause))
	})
	return paragraphs(v.changeNotes(d.Notes), table, unchecked, outdatedCounts(d)+next)
}

func outdatedCounts(d *report.Outdated) string {
	total := len(d.Packages) + len(d.Unchecked) + d.UpToDate
	if total == 0 {
		return "There is no pinned package to look up.\n"
	}
	part := func(count int, state string) string {
		if count == 0 {
			return ""
		}
		return strconv.Itoa(count) + " " + state
	}
	parts := lists.JoinFilled(", ", part(len(d.Packages), "out of date"), part(len(d.Unchecked), "unchecked"), part(d.UpToDate, "up to date"))
	return tty.Count(total, "pin") + ": " + parts + ".\n"
}

func shortDigest(release string) string {
	const shown = 8
	tag, digest, _ := strings.Cut(release, "sha256:")
	return secret.Printable(tag + digest[:min(len(digest), shown)])
}
