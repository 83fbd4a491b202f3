// Package refresh brings the catalog's figures up to date from GitHub and the official MCP registry.
// A look-up that fails changes nothing, and a run that a rate limit cut short is taken up by the next.
package refresh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// batch is how many entries are looked up between two writes, and so the most that a kill can lose.
const batch = 16

// Refresher holds what a refresh needs. Its services should be Fresh.
type Refresher struct {
	Catalog  *catalog.Catalog
	Services *upstream.Services
	Now      func() time.Time
	// Again also asks for figures that are from today.
	Again bool
	// Progress, if set, is called after each write.
	Progress func(done, total int)
}

// outcome is what the look-ups for one entry gave. The figures of one that failed stand as they were.
type outcome struct {
	before  catalog.Entry
	figures catalog.Figures
	// updated says that a look-up succeeded. Another may have failed.
	updated  bool
	problems []error
}

// run asks about each repository, and makes each search, once for all the entries that share it.
type run struct {
	Refresher
	today                  string
	repositories, searches sync.Map
}

// Run refreshes the entries, those with the oldest figures first, and reports them in the catalog's order.
// The error is a failure to store.
func (r Refresher) Run(ctx context.Context, header report.Header, entries []catalog.Entry) (*report.Refresh, error) {
	shared := &run{Refresher: r, today: r.Now().UTC().Format(time.DateOnly)}
	queue := slices.Clone(entries)
	slices.SortStableFunc(queue, func(a, b catalog.Entry) int { return strings.Compare(a.LastChecked, b.LastChecked) })
	byName := map[string]outcome{}
	for part := range slices.Chunk(queue, batch) {
		outcomes := make([]outcome, len(part))
		var group sync.WaitGroup
		for i, e := range part {
			group.Go(func() { outcomes[i] = shared.lookUp(ctx, e) })
		}
		group.Wait()
		figures := map[string]catalog.Figures{}
		for _, o := range outcomes {
			byName[o.before.Name] = o
			if o.updated {
				figures[o.before.Name] = o.figures
			}
		}
		if len(figures) > 0 {
			// What was learnt is kept even after an interrupt.
			if err := r.Catalog.Apply(context.WithoutCancel(ctx), catalog.Change{Figures: figures}); err != nil {
				return nil, err
			}
		}
		if r.Progress != nil {
			r.Progress(len(byName), len(queue))
		}
	}
	document := &report.Refresh{Header: header, File: r.Catalog.Path(), Entries: []report.RefreshEntry{}}
	for _, e := range r.Catalog.Entries() {
		if o, found := byName[e.Name]; found {
			document.Entries = append(document.Entries, o.row(e))
			document.RateLimited = document.RateLimited || slices.ContainsFunc(o.problems, upstream.RateLimited)
		}
	}
	return document, nil
}

func (o outcome) row(after catalog.Entry) report.RefreshEntry {
	row := report.RefreshEntry{
		Name: after.Name, Status: "current", Rating: after.Rating, Problems: []string{}, Before: o.before.Rating,
	}
	switch {
	case o.updated && len(o.problems) > 0:
		row.Status = "partial"
	case o.updated:
		row.Status = "updated"
	case len(o.problems) > 0:
		row.Status = "failed"
	}
	for _, problem := range o.problems {
		row.Problems = append(row.Problems, secret.Mask(problem.Error()))
	}
	return row
}

func (r *run) lookUp(ctx context.Context, e catalog.Entry) outcome {
	o := outcome{before: e, figures: e.Figures}
	record := func(err error) {
		if err != nil {
			o.problems = append(o.problems, err)
		}
		o.updated = o.updated || err == nil
	}
	if repo, ok := upstream.ParseRepo(e.SourceURL); ok && repo.OnGitHub() && (r.Again || e.LastChecked != r.today) {
		record(r.fromGitHub(ctx, repo, &o.figures))
	}
	if e.Ecosystem != catalog.Other && (r.Again || e.RegistryChecked != r.today) {
		listed, err := r.listed(ctx, e)
		record(err)
		if err == nil {
			o.figures.InRegistry, o.figures.RegistryChecked = &listed, r.today
		}
	}
	return o
}

func (r *run) fromGitHub(ctx context.Context, repo upstream.Repo, f *catalog.Figures) error {
	found, err := once(&r.repositories, strings.ToLower(repo.String()), func() (*upstream.Repository, error) {
		return r.Services.GitHub.Repository(ctx, repo)
	})
	switch {
	case errors.Is(err, upstream.ErrNotFound):
		return fmt.Errorf("%s is private or gone", repo)
	case err != nil:
		return err
	case found.Stars == nil || found.OpenIssues == nil || found.PushedAt.IsZero():
		return fmt.Errorf("GitHub gave no figures for %s", repo)
	}
	f.Stars, f.OpenIssues, f.Archived = found.Stars, found.OpenIssues, found.Archived
	f.LastCommitDays = new(max(0, int(r.Now().Sub(found.PushedAt).Hours()/24)))
	f.LastChecked, f.CountsAsOf, f.StatsSource = r.today, "", "GitHub"

	// A package's own licence is more exact than its repository's, and an unrecognised one replaces nothing.
	fromPackage := f.LicenseSource == "package" && catalog.IsLicense(f.License)
	if f.License == "" || !fromPackage && catalog.IsLicense(found.License.SPDX) {
		f.License, f.LicenseSource = cmp.Or(found.License.SPDX, "Unknown"), "repository"
	}
	return nil
}

// once calls ask for the first caller with a key, and gives every caller its outcome.
func once[T any](asked *sync.Map, key string, ask func() (T, error)) (T, error) {
	first, _ := asked.LoadOrStore(key, sync.OnceValues(ask))
	return first.(func() (T, error))()
}
