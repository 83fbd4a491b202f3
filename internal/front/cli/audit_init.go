package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/fleet"
	"github.com/mcpvet/mcpvet/internal/model/change"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func (a *app) initRegistry(ctx context.Context, request fleet.Request, options auditOptions) error {
	terms, err := a.givenTerms(options)
	if err != nil {
		return err
	}
	var notes, warnings []string
	results, err := untilInterrupted(ctx, a, func(ctx context.Context) (results []fleet.Checkup, err error) {
		results, notes, warnings, err = request.Init(ctx, terms)
		return results, err
	})
	if err != nil {
		return err
	}
	a.warnEach(warnings)
	lacks := func(term fleet.Term) bool {
		return slices.ContainsFunc(results, func(r fleet.Checkup) bool { return terms.Lacks(r.Entry, term) })
	}
	switch {
	case a.Interactive && !a.yes && !a.dryRun:
		for _, r := range results {
			if err := a.askForTerms(terms, r.Entry); err != nil {
				return err
			}
		}
	case slices.ContainsFunc(fleet.AllTerms(), lacks):
		notes = append(notes, "a new entry is supporting and has no rotation, unless --tier, --rotation-days and --last-rotated say otherwise; each takes ID=VALUE, also later")
	}
	return a.carryOut(ctx, "audit --init", func(plan *change.Plan, result *report.Change) error {
		result.Notes = notes
		return fleet.Add(plan, request.Path(), results, terms, a.Machine.Now())
	})
}

func (a *app) givenTerms(options auditOptions) (fleet.Terms, error) {
	terms := fleet.Terms{}
	for _, flag := range []struct {
		name   string
		term   fleet.Term
		values []string
	}{
		{"tier", fleet.Tier, options.request.Tiers},
		{"rotation-days", fleet.RotationDays, options.periods},
		{"last-rotated", fleet.LastRotated, options.dates},
	} {
		for _, text := range flag.values {
			// An id may hold the sign too.
			at := strings.LastIndexByte(text, '=')
			if err := terms.Set(text[:max(at, 0)], flag.term, text[at+1:], a.Machine.Now()); err != nil {
				return nil, usagef("--%s %s: %v", flag.name, secret.Mask(text), err)
			}
		}
	}
	return terms, nil
}

// askForTerms asks for what no flag has given, and again after an answer that it cannot read.
func (a *app) askForTerms(terms fleet.Terms, e fleet.Entry) error {
	for _, q := range []struct {
		term              fleet.Term
		question, choices string
	}{
		{fleet.Tier, "Tier of " + e.ID + "?", "l load-bearing, S supporting, e experimental"},
		{fleet.RotationDays, "  Rotate " + strings.Join(e.SecretKeys, ", ") + " every how many days?", "Enter for never"},
		{fleet.LastRotated, "  Last replaced when?", "a date, today, or Enter if unknown"},
	} {
		for terms.Lacks(e, q.term) {
			answer, err := a.prompt(secret.Printable(q.question), q.choices)
			if err != nil {
				return err
			}
			if answer == "" {
				break
			}
			if err := terms.Set(e.ID, q.term, answer, a.Machine.Now()); err != nil {
				a.warn("%v", err)
			}
		}
	}
	return nil
}
