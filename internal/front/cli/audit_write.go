package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/fleet"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/change"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// fixRegistry asks about each server whose tools differ, and then writes once, so that one undo reverses it all.
func (a *app) fixRegistry(ctx context.Context, options auditOptions, results []fleet.Checkup) error {
	refused := map[string]bool{}
	for _, r := range results {
		if !r.CanAccept() || options.consent.yes || options.consent.dryRun {
			continue
		}
		question := fmt.Sprintf("Accept the tools of %s (%d added, %d removed)?", secret.Mask(r.Entry.ID), len(r.Drift.Added), len(r.Drift.Removed))
		agreed, err := a.ask(secret.Printable(question))
		if err != nil {
			return err
		}
		refused[r.Entry.ID] = !agreed
	}
	aside := *a
	if options.forMachines() {
		// Stdout holds the report and nothing else.
		aside.Stdout = a.Stderr
	}
	if err := aside.print("\n"); err != nil {
		return err
	}
	now := a.Machine.Now()
	_, err := aside.carryOut(ctx, options.consent, "audit --fix-registry", func(plan *change.Plan, _ *report.Change) error {
		return fleet.Record(plan, a.registryPath(options), results, func(r fleet.Checkup) bool { return !refused[r.Entry.ID] }, now)
	})
	return err
}

// initRegistry audits the new entries before it adds them, so that they start with the tools that an audit finds.
func (a *app) initRegistry(ctx context.Context, options auditOptions) error {
	registry, _, err := a.loadRegistry(options)
	if err != nil {
		return err
	}
	var findings []rule.Finding
	auditor, err := a.auditor(options, &findings)
	if err != nil {
		return err
	}
	drafts, notes := fleet.Drafts(registry, auditor.Candidates)
	results, err := auditor.Audit(ctx, drafts)
	if err != nil {
		return err
	}
	for _, r := range results {
		if r.Status != report.Healthy {
			notes = append(notes, secret.Mask(fmt.Sprintf("%s is %s: %s", r.Entry.ID, r.Status, r.Detail)))
		}
	}
	for _, f := range findings {
		notes = append(notes, fmt.Sprintf("%s has a %s finding, %s: %s", f.Name, f.Severity, f.Rule.ID, f.Message))
	}
	switch {
	case len(drafts) > 0:
		notes = append(notes, "new entries are in the supporting tier; edit tier, and add secret_rotation_days and last_rotated where there are secrets")
	case len(auditor.Candidates) == 0:
		notes = append(notes, "no client has a server to add; mcpvet scan shows where it looks")
	}
	options.consent.asJSON = options.json
	_, err = a.carryOut(ctx, options.consent, "audit --init", func(plan *change.Plan, result *report.Change) error {
		result.Notes = notes
		return fleet.Add(plan, a.registryPath(options), results, a.Machine.Now())
	})
	return err
}

func (a *app) recordRotation(ctx context.Context, options auditOptions) error {
	registry, found, err := a.loadRegistry(options)
	switch {
	case err != nil:
		return err
	case !found:
		return usagef("%s", a.noRegistry(options))
	}
	if _, err := registry.Select(options.rotated, nil); err != nil {
		return usagef("%v", err)
	}
	options.consent.asJSON = options.json
	_, err = a.carryOut(ctx, options.consent, "audit --rotated "+strings.Join(options.rotated, ", "), func(plan *change.Plan, _ *report.Change) error {
		return fleet.RecordRotation(plan, registry.Path, options.rotated, a.Machine.Now())
	})
	return err
}
