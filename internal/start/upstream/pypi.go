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
	"sync"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
)

// PyPI is the client of the Python Package Index, and of the indexes that the user's installers ask in its place.
type PyPI struct {
	*service
	other   *service
	uv, pip func() installer
	// python and uvPython give the version that pipx and uv would run a tool with, or "".
	python, uvPython func() string
}

func newPyPI(m host.Machine, s, other *service) *PyPI {
	return &PyPI{
		service: s, other: other,
		uv: sync.OnceValue(func() installer { return readUV(m) }), pip: sync.OnceValue(func() installer { return readPip(m) }),
		python: sync.OnceValue(func() string { return askPython(m) }), uvPython: sync.OnceValue(func() string { return askUVForPython(m) }),
	}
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
	// Python is the range of Pythons that it needs, or "".
	Python string `json:"requires_python"`

	// IsOutline is set where the index has only the files, and so no Repository.
	IsOutline bool `json:"-"`

	// project is set if the release was found through it.
	project *PyPIProject
}

// settle fills in what only the files say.
func (r *PyPIRelease) settle() {
	if len(r.Files) > 0 {
		r.Python = cmp.Or(r.Python, r.Files[0].Python)
		r.Yanked = r.Yanked || !slices.ContainsFunc(r.Files, func(f PyPIFile) bool { return !f.Yanked })
	}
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
	Python   string    `json:"requires_python"`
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

// Release gets one version from PyPI itself, or with "" the latest. It is ErrNotFound only if the installers' index agrees.
func (p *PyPI) Release(ctx context.Context, name, version string) (PyPIRelease, error) {
	return p.release(ctx, name, version, installer{})
}

func (p *PyPI) release(ctx context.Context, name, version string, by installer) (PyPIRelease, error) {
	address := p.base + "/pypi/" + pypiPath(name)
	if version != "" {
		address += "/" + url.PathEscape(version)
	}
	d, err := fetchJSON(ctx, p.service, request{url: address + "/json", client: by.way.client}, func(d pypiDocument) bool { return d.Info.Version != "" && d.URLs != nil })
	if errors.Is(err, ErrNotFound) {
		switch project, errIndex := p.listed(ctx, p.base+"/simple", name, by); {
		case errIndex != nil:
			err = errIndex
		case project.Status == "quarantined":
			err = ErrQuarantined
		case version == "" && len(project.Versions) > 0 || slices.Contains(project.Versions, version):
			err = errors.New("PyPI lists the release but has no details of it")
		}
	}
	if err != nil {
		return PyPIRelease{}, err
	}
	release := d.Info.PyPIRelease
	release.Repository, release.Files = d.repository(), d.URLs
	release.License = cmp.Or(d.Info.LicenseExpression, release.License)
	release.settle()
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

// Download streams one of a release's files to read, which starts afresh after a retry.
func (p *PyPI) Download(ctx context.Context, release PyPIRelease, file PyPIFile, read func(io.Reader) error) error {
	project := cmp.Or(release.project, &PyPIProject{})
	if project.IsElsewhere {
		return p.other.download(ctx, project.by.way, project.page, file.URL, "", read)
	}
	return p.download(ctx, project.by.way, p.base+"/", file.URL, "", read)
}

func pypiPath(name string) string { return url.PathEscape(launch.CanonicalName("pypi", name)) }
