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
	picker := s.Services.NPM.Picker(p, s.launcher)
	return s.walk(released, func(version string) (release, error) {
		found, err := p.Release(version)
		return release{s.at(version), found.Published, picker.Objection(version)}, err
	})
}

func (s *search) findOnPyPI(ctx context.Context) error {
	project, err := s.Services.PyPI.Project(ctx, s.target.Name, s.launcher)
	switch {
	case errors.Is(err, upstream.ErrNotFound):
		return errors.New("no index that its launcher asks has such a project")
	case err != nil:
		return err
	case project.Status == "quarantined":
		return upstream.ErrQuarantined
	}
	picker := s.Services.PyPI.Picker(project, s.launcher)
	return s.walk(slices.Clone(project.Versions), func(version string) (release, error) {
		found, err := picker.Outline(ctx, version)
		return release{s.at(version), lastUpload(found.Files), picker.Objection(found)}, err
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
