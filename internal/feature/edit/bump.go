package edit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/feature/verify"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/target"
)

// A use is one package on one entry's command line.
type use struct {
	server *inventory.Server
	pkg    launch.Package
	// now is zero for a package that no registry has.
	now target.Target
}

func useOf(s *inventory.Server, pkg launch.Package) use {
	now, err := target.OfPackage(pkg)
	if err != nil {
		return use{server: s, pkg: pkg}
	}
	return use{s, pkg, now}
}

func usesIn(servers []*inventory.Server) []use {
	var uses []use
	for _, s := range servers {
		for _, pkg := range s.Launch.Packages() {
			uses = append(uses, useOf(s, pkg))
		}
	}
	return uses
}

// isServer tells the server's own package from a bridge, a wrapper or a further download.
func (u use) isServer() bool {
	l := u.server.Launch
	return l.Package != nil && l.Package.Key() == u.pkg.Key() && l.RemoteURL == ""
}

// label is the entry's name, and the package's too where that is not the server.
func (u use) label() string {
	if u.isServer() {
		return u.server.Label()
	}
	return u.server.Label() + ": " + u.server.Mask(u.pkg.Name)
}

// immovable says why a package's version is not ours to change, or gives "".
func (p *Pinner) immovable(u use) string {
	if reason := foreign(u.server); reason != "" {
		return reason
	}
	if reason := p.Unaskable(verify.InEntry(u.server, u.pkg)); reason != "" {
		return reason
	}
	if len(aroundSpec(u.server.Word(u.pkg.Arg).Node.Text, u.pkg.Spec)) == 1 {
		return "its version is not written in one piece"
	}
	return ""
}

// A bump moves one use to a release that has been verified.
type bump struct {
	use
	to target.Target
	// remark goes into the words, and warnings are verification's.
	remark   string
	warnings []string
}

// release is the new one as it is written: an image that is pinned by its tag alone gains no digest.
func (b bump) release() target.Target {
	to := b.to
	if b.pkg.Pinned && b.now.Digest == "" && launch.IsExact(b.pkg.Ecosystem, to.Version) {
		to.Digest = ""
	}
	return to
}

func (b bump) words() string {
	from, to := cmp.Or(verify.Release(b.now), "latest"), verify.Release(b.release())
	words, remark := b.label()+" "+from+" → "+to, b.remark
	switch {
	case !b.pkg.Pinned:
	case isBefore(b.to, b.now):
		remark = "a downgrade"
	case isMajor(b.now, b.to):
		remark = "major"
	}
	if remark != "" {
		words += " (" + remark + ")"
	}
	return words
}

func isMajor(from, to target.Target) bool {
	return isBefore(from, to) && advisory.IsMajorStep(from.Version, to.Version)
}

// spec is the package as the entry will spell it. Of a pin, only the version's own bytes change.
func (b bump) spec() string {
	switch {
	case b.pkg.Ecosystem == launch.OCI:
		to := b.release()
		to.Name = b.pkg.Name
		return to.Spec()
	case !b.pkg.Pinned:
		return respell(b.pkg, b.to)
	}
	requirement, _, _ := strings.Cut(b.pkg.Spec, ";")
	at := strings.LastIndex(requirement, b.now.Version)
	if at < 0 {
		return b.pkg.WithVersion(b.to.Version)
	}
	return b.pkg.Spec[:at] + b.to.Version + b.pkg.Spec[at+len(b.now.Version):]
}

// aroundSpec splits a word or a script wherever it names a package, but not within a longer name or version.
func aroundSpec(text, spec string) []string {
	continues := func(at int) bool {
		return 0 <= at && at < len(text) && (isPlainName(text[at:at+1]) || strings.IndexByte(".+@/", text[at]) >= 0)
	}
	var parts []string
	start := 0
	for at := 0; at < len(text) && spec != ""; at++ {
		if at >= start && strings.HasPrefix(text[at:], spec) && !continues(at-1) && !continues(at+len(spec)) {
			parts, start = append(parts, text[start:at]), at+len(spec)
		}
	}
	return append(parts, text[start:])
}

// rewrite gives the one patch for all the bumps of an entry, as several may lie in one script.
func (p *Pinner) rewrite(ctx context.Context, bumps []bump) *patch {
	s := bumps[0].server
	result := &patch{source: s.Source, client: s.Client}
	texts := map[*document.Node]string{}
	for _, value := range s.Values {
		texts[value.Node] = value.Node.Text
	}
	for _, b := range bumps {
		word := s.Word(b.pkg.Arg).Node
		texts[word] = b.within(texts[word])
		result.steps, result.notes = append(result.steps, b.words()), append(result.notes, b.warnings...)
		for _, frozen := range freezesOf(s) {
			date := p.thawed(ctx, frozen.date, b.to)
			if date != frozen.date {
				texts[frozen.node] = strings.Replace(texts[frozen.node], frozen.date, date, 1)
				result.notes = append(result.notes, fmt.Sprintf("%s: its freeze moves from %s to %s, or npx would not find %s", s.Label(), frozen.date, date, b.to.Version))
			}
		}
	}
	for _, value := range s.Values {
		if text := texts[value.Node]; text != value.Node.Text {
			result.edits = append(result.edits, document.Set(s.RouteTo(value.Node), document.NewString(text)))
		}
	}
	return result
}

// within respells the package in the word that holds it.
func (b bump) within(text string) string {
	old, parts := b.pkg.Spec, aroundSpec(text, b.pkg.Spec)
	if b.pkg.Pinned || len(parts) <= 2 {
		return strings.Join(parts, b.spec())
	}
	// In a script a bare name may also be a folder, or the program to run.
	words := slices.Clone(b.server.Launch.Words)
	for i := 1; i < len(parts); i++ {
		respelled := strings.Join(parts[:i], old) + b.spec() + strings.Join(parts[i:], old)
		words[b.pkg.Arg+1] = respelled
		if slices.ContainsFunc(launch.Parse(words[0], words[1:]).Packages(), func(pkg launch.Package) bool { return pkg.Spec == b.spec() }) {
			return respelled
		}
	}
	return text
}

// A freeze is a date after which npm sees no release, and the value that holds it.
type freeze struct {
	node *document.Node
	date string
}
