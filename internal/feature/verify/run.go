package verify

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// Options say what to verify, and how.
type Options struct {
	// Version is mcpvet's own, and DB is as for catalog.Open.
	Version, DB string
	// Targets names the subjects, and All takes the whole catalog. With neither, they are what Selection launches.
	Targets   []string
	All       bool
	Selection inventory.Options
	// Update stores hashes, and moves catalog names to their latest version. The others are as in Verifier.
	Update, Offline, NoAudit bool
	Timeout                  time.Duration
	Progress                 func(done, total int)
	// FailOn and Strict say what counts as failed, as for FailedFrom. The default is "high".
	FailOn string
	Strict bool
}

// Run verifies the subjects. Where only the storing of an update fails, it gives both the document and the error.
func Run(ctx context.Context, j judge.Judge, options Options) (*report.Verification, error) {
	m := j.Machine
	if options.Offline && options.Update {
		return nil, host.Mistakef("--update stores what it downloads, so it cannot go with --offline")
	}
	c, err := catalog.Open(m, options.DB)
	if err != nil {
		return nil, err
	}
	subjects, err := options.subjects(j, c)
	if err != nil {
		return nil, host.Mistakef("%v", err)
	}
	v := Verifier{
		Services: upstream.New(m, upstream.Options{Version: options.Version, Timeout: options.Timeout}),
		Catalog:  c, Now: m.Now, Offline: options.Offline, NoAudit: options.NoAudit, Progress: options.Progress,
	}
	var results []Verdict
	if options.Update {
		results, err = v.Update(ctx, subjects)
	} else {
		results = v.All(ctx, subjects)
	}
	for i := range results {
		results[i].holdTo(j, subjects[i])
	}
	document := &report.Verification{
		Header:  report.NewHeader("verify", options.Version, m.Now()),
		Offline: v.Offline, Audited: !v.Offline && !v.NoAudit, Results: []report.VerifyResult{},
	}
	slices.SortStableFunc(results, func(a, b Verdict) int { return strings.Compare(a.Label, b.Label) })
	for _, r := range results {
		document.Results = append(document.Results, r.row())
		document.Failed = document.Failed || r.FailedFrom(cmp.Or(options.FailOn, "high"), options.Strict)
		document.Incomplete = document.Incomplete || r.Incomplete()
	}
	return document, err
}

func (o Options) subjects(j judge.Judge, c *catalog.Catalog) ([]Subject, error) {
	var subjects []Subject
	switch selects := o.Selection.ProjectOnly || len(o.Selection.Clients) > 0; {
	case o.All && len(o.Targets) > 0:
		return nil, errors.New("give targets or --all, not both")
	case selects && (o.All || len(o.Targets) > 0):
		return nil, errors.New("--client and --project-only select among your own servers; give no target")
	case o.All:
		for _, e := range c.Entries() {
			subjects = append(subjects, OfEntry(e))
		}
	case len(o.Targets) == 0:
		inv, err := inventory.Open(j.Machine, o.Selection)
		if err != nil {
			return nil, err
		}
		subjects = Launched(j, inv)
	}
	for _, text := range lists.SortedSet(o.Targets) {
		t, err := target.Parse(text)
		if err != nil {
			return nil, err
		}
		subject, err := Named(c, t)
		if err != nil {
			return nil, err
		}
		subjects = append(subjects, subject)
	}
	return subjects, nil
}

// holdTo fails what the policy refuses. A subject that no entry launches is judged at the version that was checked.
func (r *Verdict) holdTo(j judge.Judge, subject Subject) {
	against := subject.denied
	if checked := cmp.Or(r.Resolved, subject.target); subject.UsedBy == nil && checked.Kind != "" {
		against = j.AgainstTarget(r.Label, policy.OfTarget(checked, nil))
	}
	for _, f := range against {
		check := Check{Name: "policy", Status: Fail, Detail: clean(f.Message)}
		if !slices.Contains(r.Checks, check) {
			r.Checks = slices.Insert(r.Checks, 0, check)
		}
	}
}

func (r Verdict) row() report.VerifyResult {
	row := report.VerifyResult{
		Target: r.Label, Status: r.Status().String(), UsedBy: report.List(r.UsedBy), Checks: []report.VerifyCheck{},
		Resolved: report.Optional(r.Resolved.String()), Integrity: report.Optional(r.Integrity),
		ClearedBy: report.Optional(r.Clears),
	}
	for _, c := range r.Checks {
		row.Checks = append(row.Checks, report.VerifyCheck{
			Check: c.Name, Status: c.Status.String(), Detail: c.Detail,
			Severity: report.Optional(c.Severity), URL: report.Optional(c.URL),
		})
	}
	return row
}
