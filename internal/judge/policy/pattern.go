package policy

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"
	"unicode"

	"deps.dev/util/semver"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// packagePattern is ECOSYSTEM:NAME[@VERSIONS].
type packagePattern struct {
	source
	text, ecosystem, name string
	// versions is a range where constraint is set, and otherwise a tag, digest or ref that may hold *.
	versions   string
	constraint *semver.Constraint
}

func parsePackage(text string) (packagePattern, error) {
	if text == "*" {
		return packagePattern{text: text, ecosystem: "*", name: "*"}, nil
	}
	ecosystem, rest, _ := strings.Cut(text, ":")
	p := packagePattern{text: text, ecosystem: strings.ToLower(ecosystem)}
	if !slices.Contains([]string{launch.NPM, launch.PyPI, launch.OCI, launch.Git, launch.Other}, p.ecosystem) {
		return p, errors.New("must start with npm:, pypi:, oci:, git: or other:, as in npm:NAME")
	}
	name, versions := cutVersions(p.ecosystem, strings.TrimSpace(rest))
	p.name, p.versions = canonical(p.ecosystem, strings.TrimSpace(name)), strings.TrimSpace(versions)
	switch {
	case p.name == "" || strings.ContainsFunc(p.name, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;?[]{}", r) }):
		return p, errors.New("must name one package, with * as the only wildcard")
	case p.versions == "" || p.versions == "*":
		p.versions = ""
		return p, nil
	case p.ecosystem == launch.NPM || p.ecosystem == launch.PyPI || p.ecosystem == launch.OCI && strings.ContainsAny(p.versions[:1], "<>=^~"):
		return p, p.parseRange()
	}
	return p, nil
}

// cutVersions also takes each ecosystem's own spelling: pkg>=1.2 and image:tag.
func cutVersions(ecosystem, text string) (name, versions string) {
	if at := strings.IndexAny(text[min(1, len(text)):], "@<>=!~^") + 1; at > 0 && ecosystem != launch.Git && ecosystem != launch.Other {
		text, versions = text[:at], strings.TrimPrefix(text[at:], "@")
	} else if at := strings.LastIndexByte(text, '@'); at > strings.LastIndexByte(text, '/') && at > 0 {
		text, versions = text[:at], text[at+1:]
	}
	if colon := strings.LastIndexByte(text, ':'); ecosystem == launch.OCI && colon > strings.LastIndexByte(text, '/') {
		return text[:colon], cmp.Or(versions, text[colon+1:])
	}
	return text, versions
}

func canonical(ecosystem, name string) string {
	return strings.ToLower(launch.CanonicalName(ecosystem, name))
}

func (p *packagePattern) system() semver.System {
	if p.ecosystem == launch.PyPI {
		return semver.PyPI
	}
	return semver.NPM
}

func (p *packagePattern) parseRange() (err error) {
	versions, example := p.versions, ">=1.2.0 <2"
	if p.ecosystem == launch.PyPI {
		example = ">=1.2,<2"
		if unicode.IsDigit(rune(versions[0])) {
			versions = "==" + versions
		}
	}
	p.constraint, err = p.system().ParseConstraint(versions)
	if err != nil || p.constraint.Set().Empty() {
		return errors.New("has a range that no version can meet; write one like " + example)
	}
	return nil
}

func (p packagePattern) names(pkg launch.Package) bool {
	return client.Match(p.ecosystem, pkg.Ecosystem) && client.Match(p.name, canonical(pkg.Ecosystem, pkg.Name))
}

// covers reports whether the package's version is among the pattern's. That is not known for one that may move.
func (p packagePattern) covers(pkg launch.Package) (covered, known bool) {
	switch {
	case p.versions == "":
		return true, true
	case p.constraint == nil:
		version := pkg.Version
		if version == "" && pkg.Ecosystem == launch.OCI {
			version = "latest"
		}
		covered = client.Match(p.versions, version)
		return covered, covered || pkg.Pinned
	}
	text := strings.TrimLeft(pkg.Version, "=v")
	if pkg.Ecosystem == launch.OCI {
		text, _, _ = strings.Cut(text, "-") // 1.2.0-alpine is 1.2.0
	}
	version, err := p.system().Parse(text)
	if err != nil || !pkg.Pinned {
		return false, false
	}
	return p.constraint.MatchVersionPrerelease(version), true
}

// hostPattern is a host name that may hold *, and perhaps a port.
type hostPattern struct {
	source
	text, name, port string
}

func parseHost(text string) (hostPattern, error) {
	name, port := cutPort(strings.ToLower(text))
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("/@,;?", r) }) ||
		name == "" || name[0] == '.' || strings.Trim(port, "0123456789") != "" {
		return hostPattern{}, errors.New("must be a host alone, such as mcp.example.com, *.example.com or [::1]:8080")
	}
	return hostPattern{text: text, name: name, port: port}, nil
}

