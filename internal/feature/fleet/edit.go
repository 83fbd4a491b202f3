package fleet

import (
	"cmp"
	"fmt"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/model/change"
)

// listIsSound reports whether the drift comes from a list that may replace known_tools. A README is no substitute
// for a server that has just failed to give its own.
func (r Checkup) listIsSound() bool {
	return r.Drift != nil && r.Drift.Skipped == "" && !r.handshakeFailed
}

// CanAccept reports whether Record would change the entry's known_tools.
func (r Checkup) CanAccept() bool { return r.Drift.Changed() && r.listIsSound() }

// Record plans last_checked for every server that was checked, and known_tools for those whose drift is accepted.
// It never writes last_healthy: a rotation may be counted from that, and would never fall due.
func Record(plan *change.Plan, path string, results []Checkup, accepted func(Checkup) bool, now time.Time) error {
	registry, err := readRegistry(plan.Read, path)
	if err != nil {
		return err
	}
	var edits []document.Edit
	for _, r := range results {
		entry, found := registry.Find(r.Entry.ID)
		if !found || r.CheckedBy == "" || len(entry.Invalid) > 0 || entry.Package != r.Entry.Package {
			continue
		}
		if r.CanAccept() && accepted(r) {
			// The names that stay keep their order.
			tools := lists.Without(entry.KnownTools, r.Drift.Removed)
			tools = append(tools, lists.Without(r.Drift.Added, tools)...)
			edits = append(edits, document.Set(entry.route.To("known_tools"), document.NewStrings(tools)))
		}
		edits = append(edits, document.Set(entry.route.To("last_checked"), stamp(now, entry.lastChecked)))
	}
	return plan.Edit(path, document.JSON, edits...)
}

// stamp spells a time like the one that it replaces.
func stamp(now time.Time, old string) *document.Node {
	if len(old) == len(time.DateOnly) {
		return document.NewString(now.UTC().Format(time.DateOnly))
	}
	return document.NewString(now.UTC().Format(time.RFC3339))
}

// RecordRotation plans today as the day on which the secrets of these servers were replaced.
func RecordRotation(plan *change.Plan, path string, ids []string, now time.Time) error {
	registry, err := readRegistry(plan.Read, path)
	if err != nil {
		return err
	}
	var edits []document.Edit
	for _, id := range ids {
		entry, found := registry.Find(id)
		if !found {
			return fmt.Errorf("the registry no longer has a server %q", id)
		}
		edits = append(edits, document.Set(entry.route.To("last_rotated"), document.NewString(now.UTC().Format(time.DateOnly))))
	}
	return plan.Edit(path, document.JSON, edits...)
}

// Add plans new entries for drafts that have been audited, and the terms of the old ones that are named. Only the user
// can give a date that a rotation is counted from, since we do not know how old a secret is.
func Add(plan *change.Plan, path string, results []Checkup, terms Terms, now time.Time) error {
	registry, err := readRegistry(plan.Read, path)
	if err != nil {
		return err
	}
	var edits []document.Edit
	for _, entry := range registry.Entries {
		for _, term := range AllTerms() {
			if value := terms[entry.ID][term]; value != nil {
				edits = append(edits, document.Set(entry.route.To(string(term)), value))
			}
		}
	}
	for _, r := range results {
		if _, taken := registry.Find(r.Entry.ID); taken {
			continue
		}
		var tools []string
		if r.Drift != nil {
			tools = r.Drift.Added
		}
		fields := []document.Field{
			{Key: "id", Value: document.NewString(r.Entry.ID)},
			{Key: "package", Value: document.NewString(r.Entry.Package)},
			{Key: "transport", Value: document.NewString(r.Entry.Transport)},
			{Key: "tier", Value: cmp.Or(terms.of(r.Entry, Tier), document.NewString(r.Entry.Tier))},
			{Key: "known_tools", Value: document.NewStrings(tools)},
			{Key: "last_checked", Value: stamp(now, "")},
		}
		if len(r.Entry.SecretKeys) > 0 {
			fields = append(fields, document.Field{Key: "secret_keys", Value: document.NewStrings(r.Entry.SecretKeys)})
		}
		for _, term := range []Term{RotationDays, LastRotated} {
			if value := terms.of(r.Entry, term); value != nil {
				fields = append(fields, document.Field{Key: string(term), Value: value})
			}
		}
		edits = append(edits, document.Append(registry.list, document.NewMap(fields...)))
	}
	return plan.Edit(path, document.JSON, edits...)
}
