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
		if !r.CanAccept() || a.yes || a.dryRun {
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
	if a.forMachines(options) {
		// Stdout holds the report and nothing else.
		aside.Stdout, aside.json = a.Stderr, false
	}
	if err := aside.print("\n"); err != nil {
		return err
	}
	now := a.Machine.Now()
	return aside.carryOut(ctx, "audit --fix-registry", func(plan *change.Plan, _ *report.Change) error {
		return fleet.Record(plan, path, results, func(r fleet.Checkup) bool { return !refused[r.Entry.ID] }, now)
	})
}

func (a *app) recordRotation(ctx context.Context, request fleet.Request, ids []string) error {
	registry, err := request.Load()
	switch {
	case err != nil:
		return err
	case registry.Path == "":
		return usagef("%s", request.NoRegistry())
	}
	if _, err := registry.Select(ids, nil); err != nil {
		return usagef("%v", err)
	}
	return a.carryOut(ctx, "audit --rotated "+strings.Join(ids, ", "), func(plan *change.Plan, _ *report.Change) error {
		return fleet.RecordRotation(plan, registry.Path, ids, a.Machine.Now())
	})
}
