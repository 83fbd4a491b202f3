package lock

import (
	"cmp"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/change"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

// Probed is how one entry fared in an inspection.
type Probed struct {
	Outcome *configured.Outcome
	Changes []report.ToolChange
	// Suspicions are the critical and high findings on its new or changed text. Unapproved is the proposal's.
	Suspicions []string
	Unapproved bool
}

// Find gives nil for an entry that the inspection left out. It follows Propose.
func (in *Inspection) Find(entry *inventory.Server) *Probed {
	isEntry := func(s *inventory.Server) bool {
		return s.File.File == entry.File.File && slices.Equal(s.Route, entry.Route)
	}
	for i, o := range in.survey.Outcomes {
		if slices.ContainsFunc(o.Entries, isEntry) {
			row := in.survey.Report.Servers[i]
			return &Probed{o, row.Changes, in.suspicions[o], row.Unapproved}
		}
	}
	return nil
}

// Plan locks some of the inspected servers, as a part of a larger change.
func (in *Inspection) Plan(plan *change.Plan, approved map[*configured.Outcome]bool) error {
	_, err := in.review.plan(plan, func(o *configured.Outcome) bool { return approved[o] })
	return err
}

// Successor is what a new version of an entry's server offers, beside what is approved for the present one.
type Successor struct {
	Changes []report.ToolChange
	// Suspicions are the critical and high findings on what has changed.
	Suspicions []string

	outcome *configured.Outcome
}

// Succeed compares a probe of a new version with an entry's record.
func Succeed(entry *inventory.Server, approved Record, result probe.Result) Successor {
	result.Listing = result.Masked(entry.Mask)
	if result.Capable != nil {
		result.Capable = new(result.Capable.Masked(entry.Mask))
	}
	o := &configured.Outcome{Name: entry.Label(), Result: result}
	now := claim{server: o, entry: entry}.record()
	// All that would be approved is to be shown.
	approved.Capable = cmp.Or(approved.Capable, &offer{})
	s := Successor{Changes: Diff(approved, now), outcome: o}
	texts := []rule.Probed{{Name: o.Name, Listing: o.Listing, Line: o.Line}, {Name: o.Name, Listing: OnlyCapable(result), Line: o.Line}}
	for _, f := range rule.Texts(texts) {
		if f.Severity >= rule.High && slices.ContainsFunc(s.Changes, func(c report.ToolChange) bool { return o.Line(string(c.Tool)) == f.Tool }) {
			s.Suspicions = append(s.Suspicions, suspicion(f))
		}
	}
	return s
}

// Plan locks the new version for the entry as it will be, as a part of a larger change.
func (s Successor) Plan(plan *change.Plan, m host.Machine, updated *inventory.Server) error {
	s.outcome.Entries = []*inventory.Server{updated}
	c := claimsOf(m, s.outcome)[0]
	return revise(plan, c.path, func(file *File) {
		record := c.record()
		// Clients that get the same share a record, as when they are locked together.
		for _, other := range file.Servers {
			if other.SameName(c.key) && other.Launch == record.Launch && slices.Equal(other.Env, record.Env) && len(Diff(other, record)) == 0 {
				record.Clients = lists.SortedSet(slices.Concat(record.Clients, other.Clients))
			}
		}
		file.Put(record)
	})
}

func suspicion(f rule.Finding) string { return f.Rule.ID + ": " + f.Message }
