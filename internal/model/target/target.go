// Package target reads what a user names on the command line: a catalog name, a package, an image or a URL.
// It never guesses a package from a word, and what it accepts cannot be read as a flag or by a shell.
package target

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/mcpvet/mcpvet/internal/base/launch"
)

// Kind says what a target names. The kinds of package are spelled like their ecosystems.
type Kind string

// The kinds of target.
const (
	Catalog Kind = "catalog"
	NPM     Kind = "npm"
	PyPI    Kind = "pypi"
	OCI     Kind = "oci"
	URL     Kind = "url"
)

// Target is one server, named exactly.
type Target struct {
	Kind Kind
	// Name is the catalog name, the package, the image without tag and digest, or the whole URL.
	Name string
	// Version is a version, an npm dist-tag or an image's tag; "" if none was given.
	Version string
	// Digest is an image's "sha256:…"; "" if none was given.
	Digest string
}

const maxLength = 2048

type grammar struct{ catalogName, npmName, pypiName, version, image, tag, digest *regexp.Regexp }

var patterns = sync.OnceValue(func() grammar {
	const component = `[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*`
	return grammar{
		catalogName: regexp.MustCompile(`^[A-Za-z0-9][\w.-]*$`),
		npmName:     regexp.MustCompile(`^(@[A-Za-z0-9][\w.-]*/\w[\w.-]*|[A-Za-z0-9][\w.-]*)$`),
		pypiName:    regexp.MustCompile(`^[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?$`),
		version:     regexp.MustCompile(`^([0-9]+!)?[A-Za-z0-9][\w.+-]*$`),
		image:       regexp.MustCompile(`^([A-Za-z0-9][A-Za-z0-9.-]*(:[0-9]+)?/)?` + component + `(/` + component + `)*$`),
		tag:         regexp.MustCompile(`^\w[\w.-]*$`),
		digest:      regexp.MustCompile(`^sha256:[0-9a-f]+$`),
	}
})

// Parse reads a catalog name, npm:PKG[@VERSION], pypi:PKG[@VERSION], oci:IMAGE or an http(s) URL.
// Whether the catalog has that name is for the caller to find out. Errors never quote a URL, which may hold a secret.
func Parse(text string) (Target, error) {
	if len(text) > maxLength {
		return Target{}, fmt.Errorf("a target has at most %d characters", maxLength)
	}
	if strings.Contains(text, "://") {
		return parseURL(text)
	}
	switch kind, rest, _ := strings.Cut(text, ":"); {
	case patterns().catalogName.MatchString(text):
		return Target{Kind: Catalog, Name: text}, nil
	case Kind(kind) == NPM:
		return parseNPM(rest)
	case Kind(kind) == PyPI:
		return parsePackage(PyPI, strings.Replace(rest, "==", "@", 1), patterns().pypiName)
	case Kind(kind) == OCI:
		return parseImage(rest)
	}
	return Target{}, fmt.Errorf("%q is not a target; use a catalog name, npm:PKG, pypi:PKG, oci:IMAGE or a URL", text)
}

func parseNPM(spec string) (Target, error) {
	t, err := parsePackage(NPM, spec, patterns().npmName)
	// npm takes these for files in the working directory.
	for _, ending := range []string{".tgz", ".tar", ".tar.gz"} {
		if strings.HasSuffix(strings.ToLower(spec), ending) {
			return Target{}, fmt.Errorf("%q names a file, not an npm package", spec)
		}
	}
	return t, err
}

func parsePackage(kind Kind, spec string, validName *regexp.Regexp) (Target, error) {
	t := Target{Kind: kind, Name: spec}
	at := strings.LastIndexByte(spec, '@')
	if at > 0 {
		t.Name, t.Version = spec[:at], spec[at+1:]
	}
	if !validName.MatchString(t.Name) {
		return Target{}, fmt.Errorf("%q is not a package name on %s", t.Name, kind)
	}
	if at > 0 && !patterns().version.MatchString(t.Version) {
		return Target{}, fmt.Errorf("%q is not a version; give an exact one, or none for the latest", t.Version)
	}
	// Installers take v1.2.3 for 1.2.3; registries do not.
	if launch.IsExact(string(kind), t.Version) {
		t.Version = strings.TrimPrefix(t.Version, "v")
	}
	return t, nil
}

func parseImage(reference string) (Target, error) {
	t := Target{Kind: OCI}
	var hasDigest bool
	t.Name, t.Digest, hasDigest = strings.Cut(reference, "@")
	if hasDigest && (len(t.Digest) != len("sha256:")+64 || !patterns().digest.MatchString(t.Digest)) {
		return Target{}, fmt.Errorf("%q is not a digest; write sha256: and 64 hex digits", t.Digest)
	}
	if colon := strings.LastIndexByte(t.Name, ':'); colon > strings.LastIndexByte(t.Name, '/') {
		t.Name, t.Version = t.Name[:colon], t.Name[colon+1:]
		if !patterns().tag.MatchString(t.Version) {
			return Target{}, fmt.Errorf("%q is not an image's tag", t.Version)
		}
	}
	if !patterns().image.MatchString(t.Name) {
		return Target{}, fmt.Errorf("%q is not an image's name", t.Name)
	}
	return t, nil
}

func parseURL(text string) (Target, error) {
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || strings.ContainsFunc(text, unsafeInURL) {
		return Target{}, errors.New("that URL is not valid; it needs a host, and escapes such as %20")
	}
	if address.Scheme != "http" && address.Scheme != "https" {
		return Target{}, errors.New("a server's URL starts with https:// or http://")
	}
	return Target{Kind: URL, Name: text}, nil
}

func unsafeInURL(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune("\"`<>\\^|", r) }

// IsPackage reports whether the target is something to download: an npm or PyPI package, or an image.
func (t Target) IsPackage() bool { return t.Kind == NPM || t.Kind == PyPI || t.Kind == OCI }

// Spec is the target as its runner takes it: pkg@1.2.3 for npx, pkg==1.2.3 for uvx, image:tag@digest for docker.
func (t Target) Spec() string {
	switch t.Kind {
	case PyPI:
		if t.Version == "latest" {
			return t.Name
		}
		return t.Name + prefixed("==", t.Version)
	case OCI:
		return t.Name + prefixed(":", t.Version) + prefixed("@", t.Digest)
	}
	return t.Name + prefixed("@", t.Version)
}

// String is the target as Parse reads it.
func (t Target) String() string {
	switch t.Kind {
	case NPM, PyPI:
		return string(t.Kind) + ":" + t.Name + prefixed("@", t.Version)
	case OCI:
		return "oci:" + t.Spec()
	}
	return t.Name
}

func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}
