package edit

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/verify"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Updater says which pins are to move, and how far.
type Updater struct {
	// Stock, if set, vets what a guarded entry would come to depend on.
	Stock *Stock
	Pinner
	// Names are the entries to update, or none for all. To is the version for one of them, in place of the newest.
	Names  []string
	To     string
	MinAge time.Duration
	// Preview is how the tools of a locked server's new version are listed.
	Preview Preview
}

// A standing is one pin, with all its uses and what its registry offers.
type standing struct {
	uses []use
	verify.Offer
}

// Outdated looks the pins up, and changes nothing. It is not whole if a look-up failed or a config cannot be read.
func (u *Updater) Outdated(ctx context.Context, m host.Machine, selection inventory.Options) (document *report.Outdated, whole bool, err error) {
	// With no plan, an editor only gathers notes.
	e, inv := &Editor{machine: m}, inventory.Load(m, selection)
	standings, err := e.standings(ctx, inv, u)
	document = &report.Outdated{Packages: []report.OutdatedPackage{}, Unchecked: []report.UncheckedPackage{}, Notes: report.List(e.Notes)}
	for _, s := range standings {
		switch now := s.uses[0].now; {
		case s.Err != nil:
			document.Unchecked = append(document.Unchecked, report.UncheckedPackage{PinnedPackage: s.row(), Cause: secret.Mask(s.Err.Error())})
		case s.To.Name != "":
			document.Packages = append(document.Packages, report.OutdatedPackage{PinnedPackage: s.row(), Latest: fullRelease(s.To), Major: isMajor(now, s.To)})
		case !s.Unordered:
			document.UpToDate++
		}
	}
	return document, len(document.Unchecked) == 0 && rule.AllReadable(inv), err
}

func (s standing) row() report.PinnedPackage {
	first := s.uses[0]
	return report.PinnedPackage{
		Ecosystem: first.pkg.Ecosystem, Name: first.server.Mask(first.pkg.Name), Current: first.server.Mask(fullRelease(first.now)), Servers: namesOf(s.uses),
	}
}

func namesOf(uses []use) []string {
	var names []string
	for _, u := range uses {
		names = append(names, u.server.Label())
	}
	return lists.SortedSet(names)
}

func fullRelease(t target.Target) string { return strings.Trim(t.Version+"@"+t.Digest, "@") }

// standings finds the pins that are asked for, sorted, and what each can move to. It notes all that it passes over.
func (e *Editor) standings(ctx context.Context, inv *inventory.Inventory, u *Updater) ([]standing, error) {
	uses, err := e.pinsToUpdate(inv, u)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(uses, func(a, b use) int {
		return cmp.Or(strings.Compare(a.pkg.Key(), b.pkg.Key()), strings.Compare(fullRelease(a.now), fullRelease(b.now)))
	})
	var standings []standing
	for _, same := range lists.GroupBy(uses, func(u use) string { return u.pkg.Key() + " " + fullRelease(u.now) }) {
		standings = append(standings, standing{uses: same})
	}
	if u.To != "" {
		return standings, u.dictate(standings)
	}
	var pins []use
	for _, s := range standings {
		pins = append(pins, s.uses[0])
	}
	u.lookUp(ctx, u.MinAge, pins...)
	for i := range standings {
		s := &standings[i]
		s.Offer = u.offers[pins[i].now]
		name := s.row().Name
		for _, note := range s.Notes {
			e.note(name + ": " + note)
		}
		if s.Unordered {
			e.notef("%s is left out, as %s cannot be compared with other versions; name one with --to", name, s.row().Current)
		}
	}
	return standings, nil
}

func (e *Editor) pinsToUpdate(inv *inventory.Inventory, u *Updater) ([]use, error) {
	e.noteUnreadable(inv)
	if err := checkNamed(inv, u.Names); err != nil {
		return nil, err
	}
	var pins, unpinned, others []use
	for _, found := range usesIn(inv.Servers) {
		s := found.server
		isExtra := s.Launch.Package == nil || s.Launch.Package.Key() != found.pkg.Key()
		switch reason := u.immovable(found); {
		case len(u.Names) > 0 && !slices.Contains(u.Names, s.Name):
			others = append(others, found)
		case u.To != "" && isExtra:
		case reason != "":
			e.notef("%s in %s is left out: %s", found.label(), s.Client.Name, reason)
		case !s.Checkout && u.isRedirected(found):
			e.notef("%s is left out: this project's .npmrc chooses the registry, and has no say over your own entries; run this in another folder", found.label())
		case found.pkg.Pinned:
			pins = append(pins, found)
		case !s.Declared:
			unpinned = append(unpinned, found)
		}
	}
	if len(unpinned) > 0 {
		e.notef("not pinned, so there is no version to move: %s; mcpvet fix pins what runs now", strings.Join(namesOf(unpinned), ", "))
	}
	if u.To != "" && len(pins) == 0 {
		return nil, refusef("%s has no pin that can be moved\n%s", secret.Mask(u.Names[0]), strings.Join(e.Notes, "\n"))
	}
	e.noteOtherNames(pins, others)
	return pins, nil
}

func (u *Updater) isRedirected(found use) bool {
	if found.now.Kind != target.NPM {
		return false
	}
	registry, _ := u.Services.NPM.Registry(found.now.Name) // the look-up reports a failure
	return registry.ProjectFile != ""
}

func (e *Editor) noteOtherNames(pins, others []use) {
	asked := map[string]bool{}
	for _, pin := range pins {
		asked[pin.pkg.Key()] = true
	}
	others = slices.DeleteFunc(others, func(other use) bool { return !asked[other.pkg.Key()] })
	for _, same := range lists.GroupBy(others, func(other use) string { return other.pkg.Key() }) {
		e.notef("%s also runs as %s, which you did not name", same[0].server.Mask(same[0].pkg.Name), strings.Join(namesOf(same), ", "))
	}
}
