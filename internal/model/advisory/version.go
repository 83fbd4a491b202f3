package advisory

import (
	"strings"

	"deps.dev/util/semver"
)

// Compare orders two versions of a package: by SemVer for npm, by PEP 440 for pypi, and for oci by the version in an
// image's tag. The order is -1, 0 or 1; ok is false if either is no version, such as "latest" or a range.
func Compare(ecosystem, a, b string) (order int, ok bool) {
	first, second := parse(ecosystem, a), parse(ecosystem, b)
	if first == nil || second == nil {
		return 0, false
	}
	return first.Compare(second), true
}

// Before reports whether both are versions, and a is the earlier.
func Before(ecosystem, a, b string) bool {
	order, ok := Compare(ecosystem, a, b)
	return ok && order < 0
}

func parse(ecosystem, text string) *semver.Version {
	text = strings.TrimLeft(strings.TrimSpace(text), "=vV")
	if ecosystem == "oci" {
		text = withoutVariant(text)
	}
	version, err := systemOf(ecosystem).Parse(text)
	if err != nil || version.IsWildcard() {
		return nil
	}
	return version
}

func systemOf(ecosystem string) semver.System {
	if ecosystem == "pypi" {
		return semver.PyPI
	}
	return semver.NPM
}

// withoutVariant drops what follows the version in a tag like 1.2.0-alpine, which SemVer would put before 1.2.0.
func withoutVariant(tag string) string {
	version, suffix, _ := strings.Cut(tag, "-")
	word := strings.TrimRight(strings.SplitN(suffix, "-", 2)[0], ".0123456789")
	switch strings.ToLower(word) {
	case "alpha", "beta", "rc", "pre", "preview", "dev":
		return tag
	}
	return version
}
