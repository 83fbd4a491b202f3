package verify

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// maxFiles bounds the downloads for a release with a wheel for every platform. All their hashes are still compared.
const maxFiles = 8

func (j *job) resolvePyPI(ctx context.Context) {
	project, err := j.Services.PyPI.Project(ctx, j.target.Name, j.launcher)
	switch {
	case errors.Is(err, upstream.ErrNotFound):
		j.add("release", Fail, "no index that its launcher asks has such a project; anyone could claim the name")
	case err != nil:
		j.add("release", Unverified, "%v", err)
	case !j.checkStatus(project):
		j.resolveRelease(ctx, j.Services.PyPI.Picker(project, j.launcher))
	}
}

// checkStatus reports whether the project is quarantined. Other commands are to know that too, and when it ends.
func (j *job) checkStatus(project *upstream.PyPIProject) (isQuarantined bool) {
	isQuarantined = project.Status == "quarantined"
	record := advisory.Quarantine(j.target.Name, j.Now(), isQuarantined)
	wasQuarantined := slices.ContainsFunc(j.advisories(), func(a advisory.Advisory) bool { return a.Record == record.ID })
	if isQuarantined != wasQuarantined && !project.IsElsewhere {
		j.seen = append(j.seen, record)
	}
	switch project.Status {
	case "quarantined":
		j.add("release", Fail, "%v; if it ever ran, rotate every credential that it could read", upstream.ErrQuarantined)
	case "archived", "deprecated":
		j.add("deprecated", Warn, "its index marks the project as %s", project.Status)
	}
	return isQuarantined
}

func (j *job) resolveRelease(ctx context.Context, picker upstream.PyPIPicker) {
	index := "PyPI"
	if picker.IsElsewhere {
		index = "your index"
		j.add("registry", Note, "the settings of uv or pip name another index, which was asked in place of PyPI")
	}
	release, passed, err := j.pypiRelease(ctx, picker)
	switch {
	case errors.Is(err, upstream.ErrNotFound) && passed != "":
		j.add("release", Fail, "its launcher would take no version, as %s", passed)
	case errors.Is(err, upstream.ErrNotFound):
		j.add("release", Fail, "%s has no version %s", index, strings.TrimSpace(j.target.Version+" of "+j.target.Name))
	case err != nil:
		j.add("release", Unverified, "%v", err)
	case len(release.Files) == 0:
		j.add("release", Fail, "%s has no files left on %s", release.Version, index)
	case j.found(release.Version):
		j.checkRelease(lastUpload(release.Files), passed)
		j.checkSuits(picker.Unsuited(release))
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

// pypiRelease is the release that the launcher would run, or that a moving pin goes to.
func (j *job) pypiRelease(ctx context.Context, picker upstream.PyPIPicker) (release upstream.PyPIRelease, passed string, err error) {
	get := func(version string) (upstream.PyPIRelease, error) {
		return j.Services.PyPI.ReleaseOf(ctx, picker.PyPIProject, version)
	}
	j.published = picker.Versions
	if j.isExact() && !j.moving() {
		release, err = get(j.version)
		return release, "", err
	}
	spec := j.target.Version
	if j.moving() {
		picker = picker.ForAnyMachine()
	}
	if j.isExact() {
		spec = ""
	}
	version, passed, err := picker.Pick(ctx, spec)
	switch {
	case err != nil:
		return release, "", err
	case j.isExact() && !j.before(j.version, version):
		version = j.version
	case j.isExact():
		pinned, err := get(j.version)
		if err != nil && !errors.Is(err, upstream.ErrNotFound) {
			return pinned, "", err
		}
		if gone, _ := compareFiles(j.stored(j.version), pinned.Files); err == nil && gone {
			j.failStored(j.version)
		}
	case version == "":
		return release, passed, upstream.ErrNotFound
	}
	release, err = get(version)
	return release, passed, err
}

func (j *job) inspectPyPI(ctx context.Context, release upstream.PyPIRelease) {
	if release.Yanked {
		j.add("deprecated", Warn, "yanked: %s", cmp.Or(release.YankedReason, "no reason given"))
	}
	if release.IsOutline {
		j.add("source", Note, "the index does not say which repository it declares")
	} else {
		j.checkSource(ctx, release.Repository)
	}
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
	j.hashFiles(ctx, release)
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

func (j *job) hashFiles(ctx context.Context, release upstream.PyPIRelease) {
	files := release.Files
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
		err := j.Services.PyPI.Download(ctx, release, file, func(body io.Reader) error {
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
