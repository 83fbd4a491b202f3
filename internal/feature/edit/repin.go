package edit

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/feature/verify"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/target"
)

// repin tries each version that would mend the finding, and writes the first that passes verification.
func (f *fixer) repin(ctx context.Context, e *Editor, inv *inventory.Inventory, finding rule.Finding) ([]document.Edit, error) {
	pkg, s := *finding.Repin, finding.Server
	err := refusef("no release is known to fix it; remove the entry, or switch it off")
	for _, choice := range f.choices(inv, pkg) {
		var pinned target.Target
		var warnings []string
		pinned, warnings, err = f.pinner.pin(ctx, verify.OfPackage(choice))
		if errors.Is(err, ErrUnverified) {
			break
		}
		if err == nil && !isSound(pkg, pinned.Version) {
			err = refusef("its newest release has a known flaw too")
		}
		if err == nil {
			e.note(warnings...)
			word := s.Word(pkg.Arg).Node
			return []document.Edit{document.Set(s.RouteTo(word), document.NewString(strings.Replace(word.Text, pkg.Spec, respell(pkg, pinned), 1)))}, nil
		}
	}
	return nil, err
}

func (f *fixer) prefetch(ctx context.Context, inv *inventory.Inventory, findings []rule.Finding) {
	var subjects []verify.Subject
	for _, finding := range findings {
		if finding.Repin != nil {
			if choices := f.choices(inv, *finding.Repin); len(choices) > 0 {
				subjects = append(subjects, verify.OfPackage(choices[0]))
			}
		}
	}
	f.pinner.check(ctx, subjects...)
}

// choices lists versions to try, best first. One that other entries already use comes first, so that no drift arises.
// For a flawed pin the smallest step follows, and then the latest, since an advisory's bound need not be a release.
func (f *fixer) choices(inv *inventory.Inventory, pkg launch.Package) []launch.Package {
	floats := pkg.Version == "" || pkg.Version == "latest"
	isLater := func(version, than string) bool {
		order, _ := advisory.Compare(pkg.Ecosystem, version, than)
		return order > 0
	}
	var versions []string
	consider := func(version string) {
		isUpgrade := pkg.Pinned && isLater(version, pkg.Version)
		if version != "" && isSound(pkg, version) && (floats || isUpgrade) {
			versions = append(versions, version)
		}
	}
	inUse := ""
	for _, s := range inv.Servers {
		other := s.Launch.Package
		pinsIt := other != nil && other.Pinned && other.Key() == pkg.Key()
		if pinsIt && (inUse == "" || isLater(other.Version, inUse)) {
			inUse = other.Version
		}
	}
	consider(inUse)
	if entry, listed := f.pinner.Catalog.ForPackage(pkg.Ecosystem, pkg.Name); listed && f.pinner.Offline {
		consider(entry.Version)
	}
	if pkg.Pinned {
		clears := advisory.Clears(advisory.For(pkg.Ecosystem, pkg.Name), pkg.Version)
		if clears == "" {
			return nil
		}
		versions = append(versions, clears, "")
	} else {
		versions = append(versions, pkg.Version)
	}
	var choices []launch.Package
	for _, version := range slices.Compact(versions) {
		pkg.Version, pkg.Pinned = version, launch.IsExact(pkg.Ecosystem, version)
		choices = append(choices, pkg)
	}
	return choices
}

// isSound reports whether no embedded advisory covers that version.
func isSound(pkg launch.Package, version string) bool {
	return !launch.IsExact(pkg.Ecosystem, version) ||
		!slices.ContainsFunc(advisory.For(pkg.Ecosystem, pkg.Name), func(a advisory.Advisory) bool { return a.Affects(version) })
}
