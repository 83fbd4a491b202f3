// Package search finds servers that the catalog lacks, one tier of directories at a time, and puts each through five
// checks. A publisher's text never reaches a shell or chooses the runner, a look-up that fails is "not run" and never
// "passed", and only a package that has failed no other check is ever started.
package search

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/feature/recommend"
	"github.com/mcpvet/mcpvet/internal/feature/smoke"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// Matches are checked a batch at a time, best first, since GitHub allows a stranger 60 calls an hour.
const (
	batch      = 5
	maxChecked = 15
)

// Searcher holds what a search needs.
type Searcher struct {
	Machine  host.Machine
	Services *upstream.Services
	Catalog  *catalog.Catalog
	// Smoke, if set, is how candidates are started to list their tools.
	Smoke *smoke.Options
	// Progress, if set, hears what is being done.
	Progress func(doing string)
}

// Result is what a search found.
type Result struct {
	// Sources are the directories of each tier that was reached.
	Sources []Source
	// Viable is sorted by score, best first.
	Viable, Rejected []*Candidate
	// Unchecked counts the matches that ranked too low to be checked.
	Unchecked int
}

// Source is one directory's answer. One that went report.SourceDown may have given matches first.
type Source struct {
	Name, Status, Detail string
	Tier, Matches        int
}

// Incomplete reports whether a directory could not be asked, or a candidate could not be looked up.
func (r *Result) Incomplete() bool {
	return slices.ContainsFunc(r.Sources, func(s Source) bool { return s.Status == report.SourceDown }) ||
		slices.ContainsFunc(r.Rejected, func(c *Candidate) bool { return c.unknown })
}

// Run stops at the first tier that has a viable candidate. Its errors are an interrupt and a jail that does not work.
func (s Searcher) Run(ctx context.Context, query string) (*Result, error) {
	result, words := &Result{}, recommend.Words(query)
	for i, tier := range s.tiers() {
		matches := s.ask(ctx, i+1, tier, words, result)
		matches = slices.DeleteFunc(matches, func(c *Candidate) bool { return slices.ContainsFunc(result.Rejected, c.sameListing) })
		slices.SortStableFunc(matches, func(a, b *Candidate) int { return cmp.Compare(b.relevance, a.relevance) })
		result.Unchecked += len(matches)
		for part := range slices.Chunk(matches[:min(len(matches), maxChecked)], batch) {
			result.Unchecked -= len(part)
			if err := cmp.Or(s.validate(ctx, part), ctx.Err()); err != nil {
				return nil, err
			}
			for _, c := range part {
				s.admit(c, result)
			}
			if len(result.Viable) > 0 {
				slices.SortStableFunc(result.Viable, func(a, b *Candidate) int { return cmp.Compare(*b.Score, *a.Score) })
				return result, nil
			}
		}
	}
	return result, ctx.Err()
}

func (s Searcher) ask(ctx context.Context, number int, tier []directory, words []string, result *Result) []*Candidate {
	sources, found := make([]Source, len(tier)), make([][]*Candidate, len(tier))
	var asking sync.WaitGroup
	for i, d := range tier {
		if sources[i] = (Source{Name: d.name, Tier: number, Status: report.SourceAsked}); d.missingKey != "" {
			sources[i].Status, sources[i].Detail = report.SourceOff, d.missingKey+" is not set"
			continue
		}
		s.progress("asking " + d.name)
		asking.Go(func() {
			matches, err := d.find(ctx, words)
			if err != nil {
				sources[i].Status, sources[i].Detail = report.SourceDown, err.Error()
			}
			for _, c := range matches {
				if c.Source = d.name; c.rank(words) {
					found[i] = append(found[i], c)
				}
			}
			sources[i].Matches = len(found[i])
		})
	}
	asking.Wait()
	result.Sources = append(result.Sources, sources...)
	return slices.Concat(found...)
}

// admit files a candidate, unless another directory has led to the same server.
func (s Searcher) admit(c *Candidate, result *Result) {
	switch {
	case c.Rejection() != "":
		c.Name = c.Listed
		result.Rejected = append(result.Rejected, c)
	case !slices.ContainsFunc(result.Viable, func(v *Candidate) bool { return v.Package == c.Package && v.URL == c.URL }):
		s.name(c, result.Viable)
		result.Viable = append(result.Viable, c)
	}
}

// Save puts the viable candidates in the user's catalog. It replaces only what it saved before.
func (s Searcher) Save(ctx context.Context, result *Result) error {
	var change catalog.Change
	for _, c := range result.Viable {
		if !c.InCatalog || c.improves {
			change.Entries = append(change.Entries, c.Entry)
		}
	}
	if len(change.Entries) == 0 {
		return nil
	}
	if err := s.Catalog.Apply(ctx, change); err != nil {
		return err
	}
	for _, c := range result.Viable {
		c.Saved, c.InCatalog = !c.InCatalog || c.improves, true
	}
	return nil
}

func (s Searcher) progress(doing string) {
	if s.Progress != nil {
		s.Progress(doing)
	}
}

func (c *Candidate) sameListing(other *Candidate) bool {
	return strings.EqualFold(c.Listed, other.Listed)
}
