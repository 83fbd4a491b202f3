package edit

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/feature/verify"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/target"
)

// repin pins what is unpinned to what runs now, lifts flawed pins, and lifts the older copies of those packages, and of
// those that drift in version, to the same release. It lowers none.
func (f *fixer) repin(ctx context.Context, e *Editor, inv *inventory.Inventory, due []rule.Finding) []remedy {
	families := f.families(e, inv, due)
	var first []verify.Subject
	for _, kin := range families {
		for _, u := range kin.copies {
			if choices := f.choices(kin, u); len(choices) > 0 {
				first = append(first, verify.OfTarget(choices[0]).As(u.server))
			}
		}
	}
	f.pinner.check(ctx, first...)
	var bumps []bump
	mends := map[*inventory.Server][]rule.Finding{}
	for _, kin := range families {
		for _, b := range f.unify(ctx, kin) {
			finding := kin.findingOn(b.use)
			if e.declines(b.words()) {
				f.excuse(kin, finding, declined)
				continue
			}
			bumps, mends[b.server] = append(bumps, b), append(mends[b.server], finding)
		}
	}
	var remedies []remedy
	for _, own := range byEntry(bumps) {
		s := own[0].server
		remedies = append(remedies, remedy{f.pinner.rewrite(ctx, own), mends[s], s.File})
	}
	return remedies
}

// unify gives each copy the release that it needs, or else the family's newest if that is later.
func (f *fixer) unify(ctx context.Context, kin *family) []bump {
	own := map[use]bump{}
	// The user's entries follow only what a registry or an advisory has chosen, or they themselves.
	var needed, neededByUser target.Target
	// digests holds what each of an image's floating tags leads to now.
	digests := map[string]string{}
	for _, u := range kin.copies {
		finding, isNeedy := kin.needs[u]
		if !isNeedy {
			continue
		}
		b, err := f.firstSound(ctx, u, f.choices(kin, u))
		if err != nil {
			f.leave(finding, err)
			continue
		}
		own[u], needed = b, laterStable(needed, b.to)
		if !u.pkg.Pinned && !f.pinner.Offline {
			digests[tagOf(u.now)] = b.to.Digest
		}
		if !u.server.Checkout || floats(u) || u.pkg.Pinned && b.to.Version != kin.newestPin.Version {
			neededByUser = laterStable(neededByUser, b.to)
		}
	}
	if len(own) == 0 && len(kin.drifts) == 0 {
		return nil
	}
	var bumps []bump
	for _, u := range kin.copies {
		b, isNeedy := own[u]
		if !isNeedy && !u.pkg.Pinned {
			continue
		}
		if finding := kin.findingOn(u); f.isLeft(finding) {
			f.excuse(kin, finding, u.label()+" in "+u.server.Client.Name+" stays: "+f.reasons[f.keyOf(finding)])
			continue
		}
		goals := []target.Target{kin.inUse(u), neededByUser}
		if u.server.Checkout {
			goals[1] = needed
		}
		if digest := digests[tagOf(u.now)]; digest != "" && !isNeedy {
			b = f.follow(ctx, kin, u, digest)
		} else {
			b = f.lift(ctx, kin, u, b, goals)
		}
		if b.to.Name != "" {
			bumps = append(bumps, b)
		}
	}
	return bumps
}

// lift gives the bump to the latest of the goals that passes, if it goes further than the one in hand.
func (f *fixer) lift(ctx context.Context, kin *family, u use, inHand bump, goals []target.Target) bump {
	finding, reached := kin.findingOn(u), cmp.Or(inHand.to, u.now)
	if isBefore(goals[0], goals[1]) {
		slices.Reverse(goals)
	}
	goals = slices.DeleteFunc(goals, func(goal target.Target) bool { return !isBefore(reached, goal) })
	if len(goals) == 0 {
		if isBefore(reached, kin.newestPin) {
			f.excuse(kin, finding, "a project's version is not taken into your own files; mcpvet update moves both")
		}
		return inHand
	}
	b, err := f.firstSound(ctx, u, goals)
	if err != nil {
		f.excuse(kin, finding, oneLine(err))
		f.unfinished = f.unfinished || errors.Is(err, ErrUnverified)
		return inHand
	}
	return b
}

