package launch

import (
	"cmp"
	"slices"
	"strings"
)

// The ecosystems that packages come from. Other covers JSR, NuGet, Go modules and plain URLs.
const (
	NPM   = "npm"
	PyPI  = "pypi"
	OCI   = "oci"
	Git   = "git"
	Other = "other"
)

// Package is one download.
type Package struct {
	Ecosystem string
	Name      string // never holds a URL's credentials or query
	Version   string // a version, range, tag, digest or git ref; "" if none is given
	Pinned    bool   // this spec alone names one release
	Spec      string // as written
	Arg       int    // index of the argument that holds Spec, -1 for the command
	// Separator is what this launcher puts before a version, where the
	// ecosystem has more than one way: "@" or "==" for PyPI, "#" or "@" for git.
	Separator string
	// Versioned is Spec with versionMark for its version, where the launcher spells that in a way of its own.
	Versioned string
}

const versionMark = "\x00"

// Key identifies the package whatever its version and spelling.
func (p Package) Key() string { return p.Ecosystem + ":" + CanonicalName(p.Ecosystem, p.Name) }

// baseName is the name without its scope or owner.
func (p Package) baseName() string { return p.Name[strings.LastIndexByte(p.Name, '/')+1:] }

// CanonicalName is the one spelling of all that name the same package.
func CanonicalName(ecosystem, name string) string {
	switch ecosystem {
	case PyPI:
		if !strings.ContainsAny(name, "_.") && !strings.Contains(name, "--") {
			return strings.ToLower(name)
		}
		return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '-' || r == '_' || r == '.' }), "-")
	case OCI:
		name = strings.ToLower(name)
		for _, prefix := range [...]string{"index.docker.io/", "registry-1.docker.io/", "docker.io/", "library/"} {
			name = strings.TrimPrefix(name, prefix)
		}
	case Git:
		if _, address, ok := strings.Cut(name, "://"); ok {
			name = address
		}
		return strings.ToLower(strings.TrimSuffix(strings.TrimRight(name, "/"), ".git"))
	}
	return name
}

// IsExact reports whether version names one release in its ecosystem. An
// image's tag counts if it holds a full version; a git ref only as a whole hash.
func IsExact(ecosystem, version string) bool {
	switch ecosystem {
	case PyPI:
		version = strings.TrimPrefix(strings.TrimLeft(version, "="), "v")
		return version != "" && isDigit(version[0]) && only(version, ".!+-_") && !strings.HasSuffix(version, ".x")
	case Git:
		return isHash(version, 40) || isHash(version, 64)
	case OCI:
		if algorithm, digest, ok := strings.Cut(version, ":"); ok {
			return algorithm == "sha256" && isHash(digest, 64) || algorithm == "sha512" && isHash(digest, 128)
		}
		return isFullVersion(version) && !strings.HasSuffix(version, "latest") || isHash(strings.TrimPrefix(version, "sha-"), 40)
	case Other:
		return isFullVersion(version) || isHash(version, 40)
	}
	return isFullVersion(strings.TrimPrefix(version, "="))
}

// isFullVersion matches 1.2.3, with an optional v, pre-release and build.
func isFullVersion(version string) bool {
	major, rest, _ := strings.Cut(strings.TrimPrefix(version, "v"), ".")
	minor, rest, _ := strings.Cut(rest, ".")
	suffix := strings.TrimLeft(rest, digits)
	numbered := major != "" && minor != "" && strings.Trim(major+minor, digits) == "" && suffix != rest
	return numbered && only(suffix, ".-+_") && suffix != ".x"
}

// WithVersion respells Spec at an exact version, digest or commit, keeping its
// alias, extras and sub-path. A plain URL has no version, and stays as it is.
func (p Package) WithVersion(version string) string {
	if p.Versioned != "" {
		return strings.Replace(p.Versioned, versionMark, version, 1)
	}
	switch p.Ecosystem {
	case PyPI:
		name, extras, _, marker := splitRequirement(p.Spec)
		return name + extras + cmp.Or(p.Separator, "==") + version + marker
	case OCI:
		tagged, _, _ := strings.Cut(p.Spec, "@")
		if strings.Contains(version, ":") {
			return tagged + "@" + version
		}
		return p.Name + ":" + version
	case Git:
		return gitWithRef(p, version)
	}
	// The name follows any alias and npm: or jsr:.
	start := 0
	for _, scheme := range [...]string{"npm:", "jsr:"} {
		if n := strings.LastIndex(p.Spec, scheme); n >= 0 {
			start = n + len(scheme)
		}
	}
	n := strings.Index(p.Spec[start:], p.Name)
	if n < 0 || strings.Contains(p.Name, "://") {
		return p.Spec
	}
	end := start + n + len(p.Name)
	tail := strings.TrimPrefix(p.Spec[end:], "@"+p.Version)
	return p.Spec[:end] + "@" + version + tail
}

