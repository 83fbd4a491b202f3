package upstream

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
)

// NPM is the client of the npm registry that the user's npx would use, with the user's login for it.
type NPM struct {
	*service
	machine  host.Machine
	sources  func() []npmSource
	standard func() (string, error)
	way      func() (way, error)
	// node and version give those of the user's Node and npm, or "".
	node, version func() string
	// keys maps a registry to a func() ([]Key, error) that asks once.
	keys sync.Map
}

func newNPM(m host.Machine, s *service) *NPM {
	n := &NPM{
		service:  s,
		machine:  m,
		sources:  sync.OnceValue(func() []npmSource { return npmSources(m) }),
		standard: sync.OnceValues(func() (string, error) { return askNPM(m, "registry") }),
		node:     sync.OnceValue(func() string { return askProgram(m, "node", "--version") }),
		version:  sync.OnceValue(func() string { return npmVersion(m) }),
	}
	n.way = sync.OnceValues(n.findWay)
	return n
}

// NPMPackage is a package's whole document.
type NPMPackage struct {
	Name   string
	Readme string
	// Tags maps "latest" and the other dist-tags to versions. Latest is not always the highest or the newest.
	Tags map[string]string
	// Unpublished is set when every version was withdrawn. Someone else may claim the name.
	Unpublished bool

	versions map[string]json.RawMessage
	times    looseMap
}

// Package gets a package's document, which is always confirmed with the registry and never just taken from the cache.
func (n *NPM) Package(ctx context.Context, name string) (*NPMPackage, error) {
	registry, err := n.Registry(name)
	if err != nil {
		return nil, err
	}
	type document struct {
		Readme   looseText                  `json:"readme"`
		Tags     map[string]string          `json:"dist-tags"`
		Versions map[string]json.RawMessage `json:"versions"`
		Time     looseMap                   `json:"time"`
	}
	unpublished := func(d document) bool {
		_, marked := d.Time["unpublished"]
		return marked && len(d.Versions) == 0
	}
	r := n.request(registry, "/"+strings.Replace(url.PathEscape(name), "%2F", "%2f", 1))
	d, err := fetchJSON(ctx, n.service, r, func(d document) bool { return len(d.Versions) > 0 || unpublished(d) })
	if err != nil {
		return nil, n.explain(ctx, registry, name, err)
	}
	return &NPMPackage{name, string(d.Readme), d.Tags, unpublished(d), d.Versions, d.Time}, nil
}

// Latest is the version with that tag. An unpublished package is ErrNotFound.
func (n *NPM) Latest(ctx context.Context, name string) (NPMRelease, error) {
	p, err := n.Package(ctx, name)
	if err != nil {
		return NPMRelease{}, err
	}
	if p.Unpublished {
		return NPMRelease{}, fmt.Errorf("the package was unpublished: %w", ErrNotFound)
	}
	release, err := p.Release(p.Tags["latest"])
	if errors.Is(err, ErrNotFound) {
		return NPMRelease{}, errors.New("the npm registry names no latest version")
	}
	return release, err
}

// Versions lists the published versions, in no useful order.
func (p *NPMPackage) Versions() []string { return slices.Collect(maps.Keys(p.versions)) }

// Published is when a version appeared, or zero if the registry does not say. It may be known for a withdrawn one.
func (p *NPMPackage) Published(version string) time.Time {
	published, _ := time.Parse(time.RFC3339, string(p.times[version]))
	return published
}

// Held reports whether npm has put a placeholder under the name, as it does for malware and for reserved names.
func (p *NPMPackage) Held() bool {
	latest, err := p.Release(p.Tags["latest"])
	return err == nil && strings.Contains(latest.Version, "-security") &&
		(latest.Description == "security holding package" || strings.Contains(latest.Repository, "npm/security-holder"))
}

// Download streams a release's tarball to read, which starts afresh after a retry.
func (n *NPM) Download(ctx context.Context, release NPMRelease, read func(io.Reader) error) error {
	registry, err := n.Registry(release.Name)
	if err != nil {
		return err
	}
	return n.download(ctx, registry.way, registry.base+"/", release.tarball, n.login(registry, release.tarball), read)
}

// NPMHit is one result of a search.
type NPMHit struct {
	Name        string `json:"name"`
	Version     string `json:"version"`
	Description string `json:"description"`
	Links       struct {
		Repository string `json:"repository"`
	} `json:"links"`
}

// Search gives the registry's best matches, at most 250. A mirror without search is an error, never an empty list.
func (n *NPM) Search(ctx context.Context, text string, size int) ([]NPMHit, error) {
	registry, err := n.Registry("")
	if err != nil {
		return nil, err
	}
	type page struct{ Objects []struct{ Package NPMHit } }
	query := url.Values{"text": {text}, "size": {strconv.Itoa(min(size, 250))}}
	r := n.request(registry, "/-/v1/search?"+query.Encode())
	r.maxAge = searchAge
	found, err := fetchJSON(ctx, n.service, r, func(p page) bool { return p.Objects != nil })
	if errors.Is(err, ErrNotFound) {
		return nil, errors.New("this npm registry has no search")
	}
	var hits []NPMHit
	for _, object := range found.Objects {
		hits = append(hits, object.Package)
	}
	return hits, err
}
