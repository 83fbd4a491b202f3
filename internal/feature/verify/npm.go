package verify

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"slices"

	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

func (j *job) resolveNPM(ctx context.Context) {
	registry, _ := j.Services.NPM.Registry(j.target.Name) // the look-up reports a failure
	if registry.Unchecked {
		j.add("registry", Warn, "strict-ssl is off in your .npmrc, so the registry's certificate is not checked")
	}
	if registry.ProjectFile != "" {
		j.redirected = true
		j.add("registry", Warn, "the project's .npmrc chooses the registry or the way to it, for npx and for this check")
	}
	p, err := j.Services.NPM.Package(ctx, j.target.Name)
	switch {
	// What the embedded catalog holds was public, so no login explains its absence.
	case errors.Is(err, upstream.ErrNotFound), errors.Is(err, upstream.ErrMayBePrivate) && slices.Contains(catalog.WellKnown("npm"), j.target.Name):
		j.add("release", Fail, "the npm registry has no such package; anyone could claim the name")
		return
	case err != nil:
		j.add("release", Unverified, "%v", err)
		return
	case p.Unpublished:
		j.add("release", Fail, "the package was unpublished; anyone could claim the name")
		return
	case p.Held():
		j.add("release", Fail, "npm holds this name with a placeholder, as after a removal")
		return
	}
	j.published = p.Versions()
	picker := j.Services.NPM.Picker(p, j.launcher)
	version := j.npmVersion(picker)
	release, err := p.Release(version)
	switch {
	case version == "" && j.target.Version == "" && p.Tags["latest"] != "":
		j.add("release", Fail, "npm would take no version, as %s %s", p.Tags["latest"], picker.Objection(p.Tags["latest"]))
	case version == "" && j.target.Version == "":
		j.add("release", Unverified, "the npm registry names no latest version")
	case errors.Is(err, upstream.ErrNotFound) && !p.Published(version).IsZero():
		j.add("release", Fail, "%s was unpublished", version)
	case errors.Is(err, upstream.ErrNotFound):
		j.add("release", Fail, "the npm registry has no version %s", cmp.Or(version, j.target.Version))
	case err != nil:
		j.add("release", Unverified, "%v", err)
	case j.found(version):
		j.checkPick(picker, release)
		j.inspect = func(ctx context.Context) { j.inspectNPM(ctx, release) }
	}
}

// npmVersion is the version that npx would run, or that a moving pin goes to; "" if none fits.
func (j *job) npmVersion(p upstream.NPMPicker) string {
	latest := p.Tags["latest"]
	switch {
	case j.moving() && j.isExact():
		// A mirror that lags must not move the pin back. Numbers do not tell: some packages have restarted theirs.
		pinned, dated := p.Published(j.version), p.Published(latest)
		if latest == "" || dated.Before(pinned) && !dated.IsZero() || pinned.IsZero() && j.before(latest, j.version) {
			return j.version
		}
		if old, err := p.Release(j.version); err == nil && latest != j.version {
			j.compareClaim(old)
		}
		return latest
	case j.isExact():
		return j.version
	}
	return p.Pick(j.target.Version)
}

// checkPick says why npm passes over the latest version, and whether the one that it takes suits this machine.
func (j *job) checkPick(p upstream.NPMPicker, release upstream.NPMRelease) {
	passed := ""
	if latest, err := p.Release(p.Tags["latest"]); err == nil && j.target.Version == "" && latest.Version != j.version {
		passed = latest.Version + " " + cmp.Or(p.Objection(latest.Version), "is not the tag that npm is set to take")
		if latest.Deprecated != "" && release.Deprecated == "" {
			j.add("deprecated", Warn, "of %s, its publisher says: %s", latest.Version, latest.Deprecated)
		}
	}
	j.checkRelease(release.Published, passed)
	j.checkSuits(p.Unsuited(j.version))
}

// checkSuits leaves a catalog's pin alone, which is for every machine.
func (j *job) checkSuits(unsuited string) {
	if unsuited != "" && !j.moving() {
		j.add("runtime", Warn, "%s %s", j.version, unsuited)
	}
}

func (j *job) inspectNPM(ctx context.Context, release upstream.NPMRelease) {
	if release.Deprecated != "" {
		j.add("deprecated", Warn, "its publisher says: %s", release.Deprecated)
	}
	j.checkSource(ctx, release.Repository)
	unsigned := j.checkSignature(ctx, release)

	claimed, stored := claimedDigests(release), strongest(parseDigests(j.stored(j.version)))
	var sums hasher
	var contents tarball
	err := j.Services.NPM.Download(ctx, release, func(body io.Reader) error {
		sums = newHasher(slices.Concat(claimed, stored, []digest{{algorithm: "sha512"}}))
		hashed := io.TeeReader(body, sums)
		contents = readTarball(hashed)
		_, err := io.Copy(io.Discard, hashed)
		return err
	})
	if err != nil {
		j.add("integrity", Unverified, "the tarball could not be hashed: %v", err)
		j.compareClaim(release)
		j.checkHooks(release.Scripts, nil)
		return
	}
	j.checkHooks(release.Scripts, &contents)

	actual := sums.digests()
	switch {
	case len(stored) == 0:
		j.missStored()
	case agree(stored, actual):
		j.add("stored", OK, "the tarball matches the stored hash")
	default:
		j.failStored(j.version)
	}
	switch {
	case len(claimed) == 0:
		j.add("integrity", Unverified, "the registry gives no hash for this version")
		return
	case !agree(claimed, actual):
		j.add("integrity", Fail, "the tarball does not match the registry's hash; do not run it")
		return
	case claimed[0].algorithm == "sha1":
		j.add("integrity", Note, "the tarball matches the registry's hash, which is only a SHA-1")
	case unsigned:
		j.add("integrity", OK, "the tarball matches the registry's hash (it has no signing keys)")
	default:
		j.add("integrity", OK, "the tarball matches the registry's hash")
	}
	j.result.Integrity = "sha512-" + base64.StdEncoding.EncodeToString(sums["sha512"].Sum(nil))
}

func claimedDigests(release upstream.NPMRelease) []digest {
	if release.Integrity == "" && release.Shasum != "" {
		return parseDigests("sha1-" + release.Shasum)
	}
	return strongest(parseDigests(release.Integrity))
}

// compareClaim catches a re-published version from the registry's own hash, where its bytes are not at hand.
func (j *job) compareClaim(release upstream.NPMRelease) {
	claimed, stored := claimedDigests(release), strongest(parseDigests(j.stored(release.Version)))
	if len(claimed) > 0 && len(stored) > 0 && claimed[0].algorithm == stored[0].algorithm && !agree(claimed, stored) {
		j.failStored(release.Version)
	}
}

// checkSignature adds no check where the registry publishes no keys, and reports that.
func (j *job) checkSignature(ctx context.Context, release upstream.NPMRelease) (noKeys bool) {
	keys, err := j.Services.NPM.Keys(ctx, release.Name)
	switch invalid := release.CheckSignatures(keys); {
	case err != nil:
		j.add("signature", Unverified, "no signing keys: %v", err)
	case len(keys) == 0:
		return true
	case invalid != nil:
		j.add("signature", Fail, "%v", invalid)
	case release.Provenance:
		j.add("signature", OK, "signed by the registry; provenance is declared, and not checked")
	default:
		j.add("signature", OK, "signed by the registry")
	}
	return false
}
