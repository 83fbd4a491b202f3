package edit

import (
	"cmp"
	"errors"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/target"
)

// A family is the copies of one package that are to have one version, and the findings that ask for it.
type family struct {
	copies []use
	// needs holds the finding on each copy that is unpinned or flawed, and drifts those on several copies.
	needs  map[use]rule.Finding
	drifts []rule.Finding
	// cause is the first of them all.
	cause rule.Finding
	// newestPin is the highest sound pin of all copies, and newestOwnPin that of the user's own.
	newestPin, newestOwnPin target.Target
}

// familyKey keeps apart an image's variants, and what the user has set for another project.
func familyKey(u use) string {
	key := u.pkg.Key() + " " + advisory.Series(u.pkg.Ecosystem, tagOf(u.now))
	if u.server.Elsewhere {
		return key + " " + u.server.Workspace
	}
	return key
}

func tagOf(release target.Target) string { return cmp.Or(release.Version, "latest") }

func (f *fixer) families(e *Editor, inv *inventory.Inventory, due []rule.Finding) []*family {
	byKey := map[string]*family{}
	var families []*family
	familyOf := func(u use, finding rule.Finding) *family {
		key := familyKey(u)
		if byKey[key] == nil {
			byKey[key] = &family{needs: map[use]rule.Finding{}, cause: finding}
			families = append(families, byKey[key])
		}
		return byKey[key]
	}
	for _, finding := range due {
		if finding.Rule.Is(rule.Drift) {
			for _, u := range driftingUses(e, finding) {
				kin := familyOf(u, finding)
				kin.drifts = append(kin.drifts, finding)
			}
			continue
		}
		u := useOf(finding.Server, *finding.Repin)
		if reason := f.pinner.immovable(u); reason != "" {
			f.leave(finding, errors.New(reason))
			continue
		}
		familyOf(u, finding).needs[u] = finding
	}
	for _, u := range usesIn(inv.Servers) {
		if kin := byKey[familyKey(u)]; kin != nil && f.pinner.immovable(u) == "" {
			kin.add(u, f.isSound(u.now))
		}
	}
	return families
}

// driftingUses gives a copy of each family in a drift that is about a package's version, and nil for any other drift.
func driftingUses(e *Editor, drift rule.Finding) []use {
	var uses []use
	lines := map[string]bool{}
	for _, related := range drift.Related {
		s := related.Server
		if s.Launch.Package == nil {
			return nil
		}
		uses, lines[s.Signature(e.machine).Line] = append(uses, useOf(s, *s.Launch.Package)), true
	}
	if len(uses) == 0 || len(lines) > 1 && drift.Subject != uses[0].pkg.Key() {
		return nil
	}
	var firsts []use
	for _, kin := range lists.GroupBy(uses, familyKey) {
		if slices.ContainsFunc(kin, func(u use) bool { return u.pkg.Version != kin[0].pkg.Version }) {
			firsts = append(firsts, kin[0])
		}
	}
	return firsts
}

func (kin *family) add(u use, isSound bool) {
	kin.copies = append(kin.copies, u)
	if !u.pkg.Pinned || !isSound {
		return
	}
	kin.newestPin = laterStable(kin.newestPin, u.now)
	if !u.server.Checkout {
		kin.newestOwnPin = laterStable(kin.newestOwnPin, u.now)
	}
}

// inUse is the newest pin that a copy may follow. A checkout has no say over the user's own entries.
func (kin *family) inUse(u use) target.Target {
	if u.server.Checkout {
		return kin.newestPin
	}
	return kin.newestOwnPin
}

func (kin *family) findingOn(u use) rule.Finding {
	if finding, found := kin.needs[u]; found {
		return finding
	}
	return about(kin.cause, u.server, u.pkg.Key())
}

func isBefore(a, b target.Target) bool { return advisory.Before(string(a.Kind), a.Version, b.Version) }

// laterStable is the later of two, unless that is a prerelease or no version, which no other copy is lifted to.
func laterStable(best, other target.Target) target.Target {
	ecosystem := string(other.Kind)
	isStable := launch.IsExact(ecosystem, other.Version) && !advisory.IsPrerelease(ecosystem, other.Version)
	if isStable && (best.Name == "" || isBefore(best, other)) {
		return other
	}
	return best
}
