package rule

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var configDrift = Rule{
	ID: "config-drift", Severity: Medium, Traits: Drift,
	Summary: "differs from its copies in other clients",
	Fires:   "One name in two or more clients with a different transport, command, arguments, URL or env keys, and one package pinned at different versions under any names.",
	Quiet:   "Dialect: `${X}` and `${env:X}`, `cmd /c`, `-y`, `pkg` and `pkg@latest`, `${workspaceFolder}/x` and `./x`, `--x=y` and `--x y`, Codex's `env_vars`, a bridge to the same URL. A wrapper such as `op run` or `mcpvet run`, unless it moves the server as `ssh`, `wsl` and `sudo` do. Variables left to an `envFile` or to a wrapper such as `doppler run`. Env values, and entries of different projects.",
	Why:     "A fix or an upgrade that reached one client has missed the others.",
	Advice:  "Choose the right copy, and bring the others into line. Where they differ on purpose, align only the version, and accept the rest with the `[[ignore]]` that the finding shows.",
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
		// The user's own copies are compared anew for each named project.
		return oncePerSubject(findings)
	},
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
	shown := map[int][]*inventory.Server{}
	for _, s := range group {
		for _, finding := range reported[s] {
			shown[finding] = append(shown[finding], s)
		}
	}
	versions := len(groupBy(group, pinnedVersion))
	for _, servers := range shown {
		if len(groupBy(servers, pinnedVersion)) == versions {
			return true
		}
	}
	return false
}

func pinnedVersion(s *inventory.Server) string {
	return strings.TrimPrefix(s.Launch.Package.Version, "v")
}

// groupBy leaves out the entries whose key is empty.
func groupBy(servers []*inventory.Server, keyOf func(*inventory.Server) string) [][]*inventory.Server {
	return slices.DeleteFunc(lists.GroupBy(servers, keyOf), func(group []*inventory.Server) bool { return keyOf(group[0]) == "" })
}

// coexisting groups the entries that share a key and apply in one project.
func coexisting(facts *Facts, keyOf func(*inventory.Server) string) [][]*inventory.Server {
	isPassedOver := func(s *inventory.Server) bool { return s.Ignored || s.HiddenBy != nil || s.Merged().Transport == "" }
	var groups [][]*inventory.Server
	for _, copies := range groupBy(slices.DeleteFunc(slices.Clone(facts.Servers), isPassedOver), keyOf) {
		if len(copies) > 1 {
			groups = append(groups, byWorkspace(copies)...)
		}
	}
	return groups
}

func byWorkspace(servers []*inventory.Server) [][]*inventory.Server {
	everywhere := slices.DeleteFunc(slices.Clone(servers), func(s *inventory.Server) bool { return s.Workspace != "" })
	groups := groupBy(servers, func(s *inventory.Server) string { return s.Workspace })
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
	finding := describeVariants(facts, variants)
	finding.Message = "its copies differ in " + joinAnd(aspects)
	finding.Acceptable = differenceOf(facts.Machine, group)
	finding.Lifts = slices.Equal(aspects, []string{"version"}) && canLift(group)
	floats := func(v *variant) bool {
		s := v.servers[0].Merged()
		return !v.isPinned() && isEditable(s) && !s.Declared && repinnable(s, *s.Launch.Package) != nil
	}
	switch apart := apartInVersion(variants); {
	case apart == nil:
		finding.Remedy, finding.Difference = syncFrom(variants[0].source, ""), finding.Acceptable
	case apart[0].source == nil || !apart[0].source.Merged().Launch.Package.Pinned:
		finding.Remedy = noSoundVersion
	case slices.ContainsFunc(apart, floats):
		// Any pin may be older than what that copy runs now.
		finding.Remedy = "mcpvet fix pins what runs now, and lifts the older copies"
	default:
		finding.Remedy = syncFrom(apart[0].source, " --version-only")
	}
	return finding, true
}

// canLift reports whether a copy can be pinned, or follow another's later pin. A checkout's pin moves none of the user's.
func canLift(group []*inventory.Server) bool {
	if slices.ContainsFunc(group, func(s *inventory.Server) bool { return s.Launch.Package == nil }) {
		return false
	}
	// One copy stands for all that are alike, of which there may be thousands.
	copies := groupBy(group, func(s *inventory.Server) string { return fmt.Sprint(s.Launch.Package.Spec, s.Checkout) })
	return slices.ContainsFunc(group, func(s *inventory.Server) bool {
		pkg := *s.Launch.Package
		isAhead := func(alike []*inventory.Server) bool {
			return (s.Checkout || !alike[0].Checkout) && succeeds(pkg, *alike[0].Launch.Package)
		}
		return isEditable(s) && repinnable(s, pkg) != nil && (!pkg.Pinned && !s.Declared || slices.ContainsFunc(copies, isAhead))
	})
}

// succeeds reports whether later is pinned to a later stable release of the same series.
func succeeds(pkg, later launch.Package) bool {
	ecosystem := pkg.Ecosystem
	return later.Pinned && later.Key() == pkg.Key() && advisory.Before(ecosystem, pkg.Version, later.Version) &&
		!advisory.IsPrerelease(ecosystem, later.Version) && advisory.Series(ecosystem, pkg.Version) == advisory.Series(ecosystem, later.Version)
}

const noSoundVersion = "no copy has a sound pin to take; mcpvet fix looks for one"

func syncFrom(source *inventory.Server, flags string) string {
	if source == nil {
		return "no copy is fit to spread; mend their other findings first"
	}
	return "mcpvet sync " + launch.Join([]string{source.Label()}) + " --from " + source.Client.ID + flags
}

func byVersion(facts *Facts, group []*inventory.Server) (Finding, bool) {
	var variants []*variant
	for _, servers := range groupBy(group, pinnedVersion) {
		variants = append(variants, &variant{label: pinnedVersion(servers[0]), servers: servers})
	}
	if len(variants) < 2 {
		return Finding{}, false
	}
	finding := describeVariants(facts, variants)
	pkg := variants[0].servers[0].Launch.Package
	finding.Subject, finding.Lifts = pkg.Key(), canLift(group)
	finding.Message = pkg.Name + " is pinned at different versions"
	finding.Remedy = noSoundVersion
	if variants[0].source != nil {
		finding.Remedy = fmt.Sprintf("write %q in each", finding.Server.Launch.Package.WithVersion(pkg.Version))
	}
	return finding, true
}
