package rule

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// variant is the copies of a server that agree with each other.
type variant struct {
	label   string
	servers []*inventory.Server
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
	for _, aspect := range []struct {
		name    string
		differs bool
	}{{"transport", place || transport}, {"URL", address && !place}, {"command line", line && !place}, {"version", version && !line}, {"env keys", env}} {
		if aspect.differs {
			aspects = append(aspects, aspect.name)
		}
	}
	if len(aspects) == 0 {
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
			command, args := merged.Shown()
			parts = append(parts, strings.Join(append([]string{command}, args...), " "))
		case version:
			parts = append(parts, merged.Mask(cmp.Or(signature.Version, "unpinned")))
		}
		if env {
			parts = append(parts, "env: "+merged.Mask(cmp.Or(strings.Join(signature.Env, ", "), "none")))
		}
		key := fmt.Sprint(signature.Endpoint, "\n", signature.Transport, "\n", signature.Line, "\n", signature.Version, signature.Env)
		if byKey[key] == nil {
			byKey[key] = &variant{label: strings.Join(parts, "; ")}
			variants = append(variants, byKey[key])
		}
		byKey[key].servers = append(byKey[key].servers, s)
	}
	if env {
		// A sync keeps what belongs to a wrapper, so only one from that copy ends the difference.
		slices.SortStableFunc(variants, func(a, b *variant) int { return compareBool(b.hasWrapperValues(), a.hasWrapperValues()) })
	}
	return variants, aspects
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

// describeVariants puts the variant to keep first, marks the others, and places the finding on one of those.
func describeVariants(variants []*variant) Finding {
	slices.SortStableFunc(variants, func(a, b *variant) int {
		return cmp.Or(
			compareBool(b.isSound(), a.isSound()), compareVersions(b, a), compareBool(b.isPinned(), a.isPinned()),
			cmp.Compare(len(b.servers), len(a.servers)),
		)
	})
	finding := Finding{Server: variants[1].servers[0]}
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

// model is the copy to sync from: one that loads and needs no bridge, if there is one.
func (v *variant) model() *inventory.Server {
	i := slices.IndexFunc(v.servers, func(s *inventory.Server) bool { return s.LoadsSomewhere() && s.Launch.RemoteURL == "" })
	return v.servers[max(i, 0)]
}

func (v *variant) isPinned() bool { return v.servers[0].Launch.Pinned }

// isSound keeps a dangerous copy from being offered as the one to spread.
func (v *variant) isSound() bool {
	s := v.servers[0]
	return len(s.Launch.Dangers) == 0 && !slices.ContainsFunc(s.Launch.Packages(), func(pkg launch.Package) bool {
		_, malicious := advisory.Malware(pkg)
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

func compareBool(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
