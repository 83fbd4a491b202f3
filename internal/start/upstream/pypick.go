package upstream

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"deps.dev/util/semver"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
)

// mostOutlines bounds the releases that are asked for one by one, where a project's page lists no files.
const mostOutlines = 100

// PyPIPicker chooses among a project's versions as uv or pip does.
type PyPIPicker struct {
	*PyPIProject
	pypi *PyPI
	// python gives the version that would run it, or "".
	python                 func() string
	prerelease, resolution string
	// cutoff is the time after which uv takes no file, or zero.
	cutoff time.Time
}

// Picker applies the settings of an entry, and then those of its installer, to a project.
func (p *PyPI) Picker(project *PyPIProject, l Launcher) PyPIPicker {
	in := project.by
	picker := PyPIPicker{
		PyPIProject: project, pypi: p, python: p.uvPython,
		prerelease: cmp.Or(l.given("--prerelease", "UV_PRERELEASE"), in.prerelease), resolution: cmp.Or(l.given("--resolution", "UV_RESOLUTION"), in.resolution),
		cutoff: parseCutoff(cmp.Or(l.given("--exclude-newer", "UV_EXCLUDE_NEWER"), in.cutoff), p.now()),
	}
	if in.isPip {
		picker.python = p.python
		if isOn(l.given("PIP_PRE")) || slices.Contains(strings.Fields(l.given("--pip-args")), "--pre") {
			picker.prerelease = "allow"
		}
	}
	if asked := l.given("--python", "-p", "UV_PYTHON"); asked != "" {
		picker.python = func() string { return pythonNamed(asked) }
	}
	return picker
}

// ForAnyMachine leaves out all that this machine has and is set to.
func (p PyPIPicker) ForAnyMachine() PyPIPicker {
	return PyPIPicker{PyPIProject: p.PyPIProject, pypi: p.pypi, python: func() string { return "" }}
}

// parseCutoff reads a time, a day, which counts whole, or an age such as "7 days" or P7D.
func parseCutoff(text string, now time.Time) time.Time {
	if date := parseDate(text, now.Location()); len(text) == len(time.DateOnly) && !date.IsZero() {
		return date.AddDate(0, 0, 1)
	} else if !date.IsZero() {
		return date
	}
	age := strings.TrimLeft(strings.ToLower(text), "pt")
	unit := strings.TrimLeft(age, "0123456789 ")
	count, err := strconv.Atoi(strings.TrimSpace(strings.TrimSuffix(age, unit)))
	hours := map[string]int{"h": 1, "d": 24, "w": 7 * 24}[unit[:min(1, len(unit))]]
	if err != nil || hours == 0 {
		return time.Time{}
	}
	return now.Add(-time.Duration(count*hours) * time.Hour)
}

// pythonNamed reads the version in a request such as 3.12 or /usr/bin/python3.12, and runs nothing. A series stands for
// its last release.
func pythonNamed(request string) string {
	version := request[len(strings.TrimRight(request, "0123456789.")):]
	switch dots := strings.Count(version, "."); {
	case strings.ContainsAny(request, "<>") || dots == 0:
		return ""
	case dots == 1:
		return version + ".99"
	}
	return version
}

func askPython(m host.Machine) string {
	answer := cmp.Or(askProgram(m, "python3", "--version"), askProgram(m, "python", "--version"))
	return strings.TrimPrefix(answer, "Python ")
}

// askUVForPython gives "" where uv has none yet, and would download the newest.
func askUVForPython(m host.Machine) string {
	if _, found := m.LookPath("uv"); !found {
		return askPython(m)
	}
	if asked := m.Getenv("UV_PYTHON"); pythonNamed(asked) != "" {
		return pythonNamed(asked)
	}
	return askProgram(m, "uv", "python", "find", "--system", "--no-project", "--show-version", "--no-cache", "--offline")
}

// Outline is a release with its files, for as few requests as can be.
func (p PyPIPicker) Outline(ctx context.Context, version string) (PyPIRelease, error) {
	if release := p.outline(version); len(release.Files) > 0 || p.IsElsewhere {
		return release, nil
	}
	return p.pypi.ReleaseOf(ctx, p.PyPIProject, version)
}

