package upstream

import (
	"cmp"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"deps.dev/util/semver"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
)

// Launcher is how an entry starts a package. The zero value is a package that no entry names.
type Launcher struct {
	// Name is npx, uvx or pipx for those and their like, or any other word. Given holds its options, each with its dashes, and the entry's variables.
	Name  string
	Given []launch.Variable
	// InCheckout lets the project's .npmrc choose among versions, which it may not for the user's own entries.
	InCheckout bool
}

// ChoosesVersion reports whether an option or a variable bears on which version a launcher picks.
func ChoosesVersion(name string) bool {
	if key, ok := npmKey(name); ok {
		name = "--" + key
	}
	return slices.Contains(strings.Fields(`--tag --before --min-release-age -p --python --prerelease --exclude-newer --resolution
		UV_PYTHON UV_PRERELEASE UV_EXCLUDE_NEWER UV_RESOLUTION PIP_PRE --pip-args`), name)
}

// given is the value of the first of the names that the entry has.
func (l Launcher) given(names ...string) string {
	for _, name := range names {
		for _, v := range slices.Backward(l.Given) {
			if strings.EqualFold(v.Name, name) {
				return v.Value
			}
		}
	}
	return ""
}

// NPMPicker chooses among a package's versions as npm-pick-manifest does.
type NPMPicker struct {
	*NPMPackage
	npm *NPM
	tag string
	// before is the time after which npm takes no release, or zero.
	before time.Time
	// isPlain is set for pnpm, Yarn, Bun and Deno, which are taken to go by tags and ranges alone.
	isPlain bool
}

// Picker applies the settings of an entry, and then those of npm, to a package.
func (n *NPM) Picker(p *NPMPackage, l Launcher) NPMPicker {
	picker := NPMPicker{NPMPackage: p, npm: n, isPlain: l.Name != "" && l.Name != "npx"}
	layers := []map[string]string{{}, {}}
	for _, v := range l.Given {
		if key, isVariable := npmKey(v.Name); isVariable {
			layers[1][key] = v.Value
		} else {
			layers[0][strings.TrimPrefix(v.Name, "--")] = v.Value
		}
	}
	for _, source := range n.sources() {
		if source.projectFile == "" || l.InCheckout {
			layers = append(layers, source.settings)
		}
	}
	for _, settings := range slices.Backward(layers) {
		picker.tag = cmp.Or(settings["tag"], picker.tag)
		days, err := strconv.ParseFloat(settings["min-release-age"], 64)
		switch {
		case settings["before"] != "":
			picker.before = parseDate(settings["before"], time.UTC)
		case err == nil && !advisory.Before(launch.NPM, n.version(), "11.10.0") && !isExcluded(layers, p.Name):
			picker.before = n.now().Add(-time.Duration(days * float64(24*time.Hour)))
		}
	}
	if picker.isPlain {
		picker.tag, picker.before = "", time.Time{}
	}
	picker.tag = cmp.Or(picker.tag, "latest")
	return picker
}

// ProjectChooses reports whether the project's .npmrc bears on which version npm picks.
func (n *NPM) ProjectChooses() bool {
	return slices.ContainsFunc(n.sources(), func(source npmSource) bool {
		return source.projectFile != "" && source.settings["tag"]+source.settings["before"]+source.settings["min-release-age"] != ""
	})
}

func isExcluded(layers []map[string]string, name string) bool {
	return slices.ContainsFunc(layers, func(settings map[string]string) bool {
		return slices.ContainsFunc(strings.Fields(settings["min-release-age-exclude"]), func(pattern string) bool {
			matches, _ := path.Match(pattern, name)
			return matches
		})
	})
}

// parseDate gives zero for what is neither a time nor a day.
func parseDate(text string, zone *time.Location) time.Time {
	date, err := time.Parse(time.RFC3339, text)
	if err != nil {
		date, _ = time.ParseInLocation(time.DateOnly, text, zone)
	}
	return date
}

// Pick gives the version that a tag, a range or no spec at all leads to, or "".
func (p NPMPicker) Pick(spec string) string {
	if tagged := p.Tags[spec]; tagged != "" && p.isTooNew(tagged) {
		spec = "<=" + tagged
	} else if tagged != "" {
		return tagged
	}
	isAny := spec == "" || spec == "*"
	wanted, err := semver.NPM.ParseConstraint(cmp.Or(spec, "*"))
	if err != nil {
		return ""
	}
	usual := p.Tags[p.tag]
	if usual != "" && (isAny || wanted.Match(usual)) && (p.isPlain || p.Objection(usual) == "") {
		return usual
	}
	best, bestRank := "", -1
	for version := range p.versions {
		if !wanted.Match(version) || p.isTooNew(version) {
			continue
		}
		rank := p.rank(version)
		if rank > bestRank || rank == bestRank && advisory.Before(launch.NPM, best, version) {
			best, bestRank = version, rank
		}
	}
	return best
}

// rank puts a release that suits this Node above one that is merely not deprecated.
func (p NPMPicker) rank(version string) (rank int) {
	if p.isPlain {
		return 0
	}
	release, _ := p.Release(version) // one that cannot be read fails where it is checked
	if release.Deprecated == "" {
		rank++
	}
	if p.Unsuited(version) == "" {
		rank += 2
	}
	return rank
}

func (p NPMPicker) isTooNew(version string) bool {
	return !p.before.IsZero() && p.Published(version).After(p.before)
}

// Objection says why npm would rather take another version, to follow "it", or gives "".
func (p NPMPicker) Objection(version string) string {
	release, _ := p.Release(version)
	switch {
	case p.isTooNew(version):
		return "is newer than npm's before or min-release-age allows"
	case release.Deprecated != "":
		return "is deprecated"
	}
	return p.Unsuited(version)
}

// Unsuited says which of a version's engines this machine lacks, to follow "it", or gives "".
func (p NPMPicker) Unsuited(version string) string {
	release, _ := p.Release(version)
	for _, engine := range []struct {
		key, name string
		version   func() string
	}{{"node", "Node", p.npm.node}, {"npm", "npm", p.npm.version}} {
		needed := string(release.engines[engine.key])
		if needed == "" {
			continue
		}
		have, err := semver.NPM.Parse(strings.TrimPrefix(engine.version(), "v"))
		if err != nil {
			continue
		}
		if wanted, err := semver.NPM.ParseConstraint(needed); err != nil || !wanted.MatchVersionPrerelease(have) {
			return "needs " + engine.name + " " + needed + ", and this is " + have.String()
		}
	}
	return ""
}

// npmVersion is that of the user's npm, or "".
func npmVersion(m host.Machine) string {
	dir := npmFolder(m)
	if dir == "" {
		return askProgram(m, "npm", "--version")
	}
	var manifest struct{ Version string }
	text, _ := os.ReadFile(filepath.Join(dir, "package.json"))
	_ = json.Unmarshal(text, &manifest)
	return manifest.Version
}
