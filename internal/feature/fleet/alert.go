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

// alerts lists what the result calls for.
func (r Checkup) alerts() (alerts []report.Alert) {
	raise := func(priority report.Priority, message, action string) {
		message, action = secret.Mask(message), secret.Mask(action)
		alerts = append(alerts, report.Alert{Priority: priority, ID: r.ID, Message: message, Action: action})
	}
	correct := fmt.Sprintf("correct the entry on line %d of the registry", r.Entry.Line)
	switch {
	case r.Status == report.SchemaError:
		raise(report.P2, "schema error: "+string(r.Detail), correct)
	case r.Status == report.Unchecked:
		raise(report.P3, "not checked: "+string(r.Detail), "clear what keeps the audit from starting it, or give it a healthcheck_url")
	case r.Status.Down():
		priority, _ := promise(r.Entry.Tier)
		raise(priority, fmt.Sprintf("%s server is %s: %s", r.Tier, r.Status, r.Detail), r.repair())
	}
	if d := r.Drift; d.Changed() {
		accept, by := r.command("--fix-registry", "--id"), ""
		if d.Source == report.FromReadme {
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
	if r.rotationFault != "" {
		raise(report.P2, "schema error: "+r.rotationFault, correct)
	} else if r.Entry.RotationDays > 0 && r.DaysUntilRotation == nil {
		raise(report.P3, "rotation has no date to count from", "set last_rotated, or rotate now and run: "+r.command("--rotated"))
	}
	if due := r.Rotation; due != nil {
		priority := report.P2
		if due.Urgency == soon {
			priority = report.P3
		}
		keys := cmp.Or(listSome(r.Entry.SecretKeys), "its secrets")
		raise(priority, fmt.Sprintf("rotation %s, %s", due.Urgency, when(due)), "rotate "+keys+", then run: "+r.command("--rotated"))
	}
	return alerts
}

func (r Checkup) repair() string {
	var step string
	switch {
	case r.CheckedBy == byHealthcheck:
		step = "look at the service behind its healthcheck_url"
	case r.CheckedBy == byHandshake:
		step = "repair its launch, then try it: " + launch.Join([]string{"mcpvet", "cost", r.configured[0]})
	case r.CheckedBy == "":
		step = "add it to a client, correct its package, or give it a healthcheck_url"
	case parseSource(r.Entry.Package).kind == remoteKind:
		step = "look at the service behind the address in its package field"
	case r.Status == report.Unreachable:
		step = "check the network, and the address that its package is looked up at"
	default:
		step = "check that its package is still published under that name"
	}
	return strings.TrimPrefix(r.SLA+": "+step, ": ")
}

// command is an audit command line that ends in the entry's id, quoted for a shell.
func (r Checkup) command(flags ...string) string {
	words := []string{"mcpvet", "audit"}
	if r.registryFlag != "" {
		words = append(words, "--registry", r.registryFlag)
	}
	return launch.Join(slices.Concat(words, flags, []string{r.Entry.ID}))
}
