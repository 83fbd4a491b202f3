package search

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/feature/smoke"
	"github.com/mcpvet/mcpvet/internal/feature/verify"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

// validate runs the checks from the cheapest to the most daring, and scores what is left.
func (s searcher) validate(ctx context.Context, candidates []*Candidate) error {
	s.progress("checking " + tty.Count(len(candidates), "candidate"))
	var checking sync.WaitGroup
	for _, c := range standing(candidates) {
		checking.Go(func() {
			w := s.inspect(ctx, c)
			if c.Rejection() == "" {
				s.checkIntegrity(ctx, c, w)
			}
		})
	}
	checking.Wait()
	err := s.checkTools(ctx, standing(candidates))
	for _, c := range standing(candidates) {
		c.Rating, _ = catalog.Rate(c.Inputs())
		if c.passedAll() {
			c.Trust = catalog.Verified
		}
	}
	return err
}

func standing(candidates []*Candidate) []*Candidate {
	return slices.DeleteFunc(slices.Clone(candidates), func(c *Candidate) bool { return c.Rejection() != "" })
}

func (s searcher) checkIntegrity(ctx context.Context, c *Candidate, w way) {
	c.Trust = catalog.Candidate
	if w.target.Kind == target.URL {
		c.mark(integrity, report.CheckNotRun, "a hosted server has no package to check")
		return
	}
	subject, _ := verify.Named(s.catalog, w.target) // only a catalog name can be unknown
	if known, found := s.catalog.ForPackage(c.Ecosystem, c.Package); !found || known.SourceURL == "" {
		subject.SourceURL = c.SourceURL
	}
	result := verify.Verifier{Services: s.services, Catalog: s.catalog, Now: s.machine.Now}.All(ctx, []verify.Subject{subject})[0]
	if result.Resolved.Name != "" {
		w.describe(&c.Entry, result.Resolved)
	}
	details := func(matches func(verify.Check) bool) string {
		var all []string
		for _, check := range result.Checks {
			if check.Name == "deprecated" {
				check.Detail = "deprecated: " + check.Detail
			}
			if matches(check) {
				all = append(all, check.Detail)
			}
		}
		return strings.Join(all, "; ")
	}
	failures := details(func(check verify.Check) bool { return check.Status >= verify.CVE || check.Name == "deprecated" })
	// A hash from a registry that the checkout chose must not become the user's record.
	doubts := details(func(check verify.Check) bool { return check.Status == verify.Unverified || check.Name == "registry" })
	switch {
	case failures != "":
		c.mark(integrity, report.CheckFailed, "%s", failures)
	case doubts != "" || result.Integrity == "":
		c.mark(integrity, report.CheckNotRun, "%s", cmp.Or(doubts, "there was nothing to hash"))
	default:
		c.Integrity = result.Integrity
		c.mark(integrity, report.CheckPassed, "%s", details(func(check verify.Check) bool {
			return check.Name == "integrity" || check.Name == "source" || check.Status == verify.Hook || check.Status == verify.Warn && check.Name != "pin"
		}))
		c.Checks[integrity].Detail = cmp.Or(c.Checks[integrity].Detail, "pinned by a digest that the registry has")
	}
	if hooks := details(func(check verify.Check) bool { return check.Status == verify.Hook }); hooks != "" {
		c.Notes = strings.TrimPrefix(c.Notes+"; "+hooks, "; ")
	}
}

func (s searcher) checkTools(ctx context.Context, candidates []*Candidate) error {
	var subjects []smoke.Subject
	for _, c := range candidates {
		c.mark(tools, report.CheckNotRun, "it takes --sandbox or --unsafe")
		entry := c.Entry
		entry.Name = c.ListedAs
		subjects = append(subjects, smoke.ForEntry(s.machine, entry, true))
	}
	if !s.Sandbox && !s.Unsafe || len(subjects) == 0 {
		return nil
	}
	j, err := judge.OpenUntrusted(s.machine, policy.Choice{}, "")
	if err != nil {
		return err
	}
	smoke.Admit(j, subjects, nil)
	s.progress("starting " + tty.Count(len(subjects), "candidate"))
	options := smoke.Options{Options: probe.Options{Timeout: s.Timeout, Version: s.Version}, Unsafe: s.Unsafe}
	outcomes, err := smoke.Run(ctx, s.machine, subjects, options, func(int, int) {})
	for i, o := range outcomes {
		switch c := candidates[i]; {
		case o.Skipped != "":
			c.mark(tools, report.CheckNotRun, "%s", o.Skipped)
		case o.Failure == nil:
			c.Tools, c.Tokens, c.MeasuredVersion, c.MeasuredOn = new(len(o.Tools)), &o.Tokens, o.Version, s.today()
			c.tools, c.installedBytes = o.Tools, o.InstalledBytes
			c.mark(tools, report.CheckPassed, "it lists %s", tty.Count(len(o.Tools), "tool"))
		case o.Unfinished || slices.Contains([]probe.Class{probe.NeedsEnv, probe.NeedsArgs, probe.NeedsAuth, probe.NeedsNet}, o.Failure.Class):
			// What we withheld from it is no fault of the server's.
			c.mark(tools, report.CheckNotRun, "%s", o.Failure.Detail)
		default:
			c.mark(tools, report.CheckFailed, "it lists no tool: %s", o.Failure.Detail)
		}
	}
	if len(outcomes) > 0 {
		// The error is only that they could not be kept for later.
		return nil
	}
	return err
}