// Pick gives the version that a range, or no spec at all, leads to, or "". It says why the first in line was passed over.
func (p PyPIPicker) Pick(ctx context.Context, spec string) (version, passed string, err error) {
	if spec == "latest" {
		// uv then asks for that very release, and fetches the Python that it needs.
		spec, p.python = "", func() string { return "" }
	}
	candidates := p.candidates(spec)
	// With no release for the Python at hand, uv fetches a later Python.
	forLaterPython := ""
	for i, version := range candidates {
		if i == mostOutlines && len(p.files) == 0 {
			return "", "", fmt.Errorf("none of its %d newest releases can be taken; name a version", mostOutlines)
		}
		release, err := p.Outline(ctx, version)
		if err != nil {
			return "", "", err
		}
		objection := p.Objection(release)
		if objection == "" {
			return version, passed, nil
		}
		if objection == p.Unsuited(release) && !p.by.isPip {
			forLaterPython = cmp.Or(forLaterPython, version)
		}
		passed = cmp.Or(passed, version+" "+objection)
	}
	if forLaterPython != "" {
		passed = ""
	}
	return forLaterPython, passed, nil
}

// candidates are the versions in a range, in the order in which they are tried. Pre-releases come last, unless
// a setting allows them or, for pip, the range names one.
func (p PyPIPicker) candidates(spec string) []string {
	var stable, early []string
	isEarlyWanted := p.prerelease == "allow" || p.by.isPip && slices.ContainsFunc(strings.Split(spec, ","), func(clause string) bool {
		return !strings.HasPrefix(strings.TrimSpace(clause), "!") && advisory.IsPrerelease(launch.PyPI, strings.TrimLeft(clause, "<>=~ "))
	})
	for _, version := range p.Versions {
		switch {
		case !launch.IsExact(launch.PyPI, version) || !inPythonRange(spec, version):
		case isEarlyWanted || !advisory.IsPrerelease(launch.PyPI, version):
			stable = append(stable, version)
		case p.prerelease != "disallow":
			early = append(early, version)
		}
	}
	if strings.HasPrefix(p.resolution, "lowest") {
		slices.Reverse(stable)
		slices.Reverse(early)
	}
	return append(stable, early...)
}

func inPythonRange(spec, version string) bool {
	if spec == "" {
		return true
	}
	if !strings.ContainsAny(spec[:1], "<>=!~") {
		spec = "==" + spec
	}
	wanted, errSpec := semver.PyPI.ParseConstraint(spec)
	have, errVersion := semver.PyPI.Parse(version)
	return errSpec == nil && errVersion == nil && wanted.MatchVersionPrerelease(have)
}

// Objection says why the installer would rather take another version, to follow "it", or gives "".
func (p PyPIPicker) Objection(release PyPIRelease) string {
	isInTime := func(file PyPIFile) bool { return file.Uploaded.Before(p.cutoff) }
	switch {
	case release.Yanked || len(release.Files) == 0:
		return "is yanked"
	case !p.cutoff.IsZero() && !slices.ContainsFunc(release.Files, isInTime):
		return "is newer than uv's exclude-newer allows"
	}
	return p.Unsuited(release)
}

// Unsuited says which Python a release needs in place of this machine's, to follow "it", or gives "".
func (p PyPIPicker) Unsuited(release PyPIRelease) string {
	for clause := range strings.SplitSeq(release.Python, ",") {
		clause = strings.TrimSpace(clause)
		// uv looks only at the lower bound.
		if bound, isSeries := strings.CutPrefix(clause, "~="); !p.by.isPip && (isSeries || strings.HasPrefix(clause, "==")) {
			clause = ">=" + strings.Trim(bound, "=.* ")
		}
		if _, err := semver.PyPI.ParseConstraint(clause); clause == "" || err != nil || !p.by.isPip && clause[0] != '>' {
			continue
		}
		if have := p.python(); launch.IsExact(launch.PyPI, have) && !inPythonRange(clause, have) {
			return "needs Python " + release.Python + ", and this is " + strings.TrimSuffix(have, ".99")
		}
	}
	return ""
}
