package upstream

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
)

// PyPI is the client of the Python Package Index.
type PyPI struct {
	*service
	// OtherIndex names the variable that sends the user's installers to another index, where PyPI may not have the
	// last word on what exists; "" if none does.
	OtherIndex string
}

// IndexVariables are the variables with which uv and pip take packages from another index.
func IndexVariables() []string {
	return []string{"UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "UV_FIND_LINKS", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS"}
}

func newPyPI(m host.Machine, s *service) *PyPI {
	p := &PyPI{service: s}
	for _, variable := range IndexVariables() {
		// Whoever gives us an address has said which index counts.
		if index := m.Getenv(variable); index != "" && s.base == defaultPyPI && !p.IsAt(index) {
			p.OtherIndex = cmp.Or(p.OtherIndex, variable)
		}
	}
	return p
}

// IsAt reports whether an installer's index address is this service's.
func (p *PyPI) IsAt(index string) bool { return strings.TrimRight(index, "/") == p.base+"/simple" }

// PyPIRelease is one version of a project. Most of it is the "info" of PyPI's document.
type PyPIRelease struct {
	Version string
	Readme  string `json:"description"`
	// License is an SPDX expression where the project has one, and else free text.
	License string
	// Repository is the project URL that names its source, or "".
	Repository string `json:"-"`
	// Requires holds requirement lines, such as "mcp>=1.2".
	Requires     []string `json:"requires_dist"`
	Yanked       bool
	YankedReason string     `json:"yanked_reason"`
	Files        []PyPIFile `json:"-"`
}

// PyPIFile is a wheel or a source archive.
type PyPIFile struct {
	Name string `json:"filename"`
	URL  string `json:"url"`
	// Kind is bdist_wheel or sdist.
	Kind    string `json:"packagetype"`
	Digests struct {
		SHA256 string `json:"sha256"`
	} `json:"digests"`
	Uploaded time.Time `json:"upload_time_iso_8601"`
	Yanked   bool      `json:"yanked"`
}

type pypiDocument struct {
	Info struct {
		PyPIRelease
		LicenseExpression string   `json:"license_expression"`
		HomePage          string   `json:"home_page"`
		ProjectURLs       looseMap `json:"project_urls"`
	}
	URLs []PyPIFile
}

// Release gets one version, or with "" the latest. It is ErrNotFound only if the installers' index agrees.
func (p *PyPI) Release(ctx context.Context, name, version string) (PyPIRelease, error) {
	address := p.base + "/pypi/" + pypiPath(name)
	if version != "" {
		address += "/" + url.PathEscape(version)
	}
	d, err := fetchJSON(ctx, p.service, request{url: address + "/json"}, func(d pypiDocument) bool { return d.Info.Version != "" && d.URLs != nil })
	if errors.Is(err, ErrNotFound) {
		versions, errIndex := p.Versions(ctx, name)
		listed := version == "" && len(versions) > 0 || slices.Contains(versions, version)
		if errIndex == nil && listed {
			return PyPIRelease{}, errors.New("PyPI lists the release but has no details of it")
		}
		err = cmp.Or(errIndex, err)
	}
	if err != nil {
		return PyPIRelease{}, err
	}
	release := d.Info.PyPIRelease
	release.Repository, release.Files = d.repository(), d.URLs
	release.License = cmp.Or(d.Info.LicenseExpression, release.License)
	if len(d.URLs) > 0 && !slices.ContainsFunc(d.URLs, func(f PyPIFile) bool { return !f.Yanked }) {
		release.Yanked = true
	}
	return release, nil
}

// repository prefers a link that is labelled as the source. A home page or a tracker counts only on a known forge.
func (d *pypiDocument) repository() string {
	var others []string
	for _, label := range slices.Sorted(maps.Keys(d.Info.ProjectURLs)) {
		link := string(d.Info.ProjectURLs[label])
		switch strings.NewReplacer(" ", "", "-", "", "_", "").Replace(strings.ToLower(label)) {
		case "source", "sources", "sourcecode", "repository", "repo", "code", "github":
			return link
		case "homepage", "home":
			others = slices.Insert(others, 0, link)
		case "issues", "bugtracker", "tracker":
			others = append(others, link)
		}
	}
	for _, link := range append(others, d.Info.HomePage) {
		if repo, ok := ParseRepo(link); ok && repo.onForge() {
			return link
		}
	}
	return ""
}

// Versions lists a project's versions from the index that installers use.
func (p *PyPI) Versions(ctx context.Context, name string) ([]string, error) {
	type index struct{ Versions []string }
	r := request{url: p.base + "/simple/" + pypiPath(name) + "/", header: map[string]string{"Accept": "application/vnd.pypi.simple.v1+json"}}
	found, err := fetchJSON(ctx, p.service, r, func(i index) bool { return i.Versions != nil })
	return found.Versions, err
}

// Download streams a file to read, which starts afresh after a retry.
func (p *PyPI) Download(ctx context.Context, file PyPIFile, read func(io.Reader) error) error {
	return p.download(ctx, p.base+"/", file.URL, "", read)
}

func pypiPath(name string) string { return url.PathEscape(launch.CanonicalName("pypi", name)) }
