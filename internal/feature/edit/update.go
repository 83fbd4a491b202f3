package edit

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/feature/verify"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/target"
)

// Update moves pins to later releases that pass the gates of an install. One that does not pass stops no other.
func (e *Editor) Update(ctx context.Context, u *Updater) error {
	e.lineage.inPlace = true
	inv := e.inventory()
	standings, err := e.standings(ctx, inv, u)
	if err != nil {
		return err
	}
	e.Unfinished = !rule.AllReadable(inv)
	run := updating{e, u}
	bumps, err := run.permitted(ctx, run.verified(ctx, standings))
	if err != nil {
		return err
	}
	entries := byEntry(bumps)
	patches, err := e.bumpAll(ctx, &u.Pinner, entries)
	var landed []bump
	for i, p := range patches {
		if p.err != nil {
			run.leave(entries[i][0].use, p.err)
		} else {
			landed = append(landed, entries[i]...)
		}
	}
	return cmp.Or(err, e.previewTools(ctx, &u.Preview, landed))
}

// updating is one planning of an update.
type updating struct {
	*Editor
	*Updater
}

func (r *updating) leave(u use, err error) {
	if _, refused := errors.AsType[*Refusal](err); refused {
		r.leaveOut(u.server.Label(), u.server.Client.ID, u.server.Mask(u.pkg.Name)+" stays at "+verify.Release(u.now)+": "+oneLine(err))
		return
	}
	r.Unfinished = true
	r.notef("%s stays at %s: %s", u.label(), verify.Release(u.now), oneLine(err))
}

// dictate offers each pin the version that the user asked for.
func (u *Updater) dictate(standings []standing) error {
	for i, s := range standings {
		now := s.uses[0].now
		if s.uses[0].pkg.Key() != standings[0].uses[0].pkg.Key() {
			return mistakef("the copies of that name run different packages, so --to fits only some; choose them with --client")
		}
		to := target.Target{Kind: now.Kind, Name: now.Name, Version: u.To}
		switch {
		case now.Kind != target.OCI:
			to.Version = strings.TrimLeft(u.To, "=v")
		case strings.HasPrefix(u.To, "sha256:"):
			to.Version, to.Digest = "", u.To
		}
		to, err := target.Parse(to.String())
		if err != nil || to.Name != now.Name || now.Kind != target.OCI && !launch.IsExact(string(now.Kind), to.Version) {
			return mistakef("--to takes an exact version such as 1.2.3, or an image's tag or digest")
		}
		if to != now {
			standings[i].To = to
		}
	}
	return nil
}

// verified gives a bump for each use of an offer that the rules and verification let through.
func (r *updating) verified(ctx context.Context, standings []standing) []bump {
	var subjects []verify.Subject
	for i, s := range standings {
		if s.To.Name == "" {
			continue
		}
		// The rules go first, so that a lookalike is never even downloaded. They see the package alone:
		// what else is wrong with an entry is no reason to keep it old.
		words := s.To.Command(nil, nil)
		standings[i].Err = gate(r.machine, s.To.Spec(), client.Portable{Transport: client.Stdio, Command: words[0], Args: words[1:]})
		if standings[i].Err == nil {
			subjects = append(subjects, verify.OfTarget(s.To).As(s.uses[0].server))
		}
	}
	r.check(ctx, subjects...)
	var bumps []bump
	for _, s := range standings {
		var b bump
		if s.Err == nil && s.To.Name != "" {
			b.to, b.warnings, s.Err = r.pin(ctx, verify.OfTarget(s.To).As(s.uses[0].server))
		}
		for _, b.use = range s.uses {
			switch {
			case s.Err != nil:
				r.leave(b.use, s.Err)
			case b.to.Name != "" && b.spec() != b.pkg.Spec:
				bumps = append(bumps, r.remarked(b))
			}
		}
	}
	return slices.DeleteFunc(bumps, func(b bump) bool { return r.declines(b.words()) })
}

// remarked warns where the user asks for a release that cannot be placed before or after the pin.
func (r *updating) remarked(b bump) bump {
	isOrdered := launch.IsExact(b.pkg.Ecosystem, b.now.Version) && launch.IsExact(b.pkg.Ecosystem, b.to.Version)
	if r.To != "" && !isOrdered {
		b.remark = mayBeOlder
	}
	return b
}

const mayBeOlder = "may be a downgrade"

// permitted tries the bumps, and drops each release that the policy refuses in any copy, so that copies stay alike.
func (r *updating) permitted(ctx context.Context, bumps []bump) ([]bump, error) {
	if len(bumps) == 0 {
		return nil, nil
	}
	rewind := r.mark()
	_, err := r.bumpAll(ctx, &r.Pinner, byEntry(bumps))
	if err != nil {
		return nil, err
	}
	planned := map[string]*inventory.Server{}
	for _, s := range r.inventory().Servers {
		planned[entryKey(s)] = s
	}
	rewind()
	refusals := map[target.Target]error{}
	for _, b := range bumps {
		against := r.judge.AgainstEntry(cmp.Or(planned[entryKey(b.server)], b.server))
		refusals[b.to] = cmp.Or(refusals[b.to], refuse(verify.Release(b.to)+" is refused:", against))
		if refusals[b.to] == nil {
			refusals[b.to] = r.againstDependencies(ctx, planned[entryKey(b.server)])
		}
	}
	var allowed []bump
	for _, b := range bumps {
		if refusals[b.to] != nil {
			r.leave(b.use, refusals[b.to])
		} else {
			allowed = append(allowed, b)
		}
	}
	return allowed, nil
}

func byEntry(bumps []bump) [][]bump {
	return lists.GroupBy(bumps, func(b bump) *inventory.Server { return b.server })
}

// bumpAll plans the bumps of each entry, and gives the patches in the same order.
func (e *Editor) bumpAll(ctx context.Context, pinner *Pinner, entries [][]bump) ([]*patch, error) {
	var servers []*inventory.Server
	var patches []*patch
	for _, bumps := range entries {
		servers, patches = append(servers, bumps[0].server), append(patches, pinner.rewrite(ctx, bumps))
	}
	if err := e.confirmAll(servers); err != nil {
		return nil, err
	}
	e.applyAll(patches)
	return patches, nil
}