func gitWithRef(p Package, ref string) string {
	address, fragment, _ := strings.Cut(p.Spec, "#")
	if p.Separator != "@" {
		return address + "#" + ref
	}
	address = strings.TrimSuffix(address, "@"+p.Version) + "@" + ref
	if fragment != "" {
		return address + "#" + fragment
	}
	return address
}

func newPackage(ecosystem, name, version string, w word) *Package {
	return &Package{Ecosystem: ecosystem, Name: name, Version: version, Pinned: IsExact(ecosystem, version), Spec: w.text, Arg: w.arg}
}

func gitPackage(address, ref, separator string, w word) *Package {
	name := strings.TrimSuffix(strings.TrimRight(bareURL(strings.TrimPrefix(address, "git+")), "/"), ".git")
	p := newPackage(Git, name, ref, w)
	p.Separator = separator
	return p
}

// urlPackage is an archive or a module at an address.
func urlPackage(address string, w word) *Package {
	p := newPackage(Other, bareURL(address), "", w)
	if _, digest, ok := strings.Cut(address, "#sha256="); ok {
		p.Pinned = isHash(digest, 64)
	}
	for segment := range strings.SplitSeq(p.Name, "/") {
		_, version, _ := strings.Cut(segment, "@")
		commit, _, _ := strings.Cut(segment, ".")
		if isFullVersion(version) {
			p.Version, p.Pinned = version, true
		} else if isHash(commit, 40) {
			p.Version, p.Pinned = commit, true
		}
	}
	return p
}

// bareURL drops an address's credentials, query and fragment.
func bareURL(address string) string {
	scheme, rest, ok := strings.Cut(address, "://")
	if !ok {
		return address
	}
	rest = rest[hostStart(rest):]
	return scheme + "://" + rest[:strings.IndexAny(rest+"?", "?#")]
}

// hostStart finds the host in what follows "://", even after a password that
// holds a slash.
func hostStart(rest string) int {
	authority, _, _ := strings.Cut(rest, "/")
	if sign := strings.LastIndexByte(authority, '@'); sign >= 0 {
		return sign + 1
	}
	if _, port, ok := strings.Cut(authority, ":"); ok && strings.Trim(port, digits) != "" && !strings.HasSuffix(authority, "}") {
		return strings.IndexByte(rest, '@') + 1
	}
	return 0
}

// isLocalPath reports whether a spec names a file or folder.
func isLocalPath(spec string) bool {
	switch {
	case spec == "" || strings.ContainsAny(spec[:1], `./~\`) || strings.HasPrefix(spec, "file:") || strings.HasPrefix(spec, "git+file:"):
		return true
	case len(spec) > 2 && spec[1] == ':' && strings.ContainsAny(spec[2:3], `/\`):
		return true
	case isReference(spec):
		return containsAny(strings.ToLower(spec), "/", `\`, "root", "dir", "folder", "path", "pwd")
	}
	return false
}

// isReference reports whether a word opens with a variable or a placeholder.
func isReference(text string) bool { return text != "" && strings.IndexByte("${%<`", text[0]) >= 0 }

func isURL(text string) bool {
	scheme, _, ok := strings.Cut(text, "://")
	return ok && listed("http https ws wss", strings.ToLower(scheme))
}

const digits = "0123456789"

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isAlnum(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }

// only reports whether text has nothing but letters, digits and the symbols.
func only(text, symbols string) bool {
	for i := range len(text) {
		if !isAlnum(text[i]) && strings.IndexByte(symbols, text[i]) < 0 {
			return false
		}
	}
	return true
}

func isHash(text string, length int) bool {
	return len(text) == length && strings.Trim(text, "0123456789abcdefABCDEF") == ""
}

func hasExtension(path, extensions string) bool {
	dot := strings.LastIndexByte(path, '.')
	return dot >= 0 && listed(extensions, path[dot+1:])
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
