package verify

import (
	"cmp"
	"context"
	"errors"

	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// resolveImage does all there is to do for an image: an engine checks the layers against the digest when it pulls.
func (j *job) resolveImage(ctx context.Context) {
	image, lookUp := j.target, j.Services.OCI.Digest
	if j.updating {
		// What is stored as verified has been hashed here.
		lookUp = j.Services.OCI.HashManifest
	}
	if j.moving() {
		image.Digest = ""
	}
	tag, pinned := cmp.Or(image.Version, "latest"), image.Digest != ""
	current, err := lookUp(ctx, image.Spec())
	switch {
	case errors.Is(err, upstream.ErrNotFound):
		j.add("release", Fail, "the registry has no such image, tag or digest")
		return
	case err != nil:
		j.add("release", Unverified, "%v", err)
		if !pinned && j.target.Digest == "" {
			j.add("pin", Warn, "not pinned by digest")
		}
		return
	}
	j.result.Resolved, j.result.Resolved.Digest, j.result.Integrity = image, current, current
	switch {
	case pinned:
		j.add("pin", OK, "pinned by a digest that the registry has")
		j.checkTag(ctx)
		return
	case j.moving():
		j.add("pin", OK, "%s is now %s", tag, current)
	default:
		j.add("pin", Warn, "not pinned by digest; %s is now %s", tag, current)
	}
	switch stored := j.stored(image.Version); {
	case stored == "":
	case stored == current:
		j.add("stored", OK, "the tag has the stored digest")
	case j.isExact():
		j.failStored(tag)
	default:
		j.add("stored", Note, "%s has moved since its digest was stored", tag)
	}
}

// checkTag looks at the tag beside a digest. An engine ignores it, but people and advisories go by it.
func (j *job) checkTag(ctx context.Context) {
	tagged := target.Target{Kind: target.OCI, Name: j.target.Name, Version: j.target.Version}
	if tagged.Version == "" {
		return
	}
	current, err := j.Services.OCI.Digest(ctx, tagged.Spec())
	switch {
	case errors.Is(err, upstream.ErrNotFound):
		j.add("tag", Note, "the registry no longer has the tag %s", tagged.Version)
	case err != nil:
		j.add("tag", Unverified, "%v", err)
	case current != j.target.Digest:
		j.add("tag", Note, "%s has moved on to %s", tagged.Version, current)
	default:
		j.add("tag", OK, "%s still has this digest", tagged.Version)
	}
}
