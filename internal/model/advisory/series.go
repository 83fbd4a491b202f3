package advisory

import (
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
)

// split cuts v1.2.3-alpine into v, 1.2.3 and -alpine.
func split(version string) (prefix, numbers, suffix string) {
	rest := strings.TrimLeft(version, "=vV")
	numbers = strings.TrimRight(strings.TrimSuffix(rest, strings.TrimLeft(rest, "0123456789.!")), ".")
	return strings.TrimSuffix(version, rest), numbers, rest[len(numbers):]
}

// lead is the first number of a version. One of four digits or more is a year or a date.
func lead(version string) (number int, isDate bool) {
	_, numbers, _ := split(version)
	first, _, _ := strings.Cut(numbers, ".")
	number, _ = strconv.Atoi(first) // what is no number counts as 0
	return number, number >= 1000
}

// IsPrerelease reports whether a version comes before the release of the same numbers.
func IsPrerelease(ecosystem, version string) bool {
	_, numbers, _ := split(version)
	return Before(ecosystem, version, numbers)
}

// IsMajorStep reports whether the first number rises. A new year in a version by date says nothing.
func IsMajorStep(from, to string) bool {
	old, isDate := lead(from)
	next, _ := lead(to)
	return next > old && !isDate
}

// Like spells a version as an image's tag of the same variant as another. A package's version stays as it is.
func Like(ecosystem, version, other string) string {
	if ecosystem != launch.OCI || IsPrerelease(ecosystem, other) {
		return version
	}
	prefix, _, variant := split(other)
	_, numbers, _ := split(version)
	return prefix + numbers + variant
}

// Series is the same for versions that can take each other's place. An image has one for each shape and variant of tag.
func Series(ecosystem, version string) string {
	if ecosystem != launch.OCI {
		return ""
	}
	prefix, numbers, variant := split(version)
	if IsPrerelease(ecosystem, version) {
		// What follows -rc1 is the variant.
		_, variant, _ = strings.Cut(variant[1:], "-")
	}
	_, isDate := lead(version)
	return prefix + strings.Repeat(".", strings.Count(numbers, ".")) + strconv.FormatBool(isDate) + strings.TrimPrefix(variant, "-")
}
