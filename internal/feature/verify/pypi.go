package verify

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// maxFiles bounds the downloads for a release with a wheel for every platform. All their hashes are still compared.
const maxFiles = 8

func (j *job) resolvePyPI(ctx context.Context) {
	release, err := j.pypiRelease(ctx)
	switch {
	case errors.Is(err, upstream.ErrNotFound) && j.Services.PyPI.OtherIndex != "":
		j.add("release", Unverified, "PyPI does not have it, but the index in %s may", j.Services.PyPI.OtherIndex)
	case errors.Is(err, upstream.ErrNotFound) && j.target.Version == "":
		j.add("release", Fail, "PyPI has no such project; anyone could claim the name")
	case errors.Is(err, upstream.ErrNotFound):
		j.add("release", Fail, "PyPI has no version %s of %s", j.target.Version, j.target.Name)
	case err != nil:
		j.add("release", Unverified, "%v", err)
	case len(release.Files) == 0:
		j.add("release", Fail, "%s has no files left on PyPI", release.Version)
	case j.found(release.Version):
		j.checkRelease(lastUpload(release.Files))
		j.inspect = func(ctx context.Context) { j.inspectPyPI(ctx, release) }
	}
}

// lastUpload is a release's date. The newest file counts, since one can be added to an old release.
func lastUpload(files []upstream.PyPIFile) (last time.Time) {
	for _, file := range files {
		if file.Uploaded.After(last) {
			last = file.Uploaded
		}
	}
	return last
}

// pypiRelease is the release that uvx would run, or that a moving pin goes to.
func (j *job) pypiRelease(ctx context.Context) (upstream.PyPIRelease, error) {
	pypi, name := j.Services.PyPI, j.target.Name
	if j.isExact() && !j.moving() {
		return pypi.Release(ctx, name, j.version)
	}
	latest, err := pypi.Release(ctx, name, "")
	switch {
	case err != nil || j.target.Version == "" || j.target.Version == "latest" || j.version == latest.Version:
		return latest, err
	case j.isExact():
		pinned, err := pypi.Release(ctx, name, j.version)
		if !j.before(j.version, latest.Version) || err != nil && !errors.Is(err, upstream.ErrNotFound) {
			return pinned, err
		}
		if gone, _ := compareFiles(j.stored(j.version), pinned.Files); err == nil && gone {
			j.failStored(j.version)
		}
		return latest, nil
	}
	j.published, err = pypi.Versions(ctx, name)
	if err != nil {
		return latest, err
	}
	version := j.inRange(latest.Version)
	if version == "" {
		return latest, upstream.ErrNotFound
	}
	return pypi.Release(ctx, name, version)
}

func (j *job) inspectPyPI(ctx context.Context, release upstream.PyPIRelease) {
	if release.Yanked {
		j.add("deprecated", Warn, "yanked: %s", cmp.Or(release.YankedReason, "no reason given"))
	}
	j.checkSource(ctx, release.Repository)
	if slices.ContainsFunc(release.Files, func(f upstream.PyPIFile) bool { return f.Kind == "bdist_wheel" }) {
		j.add("hooks", OK, "it has a wheel, which installs without running code")
	} else {
		j.add("hooks", Hook, "it has no wheel, so its build code runs on installing")
	}

	stored := j.stored(j.version)
	switch gone, added := compareFiles(stored, release.Files); {
	case stored == "":
		j.missStored()
	case gone:
		j.failStored(j.version)
	case len(added) > 0:
		j.add("stored", Miss, "other files match, but no hash is stored for %s", strings.Join(added, ", "))
	default:
		j.add("stored", OK, "PyPI's hashes match the stored ones")
	}
	j.hashFiles(ctx, release.Files)
}

// compareFiles reports whether a stored hash is no file's any more, and names the files that have none stored.
func compareFiles(stored string, files []upstream.PyPIFile) (gone bool, added []string) {
	onRecord := parseDigests(stored)
	var current []digest
	for _, file := range files {
		current = append(current, fileDigest(file)...)
		if !agree(fileDigest(file), onRecord) {
			added = append(added, file.Name)
		}
	}
	return slices.ContainsFunc(onRecord, func(d digest) bool { return !slices.ContainsFunc(current, d.equal) }), added
}

func fileDigest(file upstream.PyPIFile) []digest {
	return parseDigests("sha256-" + file.Digests.SHA256)
}

func (j *job) hashFiles(ctx context.Context, files []upstream.PyPIFile) {
	var portable, specific []upstream.PyPIFile
	var hashes []string
	for _, file := range files {
		if claimed := fileDigest(file); len(claimed) != 1 || len(claimed[0].sum) == 0 {
			j.add("integrity", Unverified, "PyPI gives no hash for %s", file.Name)
			return
		}
		hashes = append(hashes, "sha256-"+file.Digests.SHA256)
		if file.Kind == "sdist" || strings.HasSuffix(file.Name, "-any.whl") {
			portable = append(portable, file)
		} else {
			specific = append(specific, file)
		}
	}
	chosen := append(portable, specific...)[:min(len(files), maxFiles)]
	for _, file := range chosen {
		var sums hasher
		err := j.Services.PyPI.Download(ctx, file, func(body io.Reader) error {
			sums = newHasher(fileDigest(file))
			_, err := io.Copy(sums, body)
			return err
		})
		if err != nil {
			j.add("integrity", Unverified, "%s could not be hashed: %v", file.Name, err)
			return
		}
		if !agree(fileDigest(file), sums.digests()) {
			j.add("integrity", Fail, "%s does not match PyPI's hash; do not run it", file.Name)
			return
		}
	}
	j.add("integrity", OK, "files hashed: %d of %d, each matching PyPI's hash", len(chosen), len(files))
	slices.Sort(hashes)
	j.result.Integrity = strings.Join(hashes, " ")
}
