package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/fleet"
	"github.com/mcpvet/mcpvet/internal/model/change"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// fixRegistry asks about each server whose tools differ, and then writes once, so that one undo reverses it all.
func (a *app) fixRegistry(ctx context.Context, options auditOptions, path string, results []fleet.Checkup) error {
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
		return fleet.Record(plan, path, results, func(r fleet.Checkup) bool { return !refused[r.Entry.ID] }, now)
	})
	return err
}

func (a *app) initRegistry(ctx context.Context, options auditOptions, request fleet.Request) error {
	var results []fleet.Checkup
	var notes, warnings []string
	err := a.untilInterrupted(ctx, func(ctx context.Context) (err error) {
		results, notes, warnings, err = request.Init(ctx)
		return err
	})
	if err != nil {
		return err
	}
	a.warnEach(warnings)
	options.consent.asJSON = options.json
	_, err = a.carryOut(ctx, options.consent, "audit --init", func(plan *change.Plan, result *report.Change) error {
		result.Notes = notes
		return fleet.Add(plan, request.Path(), results, a.Machine.Now())
	})
	return err
}

func (a *app) recordRotation(ctx context.Context, options auditOptions, request fleet.Request) error {
	registry, err := request.Load()
	switch {
	case err != nil:
		return err
	case registry.Path == "":
		return usagef("%s", request.NoRegistry())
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
