package advisories

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/installed"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// Ask stores what OSV has on the packages in the reports, or else on those of this machine. What was answered is stored
// also if there are Problems.
func Ask(ctx context.Context, m host.Machine, header report.Header, osv *upstream.OSV, reports []string) (*report.Advisories, error) {
	u, err := newUpdate(m, header)
	if err != nil {
		return nil, err
	}
	q := questions{}
	if len(reports) == 0 {
		u.inUse(q)
	}
	for _, path := range reports {
		r, err := judge.ReadReport(path)
		if err != nil {
			u.problem("%v", err)
			continue
		}
		for _, row := range r.Servers {
			q.add(inventory.RowPackages(row))
		}
	}
	if len(reports) > 0 && len(u.Problems) == len(reports) {
		return nil, host.Mistakef("%s\nname reports of mcpvet export --json, or give OSV's files to --from", u.Problems[0])
	}
	queries := q.sorted()
	u.Sources, u.Asked = []string{"OSV"}, len(queries)
	if images := len(q) - len(queries); images > 0 {
		u.Notes = append(u.Notes, "OSV does not cover images, so nothing was asked about "+tty.Count(images, "image"))
	}
	if len(queries) == 0 {
		return u.Advisories, nil
	}
	isWhole := u.ask(ctx, osv, queries)
	u.batch.IsUpdate, u.batch.IsCurrent = isWhole, isWhole
	if u.batch.Size() == 0 && !isWhole {
		return u.Advisories, nil
	}
	return u.save(ctx)
}

// questions holds each package once. A server is asked about in all its versions, as a pin may move.
type questions map[upstream.Query]bool

func (q questions) add(packages []launch.Package) {
	for _, pkg := range packages {
		// What is no package's name may be a path, a variable or a secret.
		if t, err := target.OfPackage(pkg); err == nil && secret.Mask(t.Name) == t.Name {
			q[upstream.Query{Ecosystem: pkg.Ecosystem, Name: launch.CanonicalName(pkg.Ecosystem, t.Name)}] = true
		}
	}
}

func (q questions) sorted() (queries []upstream.Query) {
	for query := range q {
		if query.Ecosystem != launch.OCI {
			queries = append(queries, query)
		}
	}
	slices.SortFunc(queries, func(a, b upstream.Query) int {
		return cmp.Or(strings.Compare(a.Ecosystem, b.Ecosystem), strings.Compare(a.Name, b.Name), strings.Compare(a.Version, b.Version))
	})
	return queries
}

// inUse adds the packages of every entry, switched on or not, and all that the guard's own copies hold.
func (u *update) inUse(q questions) {
	inv := inventory.Load(u.machine, inventory.Options{})
	for _, file := range inv.Files {
		if file.Err != nil {
			u.problem("%s cannot be read, so its packages are unknown; see mcpvet scan", u.machine.Display(file.File))
		}
	}
	for _, s := range inv.Servers {
		q.add(s.Launch.Packages())
	}
	for _, release := range installed.Releases(u.machine) {
		query := upstream.Query{Ecosystem: release.Ecosystem, Name: launch.CanonicalName(release.Ecosystem, release.Name)}
		if !q[query] && launch.IsExact(release.Ecosystem, release.Version) {
			query.Version = release.Version
			q[query] = true
		}
	}
}

// ask fills the batch, and reports whether OSV has answered everything.
func (u *update) ask(ctx context.Context, osv *upstream.OSV, queries []upstream.Query) (isWhole bool) {
	answered, unanswered := map[string]bool{}, 0
	var held []string
	var failure error
	for i, answer := range osv.Query(ctx, queries) {
		for _, r := range answer.Records {
			answered[r.ID] = true
			if q := queries[i]; q.Version != "" {
				r = r.Confirmed(q.Ecosystem, q.Name, q.Version)
			}
			_ = u.batch.Add(r) // what is unclear in OSV's own record is taken at its widest
		}
		if answer.Err != nil {
			unanswered, failure = unanswered+1, answer.Err
			continue
		}
		held = append(held, idsOn(u.known, queries[i])...)
	}
	if failure != nil {
		u.problem("no whole answer on %s: %v", tty.Count(unanswered, "package"), failure)
	}
	// OSV leaves a withdrawn record out of its answers, so each one that is missing is asked for by its id.
	missing, err := osv.Records(ctx, slices.DeleteFunc(held, func(id string) bool { return answered[id] }))
	for _, r := range missing {
		// A CVE's own record names commits and no package, and is not worth a count.
		if r.Withdrawn != "" || !strings.HasPrefix(r.ID, "CVE-") {
			_ = u.batch.Add(r)
		}
	}
	if err != nil {
		u.problem("it is unknown whether some advisories were withdrawn: %v", err)
	}
	return failure == nil && err == nil
}

// idsOn gives the ids of the records that OSV would answer a query with, by what is known so far.
func idsOn(known *advisory.Known, q upstream.Query) (ids []string) {
	for _, a := range known.For(q.Ecosystem, q.Name) {
		switch {
		case q.Version != "" && !a.Affects(q.Version):
		case a.Record != "":
			ids = append(ids, a.Record)
		default:
			ids = append(ids, a.IDs...)
		}
	}
	return ids
}

func (u *update) problem(format string, args ...any) {
	u.Problems = append(u.Problems, secret.Mask(fmt.Sprintf(format, args...)))
}
