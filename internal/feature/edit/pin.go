package edit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/feature/verify"
	"github.com/mcpvet/mcpvet/internal/model/target"
)

// Pinner finds the exact version to write for a package, and has it verified first.
type Pinner struct {
	verify.Verifier
	// Strict also refuses what verification only warns of: install hooks, deprecation and lesser flaws.
	Strict  bool
	checked map[string]verify.Verdict
	offers  map[target.Target]verify.Offer
	dates   map[target.Target]time.Time
}

// ErrUnverified says that a package could not be checked, which is neither a pass nor a failure.
var ErrUnverified = errors.New("could not be verified")

// pin verifies a package or image, and gives it at the version or digest that was checked, with any warnings.
func (p *Pinner) pin(ctx context.Context, subject verify.Subject) (pinned target.Target, warnings []string, err error) {
	p.check(ctx, subject)
	result := p.checked[subject.Key()]
	details := func(from verify.Status) (texts []string) {
		for _, check := range result.Checks {
			// The image's tag is about to be replaced by its digest.
			if check.Status >= from && (check.Status != verify.Warn || check.Name != "pin") {
				texts = append(texts, check.Status.String()+" "+check.Detail)
			}
		}
		return texts
	}
	switch {
	case result.Failed(false):
		return pinned, nil, refusef("%s failed verification:\n%s", result.Label, strings.Join(details(verify.CVE), "\n"))
	case p.Offline && (result.Resolved.Name == "" || p.Catalog.StoredHash(result.Resolved) == "" && result.Integrity == ""):
		return pinned, nil, refusef("%s has no stored hash, so --offline cannot vouch for it", result.Label)
	case result.Incomplete() || result.Resolved.Name == "":
		return pinned, nil, fmt.Errorf("%s %w:\n%s", result.Label, ErrUnverified, strings.Join(details(verify.Skip), "\n"))
	}
	if doubts := details(verify.Hook); p.Strict && len(doubts) > 0 {
		return pinned, nil, refusef("%s is refused with --strict:\n%s", result.Label, strings.Join(doubts, "\n"))
	}
	for _, warning := range details(verify.Hook) {
		warnings = append(warnings, result.Resolved.String()+": "+warning)
	}
	return result.Resolved, warnings, nil
}

// check verifies the packages that have no verdict yet. Many together are far quicker than one by one.
func (p *Pinner) check(ctx context.Context, subjects ...verify.Subject) {
	if p.checked == nil {
		p.checked = map[string]verify.Verdict{}
	}
	var fresh []verify.Subject
	for _, subject := range subjects {
		if _, known := p.checked[subject.Key()]; !known {
			p.checked[subject.Key()], fresh = verify.Verdict{}, append(fresh, subject)
		}
	}
	if len(fresh) > 0 {
		for i, result := range p.All(ctx, fresh) {
			p.checked[fresh[i].Key()] = result
		}
	}
}

// lookUp finds the offers for the pins that have none yet. A change may be planned several times.
func (p *Pinner) lookUp(ctx context.Context, minAge time.Duration, pins ...use) {
	if p.offers == nil {
		p.offers = map[target.Target]verify.Offer{}
	}
	fresh := slices.DeleteFunc(slices.Clone(pins), func(pin use) bool {
		_, known := p.offers[pin.now]
		return known
	})
	subjects := make([]verify.Subject, len(fresh))
	for i, pin := range fresh {
		subjects[i] = verify.OfTarget(pin.now).As(pin.server)
	}
	for i, offer := range p.Offers(ctx, subjects, minAge) {
		p.offers[fresh[i].now] = offer
	}
}

// respell writes a package of a command line at a pinned version.
func respell(pkg launch.Package, pinned target.Target) string {
	if pkg.Ecosystem == launch.PyPI {
		pkg.Separator = "=="
	}
	return pkg.WithVersion(cmp.Or(pinned.Digest, pinned.Version))
}
