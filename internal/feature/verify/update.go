package verify

import (
	"cmp"
	"context"
	"slices"

	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/target"
)

// Update is like All, but moves catalog entries to their latest versions and stores the hashes of what passed.
// A version whose hash has changed fails, and keeps the old one. The results stand even if storing fails.
func (v Verifier) Update(ctx context.Context, subjects []Subject) ([]Verdict, error) {
	jobs := v.run(ctx, subjects, true)
	change := catalog.Change{Releases: map[string]catalog.Release{}, Hashes: map[target.Target]string{}}
	var storing []*job
	for _, j := range jobs {
		switch {
		case !j.target.IsPackage():
		case j.result.Failed(false) || j.result.Incomplete() || j.result.Integrity == "":
			j.add("update", Note, "nothing was stored, as it did not pass")
		case j.redirected:
			j.add("update", Note, "nothing was stored, as the project chose the registry")
		case j.plan(change):
			storing = append(storing, j)
		}
	}
	if len(storing) > 0 {
		if err := v.Catalog.Apply(ctx, change); err != nil {
			return results(jobs), err
		}
	}
	for _, j := range storing {
		j.reportStored()
	}
	return results(jobs), nil
}

// plan adds what is new about a subject that passed, and reports whether there was anything.
func (j *job) plan(change catalog.Change) bool {
	resolved, hash, stored := j.result.Resolved, j.result.Integrity, j.stored(j.version)
	if resolved.Kind != target.OCI {
		// What is on record agreed, and stays as it is: a file added to an old release is not taken in.
		hash = cmp.Or(stored, hash)
	}
	entry := j.entry
	if known, found := j.Catalog.ForPackage(j.ecosystem(), resolved.Name); entry == nil && found && known.Version == j.version && j.isExact() {
		entry = &known
	}
	if entry != nil {
		release := entry.PinnedTo(resolved, hash)
		if release != entry.Release {
			change.Releases[entry.Name] = release
		}
		return release != entry.Release
	}
	// A digest in the target is its own record.
	if stored == hash || j.target.Digest != "" {
		return false
	}
	resolved.Digest = ""
	change.Hashes[resolved] = hash
	return true
}

func (j *job) reportStored() {
	if j.stored(j.version) == j.result.Integrity {
		j.result.Checks = slices.DeleteFunc(j.result.Checks, func(c Check) bool { return c.Status == Miss })
	}
	switch {
	case j.target.Kind == target.OCI:
		j.add("update", Note, "stored the digest")
	case j.moving() && j.target.Version != "" && j.target.Version != j.version:
		j.add("update", Note, "moved the pin from %s to %s and stored its hash", j.target.Version, j.version)
	default:
		j.add("update", Note, "stored the hash of %s", j.version)
	}
}
