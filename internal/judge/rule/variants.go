package rule

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// variant is the copies of a server that agree with each other.
type variant struct {
	label   string
	servers []*inventory.Server
	// packageKey and version are empty where it downloads nothing.
	packageKey, version string
	// source is the copy to sync from, or nil where none is fit for that.
	source *inventory.Server
}

// variantsOf sorts copies into those that agree, and names the aspects in which they do not.
func variantsOf(m host.Machine, group []*inventory.Server) (variants []*variant, aspects []string) {
	signatures := settledSignatures(m, group)
	differs := func(aspect func(inventory.Signature) string) bool {
		return slices.ContainsFunc(signatures, func(s inventory.Signature) bool { return aspect(s) != aspect(signatures[0]) })
	}
	place := differs(func(s inventory.Signature) string { return strconv.FormatBool(s.Endpoint == "") })
	transport := differs(func(s inventory.Signature) string { return string(s.Transport) })
	address := differs(func(s inventory.Signature) string { return s.Endpoint })
	line := differs(func(s inventory.Signature) string { return s.Line })
	version := differs(func(s inventory.Signature) string { return s.Version })
	env := !place && differs(func(s inventory.Signature) string { return strings.Join(s.Env, " ") })
	if !place && !transport && !address && !line && !version && !env {
		return nil, nil
	}
	byKey := map[string]*variant{}
	for i, s := range group {
		signature, merged := signatures[i], s.Merged()
		var parts []string
		switch {
		case signature.Endpoint != "":
			parts = append(parts, strings.TrimSpace(string(signature.Transport)+" "+merged.Mask(merged.Endpoint())))
		case line:
			command, args := merged.Plain().Shown()
			parts = append(parts, strings.Join(append([]string{command}, args...), " "))
		case version:
			parts = append(parts, merged.Mask(cmp.Or(signature.Version, "unpinned")))
		}
		if env {
			parts = append(parts, "env: "+merged.Mask(cmp.Or(strings.Join(signature.Env, ", "), "none")))
		}
		key := fmt.Sprint(signature.Endpoint, "\n", signature.Transport, "\n", signature.Line, "\n", signature.Version, signature.Env)
		if byKey[key] == nil {
			byKey[key] = &variant{label: strings.Join(parts, "; "), version: signature.Version}
			if pkg := merged.Launch.Package; pkg != nil && signature.Endpoint == "" {
				byKey[key].packageKey = pkg.Key()
			}
			variants = append(variants, byKey[key])
		}
		byKey[key].servers = append(byKey[key].servers, s)
	}
	if env {
		// A sync keeps what belongs to a wrapper, so only one from that copy ends the difference.
		slices.SortStableFunc(variants, func(a, b *variant) int { return lists.TrueFirst(a.hasWrapperValues(), b.hasWrapperValues()) })
	}
	for _, aspect := range []struct {
		name    string
		differs bool
	}{
		{"transport", place || transport}, {"URL", address && !place}, {"command line", line && !place},
		{"version", version && !line || apartInVersion(variants) != nil}, {"env keys", env},
	} {
		if aspect.differs {
			aspects = append(aspects, aspect.name)
		}
	}
	return variants, aspects
}

// apartInVersion lists the variants of the first package that they run at several versions, in their order.
func apartInVersion(variants []*variant) []*variant {
	byPackage := map[string][]*variant{}
	for _, v := range variants {
		byPackage[v.packageKey] = append(byPackage[v.packageKey], v)
	}
	for _, v := range variants {
		same := byPackage[v.packageKey]
		if v == same[0] && v.packageKey != "" && slices.ContainsFunc(same, func(other *variant) bool { return other.version != v.version }) {
			return same
		}
	}
	return nil
}

// differenceOf is a hash of the forms that copies take, their versions aside, or "" where they have just one.
// Policies hold it, so its bytes must stay.
func differenceOf(m host.Machine, group []*inventory.Server) string {
	// The user's own paths must read the same from every project.
	m.Project = m.Home
	var forms []string
	for _, s := range settledSignatures(m, group) {
		forms = append(forms, fmt.Sprintf("%q", append([]string{s.Endpoint, string(s.Transport), s.Line}, s.Env...)))
	}
	slices.Sort(forms)
	forms = slices.Compact(forms)
	if len(forms) < 2 {
		return ""
	}
	sum := sha256.Sum256([]byte(group[0].Label() + "\n" + strings.Join(forms, "\n")))
	return hex.EncodeToString(sum[:8])
}

func (v *variant) hasWrapperValues() bool {
	s := v.servers[0].Merged()
	isResolved := func(value client.Value) bool { return s.Launch.Resolves(value.Text) }
	return slices.ContainsFunc(s.Values, isResolved)
}

