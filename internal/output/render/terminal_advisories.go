package render

import (
	"cmp"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Advisories says what an update has changed. next is the command that shows what follows from it.
func (v View) Advisories(a *report.Advisories, next string) string {
	did := "Read " + secret.Printable(strings.Join(each(a.Sources, v.Path), ", "))
	if a.Sources[0] == "OSV" {
		did = "Asked OSV about " + tty.Count(a.Asked, "package")
	}
	r := a.Records
	changes := lists.JoinFilled(", ", counted(r.Added, "added"), counted(r.Changed, "changed"), counted(r.Withdrawn, "withdrawn"),
		counted(r.Unchanged, "unchanged"), counted(r.Older, "older than the stored copy"), counted(r.Ignored, "of other ecosystems"))
	if len(a.Problems) == 0 {
		changes = cmp.Or(changes, "no records")
	}
	text := v.Wrap("", "  ", lists.JoinFilled(": ", did, changes)+".") + join(a.Notes, "", v.detail)
	text += join(a.Problems, "", func(problem string) string { return v.Wrap(v.Yellow("!")+" ", "  ", secret.Printable(problem)) })
	text += v.Wrap("", "  ", v.Bold(tty.Count(a.Age.Stored, "record")+" stored · "+advisoryAge(a.Age)))
	if r.Added+r.Changed+r.Withdrawn > 0 {
		text += v.Next("", next+" judges by them, with no network")
	} else if len(a.Problems) > 0 && a.Sources[0] == "OSV" {
		text += v.Next("", "try again; where OSV cannot be reached, --from reads its export")
	}
	return text
}

// advisoryAge gives nothing for the report of a release that did not record it.
func advisoryAge(age *report.AdvisoryAge) string {
	if age == nil {
		return ""
	}
	return "advisories of " + age.AsOf.Format(time.DateOnly)
}
