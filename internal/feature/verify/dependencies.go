package verify

import (
	"context"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/target"
)

// Malicious is a release that an advisory reports as malware.
type Malicious struct {
	launch.Package
	ID string
}

// AmongReleases asks OSV, in one batch, whether any of the releases is malware. An error means that some may still be.
func (v Verifier) AmongReleases(ctx context.Context, releases []launch.Package) (*Malicious, error) {
	jobs := make([]*job, len(releases))
	for i, p := range releases {
		jobs[i] = &job{Verifier: &v, Subject: OfTarget(target.Target{Kind: target.Kind(p.Ecosystem), Name: p.Name, Version: p.Version}), version: p.Version}
	}
	v.Known().Preload(releases)
	v.askOSV(ctx, jobs)
	// What cannot be stored is still refused now.
	_ = v.learn(ctx, jobs)
	var unanswered error
	for i, j := range jobs {
		for _, a := range j.advisories() {
			if a.Condemns(j.version, true) {
				return &Malicious{releases[i], clean(a.IDs[0])}, nil
			}
		}
		if j.answer != nil && j.answer.Err != nil {
			unanswered = j.answer.Err
		}
	}
	return nil, unanswered
}