// settledSignatures resolves what can only be judged among all the copies. A forwarded variable counts only if
// another copy sets it, since most clients forward everything unasked; an open transport agrees with the others,
// and so does an env file or a wrapper that supplies variables.
func settledSignatures(m host.Machine, group []*inventory.Server) []inventory.Signature {
	signatures := make([]inventory.Signature, len(group))
	set := map[string]bool{}
	var transport client.Transport
	for i, s := range group {
		signatures[i] = s.Signature(m)
		transport = cmp.Or(transport, signatures[i].Transport)
		for _, name := range signatures[i].Env {
			set[name] = true
		}
	}
	for i := range signatures {
		signature := &signatures[i]
		signature.Env = append(signature.Env, slices.DeleteFunc(signature.Forwarded, func(name string) bool { return !set[name] })...)
		if signature.EnvFile || group[i].Merged().Launch.Has(launch.SuppliesEnv) {
			signature.Env = slices.Collect(maps.Keys(set))
		}
		slices.Sort(signature.Env)
		signature.Env = slices.Compact(signature.Env)
		if signature.Endpoint != "" {
			signature.Transport = cmp.Or(signature.Transport, transport)
		}
	}
	return signatures
}

// describeVariants puts the variant to keep first, marks the others, and places the finding.
func describeVariants(facts *Facts, variants []*variant) Finding {
	slices.SortStableFunc(variants, func(a, b *variant) int {
		return cmp.Or(
			lists.TrueFirst(a.isSound(facts), b.isSound(facts)), compareVersions(b, a), lists.TrueFirst(a.isPinned(), b.isPinned()),
			cmp.Compare(len(b.servers), len(a.servers)),
		)
	})
	// The place is part of the fingerprint, so it does not follow the choice of a source.
	finding := Finding{Server: variants[1].servers[0]}
	pickSources(facts, variants)
	slices.SortStableFunc(variants, func(a, b *variant) int { return lists.TrueFirst(a.source != nil, b.source != nil) })
	for i, v := range variants {
		note := ""
		if i > 0 {
			note = "differs"
			if compareVersions(v, variants[0]) < 0 {
				note = "older"
			}
		}
		for _, s := range v.servers {
			finding.Related = append(finding.Related, Related{Server: s, Runs: v.label, Note: note})
		}
	}
	return finding
}

// pickSources gives each variant a copy that nothing speaks against: one that loads and needs no bridge, if there is one.
func pickSources(facts *Facts, variants []*variant) {
	anyIsOn := slices.ContainsFunc(variants, func(v *variant) bool { return slices.ContainsFunc(v.servers, (*inventory.Server).Enabled) })
	isFit := func(s *inventory.Server) bool {
		return (s.Enabled() || !anyIsOn) && !s.Refused() && len(AgainstSpread(facts.Machine, s.Merged())) == 0 &&
			(facts.IsDenied == nil || !facts.IsDenied(s))
	}
	isDirect := func(s *inventory.Server) bool { return s.LoadsSomewhere() && s.Plain().Launch.RemoteURL == "" }
	for _, v := range variants {
		choices := slices.Clone(v.servers)
		slices.SortStableFunc(choices, func(a, b *inventory.Server) int { return lists.TrueFirst(isDirect(a), isDirect(b)) })
		if i := slices.IndexFunc(choices, isFit); i >= 0 {
			v.source = choices[i]
		}
	}
}

// AgainstSpread lists the findings for which an entry is not copied. A copy gets neither its secrets nor its spelling.
func AgainstSpread(m host.Machine, s *inventory.Server) []Finding {
	fault, _ := s.CommandFault()
	return slices.DeleteFunc(OnItsOwn(m, s), func(f Finding) bool {
		if f.Rule.Is(Spelling) {
			return !fault.Stops() || f.Subject != fault.Subject
		}
		return f.Rule.Is(Secret) || f.Severity < High && !f.Rule.Is(Flaw)
	})
}

func (v *variant) isPinned() bool { return v.servers[0].Launch.Pinned }

// isSound puts the finding on a dangerous copy.
func (v *variant) isSound(facts *Facts) bool {
	s := v.servers[0]
	return len(s.Launch.Dangers) == 0 && !slices.ContainsFunc(s.Launch.Packages(), func(pkg launch.Package) bool {
		_, malicious := facts.advisories().Malware(pkg)
		return malicious || imitated(pkg) != ""
	})
}

func compareVersions(a, b *variant) int {
	x, y := a.servers[0].Launch.Package, b.servers[0].Launch.Package
	if x == nil || y == nil || !x.Pinned || !y.Pinned || x.Key() != y.Key() {
		return 0
	}
	order, _ := advisory.Compare(x.Ecosystem, x.Version, y.Version)
	return order
}
