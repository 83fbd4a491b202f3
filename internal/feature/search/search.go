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
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/recommend"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// Candidates are checked a batch at a time, best first, since GitHub allows a stranger 60 calls an hour.
const (
	batch      = 5
	maxChecked = 15
)

// Options say what to search for, and how.
type Options struct {
	recommend.Options
	// Timeout is for each look-up and each start. 0 is the default.
	Timeout time.Duration
	// Sandbox starts candidates in a jail to list their tools, and Unsafe on this machine. Save keeps the viable ones.
	Sandbox, Unsafe, Save bool
	// Progress, if set, hears what is being done.
	Progress func(doing string)
}

// Extend searches for the query, which must be set, and adds the matches to what recommend.Advise gave.
// Where only the saving fails, it gives both the advice and the error.
func Extend(ctx context.Context, m host.Machine, advice *report.Advice, options Options) (*report.Advice, error) {
	c, err := catalog.Open(m, options.DB)
	if err != nil {
		return nil, err
	}
	services := upstream.New(m, upstream.Options{Version: options.Version, Timeout: options.Timeout})
	s := searcher{Options: options, machine: m, services: services, catalog: c}
	matches, err := s.run(ctx, *options.Query)
	if err != nil {
		return nil, err
	}
	if options.Save {
		err = s.save(ctx, matches)
	}
	matches.addTo(advice)
	return advice, err
}

// searcher holds what a search needs.
type searcher struct {
	Options
	machine  host.Machine
	services *upstream.Services
	catalog  *catalog.Catalog
}

// Matches are what a search found.
type Matches struct {
	// Sources are the directories of each tier that was reached. One that went down may have given matches first.
	Sources []report.SearchedSource
	// Viable is sorted by score, best first.
	Viable, Rejected []*Candidate
	// Unchecked counts the matches that ranked too low to be checked.
	Unchecked int
}

// run stops at the first tier that has a viable candidate. Its errors are an interrupt and a jail that does not work.
func (s searcher) run(ctx context.Context, query string) (*Matches, error) {
	result, words := &Matches{}, recommend.Words(query)
	for i, tier := range s.tiers() {
		matches := s.ask(ctx, i+1, tier, words, result)
		matches = slices.DeleteFunc(matches, func(c *Candidate) bool {
			return slices.ContainsFunc(result.Rejected, func(r *Candidate) bool { return strings.EqualFold(r.ListedAs, c.ListedAs) })
		})
		slices.SortStableFunc(matches, func(a, b *Candidate) int { return cmp.Compare(b.relevance, a.relevance) })
		result.Unchecked += len(matches)
		for part := range slices.Chunk(matches[:min(len(matches), maxChecked)], batch) {
			result.Unchecked -= len(part)
			if err := cmp.Or(s.validate(ctx, part), ctx.Err()); err != nil {
				return nil, err
			}
			s.choose(part, words, result)
			if len(result.Viable) > 0 {
				return result, nil
			}
		}
	}
	return result, ctx.Err()
}

func (s searcher) ask(ctx context.Context, number int, tier []directory, words []string, result *Matches) []*Candidate {
	sources, found := make([]report.SearchedSource, len(tier)), make([][]*Candidate, len(tier))
	var asking sync.WaitGroup
	for i, d := range tier {
		sources[i] = report.SearchedSource{Name: d.name, Tier: number, Status: report.SourceAsked}
		if d.missingKey != "" {
			sources[i].Status, sources[i].Detail = report.SourceOff, report.Optional(d.missingKey+" is not set")
			continue
		}
		s.progress("asking " + d.name)
		asking.Go(func() {
			matches, err := d.find(ctx, words)
			if err != nil {
				sources[i].Status, sources[i].Detail = report.SourceDown, report.Optional(secret.Mask(err.Error()))
			}
			for _, c := range matches {
				c.Source = d.name
				if c.rank(words) {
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

// save puts the viable candidates in the user's catalog. It replaces only what it saved before.
func (s searcher) save(ctx context.Context, result *Matches) error {
	var change catalog.Change
	for _, c := range result.Viable {
		if !c.InCatalog || c.improves {
			change.Entries = append(change.Entries, c.Entry)
		}
	}
	if len(change.Entries) == 0 {
		return nil
	}
	if err := s.catalog.Apply(ctx, change); err != nil {
		return err
	}
	for _, c := range result.Viable {
		c.Saved, c.InCatalog = !c.InCatalog || c.improves, true
	}
	return nil
}

func (s searcher) progress(doing string) {
	if s.Progress != nil {
		s.Progress(doing)
	}
}