// follow gives the bump of a digest to the one that its tag has now, unless that is an older build.
func (f *fixer) follow(ctx context.Context, kin *family, u use, digest string) bump {
	if u.now.Digest == digest {
		return bump{}
	}
	f.pinner.lookUp(ctx, 0, u)
	offer := f.pinner.offers[u.now]
	if offer.Err != nil {
		f.excuse(kin, kin.findingOn(u), oneLine(offer.Err))
		f.unfinished = true
	}
	if offer.To.Digest != digest {
		return bump{}
	}
	return bump{use: u, to: offer.To}
}

// excuse says why a copy keeps its version, on its own finding and on its family's drift.
func (f *fixer) excuse(kin *family, finding rule.Finding, reason string) {
	f.excuses[f.keyOf(finding)] = reason
	for _, drift := range kin.drifts {
		f.excuses[f.keyOf(drift)] = reason
	}
	// One reason is enough, and there may be as many drifts as copies.
	kin.drifts = nil
}

// firstSound gives the bump to the first choice that passes verification and has no known flaw.
func (f *fixer) firstSound(ctx context.Context, u use, choices []target.Target) (bump, error) {
	b, err := bump{use: u}, refusef("no release is known to fix it; remove the entry, or switch it off")
	if f.pinner.Offline && !u.pkg.Pinned {
		// What runs now is the registry's to say.
		b.remark = mayBeOlder
	}
	for _, choice := range choices {
		b.to, b.warnings, err = f.pinner.pin(ctx, verify.OfTarget(choice).As(u.server))
		switch {
		case errors.Is(err, ErrUnverified):
			return b, err
		case err != nil:
		case !f.isSound(b.to):
			err = refusef("its newest release has a known flaw too")
		case u.pkg.Pinned && isBefore(b.to, u.now):
			err = refusef("its newest release is lower than the pin")
		default:
			return b, nil
		}
	}
	return b, err
}

func floats(u use) bool { return u.pkg.Version == "" || u.pkg.Version == "latest" }

// choices lists the releases that would mend a copy's own finding, best first. For a flawed pin that is one in use,
// then the smallest step, and then the latest, since an advisory's bound need not be a release.
func (f *fixer) choices(kin *family, u use) []target.Target {
	if _, isNeedy := kin.needs[u]; !isNeedy {
		return nil
	}
	at := func(version string) target.Target {
		return target.Target{Kind: u.now.Kind, Name: u.now.Name, Version: version}
	}
	var choices []target.Target
	if u.pkg.Pinned && isBefore(u.now, kin.inUse(u)) {
		choices = append(choices, kin.inUse(u))
	}
	entry, listed := f.pinner.Catalog.ForPackage(u.pkg.Ecosystem, u.pkg.Name)
	if stored := at(entry.Version); listed && f.pinner.Offline && entry.Version != "" && f.isSound(stored) && (floats(u) || u.pkg.Pinned && isBefore(u.now, stored)) {
		choices = append(choices, stored)
	}
	if !u.pkg.Pinned {
		return append(choices, u.now)
	}
	clears := advisory.Clears(f.pinner.Known().For(u.pkg.Ecosystem, u.pkg.Name), u.pkg.Version)
	if clears == "" {
		return nil
	}
	return append(choices, at(advisory.Like(u.pkg.Ecosystem, clears, u.now.Version)), at(""))
}

// isSound reports whether no known advisory covers that version.
func (f *fixer) isSound(release target.Target) bool {
	ecosystem := string(release.Kind)
	return !launch.IsExact(ecosystem, release.Version) || len(f.pinner.Known().Against(ecosystem, release.Name, release.Version)) == 0
}
