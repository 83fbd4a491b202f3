package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

func (s *search) find(ctx context.Context) error {
	_, isOrdered := advisory.Compare(s.ecosystem(), s.target.Version, s.target.Version)
	isOrdered = isOrdered && s.isExact()
	switch {
	case !isOrdered && s.target.Digest == "":
		s.Unordered = true
		return nil
	case s.target.Kind == target.NPM:
		return s.findOnNPM(ctx)
	case s.target.Kind == target.PyPI:
		return s.findOnPyPI(ctx)
	}
	return s.findImage(ctx, isOrdered)
}

func (s *search) findOnNPM(ctx context.Context) error {
	p, err := s.Services.NPM.Package(ctx, s.target.Name)
	switch {
	case err != nil:
		return err
	case p.Unpublished || p.Held():
		return errors.New("the package was taken off the npm registry")
	case p.Tags["latest"] == "":
		return errors.New("the npm registry names no latest version")
	}
	latest := p.Tags["latest"]
	if s.before(latest, s.target.Version) {
		s.notef("the registry's latest, %s, is lower than the pin; only --to goes back", latest)
	}
	// What lies beyond latest is not released yet, or is from before the numbers started anew.
	released := slices.DeleteFunc(p.Versions(), func(version string) bool { return s.before(latest, version) })
	return s.walk(released, func(version string) (release, error) {
		found, err := p.Release(version)
		r := release{Target: s.at(version), published: found.Published}
		if found.Deprecated != "" {
			r.withdrawn = "deprecated"
		}
		return r, err
	})
}

func (s *search) findOnPyPI(ctx context.Context) error {
	if other := s.Services.PyPI.OtherIndex; other != "" {
		s.notef("only PyPI was asked, and not the index in %s", other)
	}
	versions, err := s.Services.PyPI.Versions(ctx, s.target.Name)
	if err != nil {
		return err
	}
	return s.walk(versions, func(version string) (release, error) {
		found, err := s.Services.PyPI.Release(ctx, s.target.Name, version)
		r := release{Target: s.at(version), published: lastUpload(found.Files)}
		if found.Yanked || len(found.Files) == 0 {
			r.withdrawn = "yanked"
		}
		return r, err
	})
}

func (s *search) findImage(ctx context.Context, isOrdered bool) error {
	repository, err := s.Services.OCI.Image(ctx, s.target.Name)
	if err != nil {
		return err
	}
	if !isOrdered {
		return s.followTag(ctx, repository)
	}
	tags, err := repository.Tags(ctx)
	if err != nil {
		return err
	}
	err = s.walk(tags, func(tag string) (r release, err error) {
		r.Target = s.at(tag)
		if s.target.Digest != "" {
			r.Digest, err = repository.Digest(ctx, tag)
		}
		if err == nil && s.minAge > 0 {
			r.published, err = repository.Built(ctx, cmp.Or(r.Digest, tag))
		}
		return r, err
	})
	if err != nil || s.To.Name != "" || s.target.Digest == "" {
		return err
	}
	return s.followTag(ctx, repository)
}

// followTag offers the digest that the pin's tag has now.
func (s *search) followTag(ctx context.Context, repository *upstream.Image) (err error) {
	tag, r := cmp.Or(s.target.Version, "latest"), release{Target: s.target}
	r.Digest, err = repository.Digest(ctx, tag)
	if errors.Is(err, upstream.ErrNotFound) {
		return fmt.Errorf("the registry has no tag %s to follow; name one with --to", tag)
	}
	if err != nil || r.Digest == s.target.Digest {
		return err
	}
	r.published, err = repository.Built(ctx, r.Digest)
	if err != nil {
		return err
	}
	// Digests have no order, so their dates tell a step back.
	pinned, err := repository.Built(ctx, s.target.Digest)
	switch {
	case err != nil && !errors.Is(err, upstream.ErrNotFound):
		return err
	case !r.published.IsZero() && r.published.Before(pinned):
		s.notef("%s is an older build than the pin; only --to goes back", tag)
	default:
		s.consider(r)
	}
	return nil
}