func cutPort(authority string) (name, port string) {
	name = authority
	if colon := strings.LastIndexByte(authority, ':'); colon > strings.LastIndexAny(authority, "]}") {
		name, port = authority[:colon], authority[colon+1:]
	}
	return strings.TrimSuffix(name, "."), port
}

// address is where a URL leads. It is not known where a variable supplies any part of the host.
type address struct {
	name, port string
	known      bool
}

// addressOf reads a URL as a client's parser does: a backslash ends the host too, and credentials are no part of it.
func addressOf(url string) address {
	scheme, rest, found := strings.Cut(strings.ToLower(strings.TrimSpace(url)), "://")
	if !found || strings.ContainsAny(scheme, "${%") {
		return address{}
	}
	rest = strings.TrimLeft(rest, `/\`)
	rest = rest[:strings.IndexAny(rest+"/", `/\?#`)]
	name, port := cutPort(rest[strings.LastIndexByte(rest, '@')+1:])
	if port == "" {
		port = "443"
		if scheme == "http" || scheme == "ws" {
			port = "80"
		}
	}
	// Clients decode escapes and fold other scripts, so such a name may be any host.
	plain := name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789.-_[]:") == ""
	if !plain {
		return address{}
	}
	return address{name, strings.TrimLeft(port, "0"), true}
}

func (p hostPattern) matches(a address) bool {
	return (a.known || p.name == "*") && client.Match(p.name, a.name) && (p.port == "" || p.port == a.port)
}

// commandPattern is a program and perhaps its first arguments, each of which may hold *.
type commandPattern struct {
	source
	text  string
	words []string
}

func parseCommand(text string) (commandPattern, error) {
	words, err := launch.Split(slashed(text))
	if err != nil || len(words) == 0 {
		return commandPattern{}, errors.New("must be one program, and perhaps its first arguments")
	}
	return commandPattern{text: text, words: words}, nil
}

// matches takes a bare name for that program in any folder.
func (p commandPattern) matches(words []string) bool {
	if len(words) < len(p.words) {
		return false
	}
	for i, pattern := range p.words {
		pattern, word := cleaned(pattern), cleaned(words[i])
		if i == 0 && !strings.Contains(p.words[0], "/") {
			pattern, word = launch.ProgramName(pattern), launch.ProgramName(word)
		}
		if !client.Match(pattern, word) {
			return false
		}
	}
	return true
}

// admits is matches for an allow list, where a bare name must not stand for a checkout's own ./bin/node.
func (p commandPattern) admits(words []string) bool {
	namesFolder := p.words[0] == "*" || strings.Contains(p.words[0], "/")
	return p.matches(words) && (namesFolder || !isRelative(words[0]))
}

func isRelative(program string) bool {
	program = slashed(program)
	return strings.Contains(program, "/") && program[0] != '/' && !strings.HasPrefix(program[1:], ":/")
}

// mayComeWithCheckout reports whether a program's path starts neither at the root nor in the user's home.
func mayComeWithCheckout(program string) bool {
	first, _, _ := strings.Cut(slashed(program), "/")
	homes := []string{"~", "$HOME", "${HOME}", "${env:HOME}", "{env:HOME}", "${userHome}", "%USERPROFILE%", "${env:USERPROFILE}"}
	return isRelative(program) && !slices.Contains(homes, first)
}

func slashed(text string) string { return strings.ReplaceAll(text, `\`, "/") }

// cleaned resolves each .. so that no path climbs out of a folder that a pattern names.
func cleaned(word string) string {
	word = slashed(word)
	if strings.Contains(word, "/") && !strings.Contains(word, "://") {
		return path.Clean(word)
	}
	return word
}
