package rule

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var configDrift = Rule{
	ID: "config-drift", Severity: Medium, Traits: Drift,
	Summary: "differs from its copies in other clients",
	Fires:   "One name in two or more clients with a different transport, command, arguments, URL or env keys, and one package pinned at different versions under any names.",
	Quiet:   "Dialect: `${X}` and `${env:X}`, `cmd /c`, `-y`, `pkg` and `pkg@latest`, `${workspaceFolder}/x` and `./x`, `--x=y` and `--x y`, Codex's `env_vars`, a bridge to the same URL. A wrapper such as `op run` or `mcpvet run`, unless it moves the server as `ssh`, `wsl` and `sudo` do. Variables left to an `envFile` or to a wrapper such as `doppler run`. Env values, and entries of different projects.",
	Why:     "A fix or an upgrade that reached one client has missed the others.",
	Advice:  "Choose the right copy, and bring the others into line.",
	whole: func(facts *Facts) []Finding {
		var findings []Finding
		reported := map[*inventory.Server][]int{}
		for _, group := range coexisting(facts, func(s *inventory.Server) string { return s.Name }) {
			if finding, drifted := drift(facts, group, byLaunch); drifted {
				findings = append(findings, finding)
				for _, s := range group {
					reported[s] = append(reported[s], len(findings))
				}
			}
		}
		for _, group := range coexisting(facts, pinnedPackage) {
			if finding, drifted := drift(facts, group, byVersion); drifted && !explained(group, reported) {
				findings = append(findings, finding)
			}
		}
		return oncePerEntry(findings)
	},
}

// oncePerEntry drops the repeats that arise where the user's own copies are compared anew for each named project.
func oncePerEntry(findings []Finding) []Finding {
	type key struct {
		server  *inventory.Server
		subject string
	}
	seen := map[key]bool{}
	return slices.DeleteFunc(findings, func(f Finding) bool {
		repeated := seen[key{f.Server, f.Subject}]
		seen[key{f.Server, f.Subject}] = true
		return repeated
	})
}

func pinnedPackage(s *inventory.Server) string {
	if pkg := s.Launch.Package; pkg != nil && pkg.Pinned {
		// A digest and a tag may well name the same image.
		return pkg.Key() + " " + strconv.FormatBool(strings.HasPrefix(pkg.Version, "sha256:"))
	}
	return ""
}

// explained reports whether one finding about a name already shows every version in the group.
func explained(group []*inventory.Server, reported map[*inventory.Server][]int) bool {
	all, shown := map[string]bool{}, map[int]map[string]bool{}
	for _, s := range group {
		version := strings.TrimPrefix(s.Launch.Package.Version, "v")
		all[version] = true
		for _, finding := range reported[s] {
			if shown[finding] == nil {
				shown[finding] = map[string]bool{}
			}
			shown[finding][version] = true
		}
	}
	for _, versions := range shown {
		if len(versions) == len(all) {
			return true
		}
	}
	return false
}

// coexisting groups the entries that share a key and apply in one project. An empty key leaves an entry out.
func coexisting(facts *Facts, keyOf func(*inventory.Server) string) [][]*inventory.Server {
	var keys []string
	byKey := map[string][]*inventory.Server{}
	for _, s := range facts.Servers {
		key := keyOf(s)
		if key == "" || s.Ignored || s.HiddenBy != nil || s.Merged().Transport == "" {
			continue
		}
		if byKey[key] == nil {
			keys = append(keys, key)
		}
		byKey[key] = append(byKey[key], s)
	}
	var groups [][]*inventory.Server
	for _, key := range keys {
		if len(byKey[key]) > 1 {
			groups = append(groups, byWorkspace(byKey[key])...)
		}
	}
	return groups
}

func byWorkspace(servers []*inventory.Server) [][]*inventory.Server {
	var everywhere []*inventory.Server
	var groups [][]*inventory.Server
	index := map[string]int{}
	for _, s := range servers {
		if s.Workspace == "" {
			everywhere = append(everywhere, s)
			continue
		}
		if _, seen := index[s.Workspace]; !seen {
			index[s.Workspace] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[s.Workspace]] = append(groups[index[s.Workspace]], s)
	}
	joined := false
	for i, group := range groups {
		if !group[0].Elsewhere {
			groups[i], joined = slices.Concat(everywhere, group), true
		}
	}
	if !joined {
		groups = append(groups, everywhere)
	}
	return groups
}

// drift compares the enabled copies, and failing that all of them, which matters less.
func drift(facts *Facts, group []*inventory.Server, compare func(*Facts, []*inventory.Server) (Finding, bool)) (Finding, bool) {
	enabled := slices.DeleteFunc(slices.Clone(group), func(s *inventory.Server) bool { return !s.Enabled() })
	if finding, drifted := compare(facts, enabled); drifted || len(enabled) == len(group) {
		return finding, drifted
	}
	finding, drifted := compare(facts, group)
	finding.Severity = Low
	return finding, drifted
}

func byLaunch(facts *Facts, group []*inventory.Server) (Finding, bool) {
	if !slices.ContainsFunc(group, func(s *inventory.Server) bool { return s.Client != group[0].Client }) {
		return Finding{}, false
	}
	variants, aspects := variantsOf(facts.Machine, group)
	if len(variants) < 2 {
		return Finding{}, false
	}
	finding := describeVariants(variants)
	finding.Message = "its copies differ in " + joinAnd(aspects)
	finding.Remedy = "mcpvet sync " + launch.Join([]string{finding.Server.Label()}) + " --from " + variants[0].model().Client.ID
	return finding, true
}

func byVersion(_ *Facts, group []*inventory.Server) (Finding, bool) {
	var variants variantList
	for _, s := range group {
		version := strings.TrimPrefix(s.Launch.Package.Version, "v")
		variants.add(s, version, version)
	}
	if len(variants.list) < 2 {
		return Finding{}, false
	}
	finding := describeVariants(variants.list)
	pkg := variants.list[0].servers[0].Launch.Package
	finding.Subject = pkg.Key()
	finding.Message = pkg.Name + " is pinned at different versions"
	finding.Remedy = fmt.Sprintf("write %q in each", finding.Server.Launch.Package.WithVersion(pkg.Version))
	return finding, true
}
