// Package verify finds out what a package is before it runs: whether its bytes are the ones on record, where it says
// it comes from, what it runs on installing, and what advisories say. Nothing from a package is executed or written
// to disk, and known malware is not even downloaded. A look-up that fails is Unverified, never OK and never missing.
package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// parallel bounds the subjects in hand at once; each service has its own bound.
const parallel = 32

// Verifier holds what the checks need.
type Verifier struct {
	Services *upstream.Services
	Catalog  *catalog.Catalog
	Now      func() time.Time
	// Offline uses stored data only. NoAudit leaves out OSV, but not the built-in and stored advisories.
	Offline, NoAudit bool
	// Progress, if set, is called as each subject is finished, never twice at once.
	Progress func(done, total int)
}

// All verifies the subjects together, with one batch for OSV, and gives their results in the same order.
func (v Verifier) All(ctx context.Context, subjects []Subject) []Verdict {
	return results(v.run(ctx, subjects, false))
}

// job is one subject on its way through the checks.
type job struct {
	*Verifier
	Subject
	result Verdict
	// updating moves a catalog entry to its latest version.
	updating bool
	// version is the exact one to check, or an image's tag; "" until it is known.
	version string
	// published lists the package's versions, where its registry has said.
	published []string
	// answer is OSV's, or nil if that was not asked.
	answer *upstream.Answer
	// seen holds the records that stand for what a registry has said.
	seen []advisory.Record
	// isUnbounded is set where OSV has matched a record that does not say why it applies, and so not where it stops.
	isUnbounded bool
	// inspect downloads the artifact and checks it; nil if there is none to get.
	inspect func(context.Context)
	// redirected is set if the project chose the registry.
	redirected bool
}

// run resolves every version first, so that advisories can be asked for at once and before any download.
func (v Verifier) run(ctx context.Context, subjects []Subject, updating bool) []*job {
	jobs := make([]*job, len(subjects))
	for i, subject := range subjects {
		jobs[i] = &job{Verifier: &v, Subject: subject, updating: updating}
	}
	each(jobs, func(j *job) { j.resolve(ctx) })
	v.askOSV(ctx, jobs)
	unsaved := v.learn(ctx, jobs)
	var counting sync.Mutex
	done := 0
	each(jobs, func(j *job) {
		if j.target.IsPackage() && !j.checkAdvisories() && j.inspect != nil {
			j.inspect(ctx)
		}
		if unsaved != nil && j.answer != nil && len(j.answer.Records) > 0 {
			j.add("advisories", Note, "other commands will not know of these: %v", unsaved)
		}
		counting.Lock()
		defer counting.Unlock()
		done++
		if v.Progress != nil {
			v.Progress(done, len(jobs))
		}
	})
	return jobs
}

func each[J any](jobs []J, step func(J)) {
	var group errgroup.Group
	group.SetLimit(parallel)
	for _, j := range jobs {
		group.Go(func() error {
			step(j)
			return nil
		})
	}
	_ = group.Wait()
}

func results(jobs []*job) []Verdict {
	all := make([]Verdict, len(jobs))
	for i, j := range jobs {
		all[i] = j.result
		all[i].Label, all[i].UsedBy = clean(j.Label), j.UsedBy
		slices.SortStableFunc(all[i].Checks, func(a, b Check) int { return cmp.Compare(b.Status, a.Status) })
	}
	return all
}

func (j *job) resolve(ctx context.Context) {
	if j.unknown {
		j.add("release", Unverified, "%s", j.skip)
		return
	}
	if j.skip != "" {
		j.add("release", Skip, "%s", j.skip)
		return
	}
	if j.isExact() || j.target.Kind == target.OCI {
		j.version = j.target.Version
	}
	known, _ := j.Catalog.ForPackage(string(j.target.Kind), j.target.Name)
	j.SourceURL = cmp.Or(j.SourceURL, known.SourceURL)
	if known.DeprecatedFor != "" {
		j.add("deprecated", Warn, "its successor is %s", known.DeprecatedFor)
	}
	j.checkCommand()
	switch elsewhere := j.elsewhere(); {
	case j.isListedMalware() && !j.moving():
		// No registry need be asked, and it may have removed the evidence.
	case elsewhere != "":
		j.add("registry", Skip, "%s", elsewhere+ownRegistry)
	case hasVariable(j.target.Version):
		j.add("release", Skip, fromVariable)
	case j.Offline:
		j.resolveOffline()
	case j.target.Kind == target.NPM:
		j.resolveNPM(ctx)
	case j.target.Kind == target.PyPI:
		j.resolvePyPI(ctx)
	default:
		j.resolveImage(ctx)
	}
}

// checkCommand catches a catalog entry that describes one version and runs another.
func (j *job) checkCommand() {
	if j.entry == nil || j.moving() || j.target.Kind == target.OCI {
		return
	}
	if runs := j.entry.Launch().Package; runs != nil && runs.Pinned && j.version != "" && !j.same(runs.Version, j.version) {
		j.add("pin", Warn, "the entry's version is %s, but its install_cmd runs %s", j.version, runs.Version)
	}
}

func (j *job) resolveOffline() {
	switch stored := j.stored(j.version); {
	case j.target.Digest != "":
		j.result.Resolved, j.result.Integrity = j.target, j.target.Digest
		j.add("pin", Note, "pinned by digest; offline, so the registry was not asked")
	case j.target.Kind == target.OCI:
		j.add("pin", Warn, "not pinned by digest; offline, so the registry was not asked")
	case j.version == "":
		j.add("stored", Miss, "no exact version; offline, so there is nothing to go by")
	case stored == "":
		j.found(j.version)
		j.add("stored", Miss, "no hash is stored; offline, so nothing was downloaded")
	default:
		j.found(j.version)
		j.result.Integrity = stored
		j.add("stored", Note, "a hash is stored; offline, so it was not compared")
	}
}

// moving reports whether the subject is a catalog entry whose pin is to follow the latest version.
func (j *job) moving() bool { return j.updating && j.entry != nil }

// stored is the hash on record for a version of the subject's package, or "".
func (j *job) stored(version string) string {
	if j.entry != nil && j.same(j.entry.Version, version) && j.entry.Integrity != "" {
		return j.entry.Integrity
	}
	return j.Catalog.StoredHash(target.Target{Kind: j.target.Kind, Name: j.target.Name, Version: version})
}

// found records the exact version. The registry wrote it and it will go on a command line, so it must parse.
func (j *job) found(version string) bool {
	resolved, err := target.Parse(target.Target{Kind: j.target.Kind, Name: j.target.Name, Version: version}.String())
	if err != nil || resolved.Name != j.target.Name || !launch.IsExact(string(resolved.Kind), version) {
		j.add("release", Unverified, "the registry names %q, which is no version", version)
		return false
	}
	j.version, j.result.Resolved = version, resolved
	return true
}

func (j *job) add(name string, status Status, format string, args ...any) {
	j.result.Checks = append(j.result.Checks, Check{Name: name, Status: status, Detail: clean(fmt.Sprintf(format, args...))})
}

// clean makes a stranger's text fit to show.
func clean(text string) string {
	const longest = 400
	return secret.Printable(tty.CutRunes(secret.Mask(text), longest))
}
