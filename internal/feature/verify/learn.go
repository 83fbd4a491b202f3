package verify

import (
	"context"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// Known is the advisories that the machine has without asking.
func (v Verifier) Known() *advisory.Known { return v.Services.OSV.Known }

// askOSV sends one batch for all exact versions, and gives each job the records that bear on it.
func (v Verifier) askOSV(ctx context.Context, jobs []*job) {
	if v.Offline || v.NoAudit {
		return
	}
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool {
		return j.version == "" || j.target.Kind == target.OCI || j.isListedMalware()
	})
	queries := make([]upstream.Query, len(jobs))
	for i, j := range jobs {
		queries[i] = j.query(j.version)
	}
	for i, answer := range v.Services.OSV.Query(ctx, queries) {
		j := jobs[i]
		j.answer = &answer
		for n, r := range answer.Records {
			answer.Records[n] = r.Confirmed(j.ecosystem(), j.target.Name, j.version)
			j.isUnbounded = j.isUnbounded || len(answer.Records[n].Affected) > len(r.Affected)
		}
	}
	each(jobs, func(j *job) { j.recheck(ctx) })
}

// recheck reads again the stored records that OSV has left out of its answer, as it does those that were withdrawn.
func (j *job) recheck(ctx context.Context) {
	if j.answer.Err != nil {
		return
	}
	var missed []string
	for _, a := range j.advisories() {
		isAnswered := slices.ContainsFunc(j.answer.Records, func(r advisory.Record) bool { return r.ID == a.Record })
		if j.applies(a) && !isAnswered {
			missed = append(missed, a.Record)
		}
	}
	records, _ := j.Services.OSV.Records(ctx, missed) // one that cannot be read stays in force
	j.answer.Records = append(j.answer.Records, records...)
}

func (j *job) query(version string) upstream.Query {
	return upstream.Query{Ecosystem: j.ecosystem(), Name: j.target.Name, Version: version}
}

// learn stores what OSV and the registries have said, so that the commands which ask nobody know it too.
func (v Verifier) learn(ctx context.Context, jobs []*job) error {
	var batch advisory.Batch
	records := map[string]advisory.Record{}
	for _, j := range jobs {
		if j.answer != nil {
			for _, r := range j.answer.Records {
				// Each job may have confirmed a record for a version of its own.
				if held, isHeld := records[r.ID]; isHeld {
					r = held
				}
				if slices.ContainsFunc(j.advisories(), func(a advisory.Advisory) bool { return a.Record == r.ID && !a.Narrowed && a.Affects(j.version) }) {
					r = r.Confirmed(j.ecosystem(), j.target.Name, j.version)
				}
				records[r.ID] = r
			}
		}
		for _, r := range j.seen {
			records[r.ID] = r
		}
		if j.isNews() {
			batch.AddSighting(launch.Package{Ecosystem: j.ecosystem(), Name: j.target.Name, Version: j.target.Version}, j.version, v.Now())
		}
	}
	for _, r := range records {
		_ = batch.Add(r) // what is unclear in OSV's own record is taken at its widest
	}
	return v.Known().Learn(ctx, &batch)
}

// isNews reports whether the release that a tag or range has led to settles whether that runs a poisoned one.
// A project's settings, and those of one entry, have no say in that.
func (j *job) isNews() bool {
	if j.isExact() || j.redirected || j.launcher.InCheckout && j.Services.NPM.ProjectChooses() || len(j.launcher.Given) > 0 || !launch.IsExact(j.ecosystem(), j.result.Resolved.Version) || j.target.Kind == target.OCI {
		return false
	}
	return slices.ContainsFunc(j.advisories(), func(a advisory.Advisory) bool {
		return a.Hijacked && (a.MayRun(j.target.Version) || a.Condemns(j.target.Version, false) != a.Affects(j.version))
	})
}
