package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Alerts lists what the results call for, most pressing first.
func Alerts(results []Checkup) []report.Alert {
	var alerts []report.Alert
	for _, r := range results {
		r.alerts(func(priority report.Priority, message, action string) {
			alerts = append(alerts, report.Alert{
				Priority: priority, ID: secret.Mask(r.Entry.ID), Message: secret.Mask(message), Action: secret.Mask(action),
			})
		})
	}
	slices.SortStableFunc(alerts, func(a, b report.Alert) int {
		return cmp.Or(cmp.Compare(a.Priority, b.Priority), strings.Compare(a.ID, b.ID))
	})
	return alerts
}

func (r Checkup) alerts(raise func(priority report.Priority, message, action string)) {
	correct := fmt.Sprintf("correct the entry on line %d of the registry", r.Entry.Line)
	switch {
	case r.Status == report.SchemaError:
		raise(report.P2, "schema error: "+r.Detail, correct)
	case r.Status == report.Unchecked:
		raise(report.P3, "not checked: "+r.Detail, "clear what keeps the audit from starting it, or give it a healthcheck_url")
	case r.Status.Down():
		raise(r.Entry.Tier.priority(), fmt.Sprintf("%s server is %s: %s", r.Entry.Tier, r.Status, r.Detail), r.repair())
	}
	if d := r.Drift; d.Changed() {
		accept, by := r.command("--fix-registry", "--id"), ""
		if d.Source == Readme {
			by = " (from the README)"
		}
		if !r.listIsSound() {
			accept = "repair the server first"
		}
		if len(d.Removed) > 0 {
			raise(report.P1, tty.Count(len(d.Removed), "tool")+" removed"+by+": "+listSome(d.Removed), "pin the last good version, or update the callers and accept: "+accept)
		}
		if len(d.Added) > 0 {
			raise(report.P3, tty.Count(len(d.Added), "tool")+" added"+by+": "+listSome(d.Added), "review, then accept: "+accept)
		}
	}
	if r.RotationFault != "" {
		raise(report.P2, "schema error: "+r.RotationFault, correct)
	} else if r.Entry.RotationDays > 0 && r.Rotation == nil {
		raise(report.P3, "rotation has no date to count from", "set last_rotated, or rotate now and run: "+r.command("--rotated"))
	}
	if due := r.Rotation; due != nil && due.Urgency != "" {
		priority := report.P2
		if due.Urgency == Soon {
			priority = report.P3
		}
		keys := cmp.Or(listSome(r.Entry.SecretKeys), "its secrets")
		raise(priority, fmt.Sprintf("rotation %s, %s", due.Urgency, due.When()), "rotate "+keys+", then run: "+r.command("--rotated"))
	}
}

func (t Tier) priority() report.Priority {
	switch t {
	case LoadBearing:
		return report.P1
	case Supporting:
		return report.P2
	}
	return report.P3
}

func (r Checkup) repair() string {
	var step string
	switch {
	case r.CheckedBy == ByHealthcheck:
		step = "look at the service behind its healthcheck_url"
	case r.CheckedBy == ByHandshake:
		step = "repair its launch, then try it: " + launch.Join([]string{"mcpvet", "cost", r.Configured[0]})
	case r.CheckedBy == "":
		step = "add it to a client, correct its package, or give it a healthcheck_url"
	case parseSource(r.Entry.Package).kind == remoteKind:
		step = "look at the service behind the address in its package field"
	case r.Status == report.Unreachable:
		step = "check the network, and the address that its package is looked up at"
	default:
		step = "check that its package is still published under that name"
	}
	if sla := r.Entry.Tier.SLA(); sla != "" {
		return sla + ": " + step
	}
	return step
}

// command is an audit command line that ends in the entry's id, quoted for a shell.
func (r Checkup) command(flags ...string) string {
	words := []string{"mcpvet", "audit"}
	if r.registryFlag != "" {
		words = append(words, "--registry", r.registryFlag)
	}
	return launch.Join(slices.Concat(words, flags, []string{r.Entry.ID}))
}
