package upstream

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/html"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
)

// The failures of a look-up that are neither an outage nor ErrNotFound.
var (
	ErrQuarantined = errors.New("PyPI has quarantined the project as suspected malware")
	ErrMayBeLinked = errors.New("no index has it, but the find-links of uv or pip may")
)

// PyPIProject is a project as the index that installers use lists it.
type PyPIProject struct {
	Name     string
	Versions []string
	// Status is active, archived, deprecated or quarantined, or "" if the index does not say.
	Status string
	// IsElsewhere is set where the index is not PyPI.
	IsElsewhere bool

	page  string
	files []PyPIFile
	by    installer
}

// installerOf takes a package that no entry names to be uv's, unless only pip has been sent elsewhere.
func (p *PyPI) installerOf(l Launcher) installer {
	if l.Name == "pipx" || l.Name == "" && !p.uv().namesAnIndex() && p.pip().namesAnIndex() {
		return p.pip()
	}
	return p.uv()
}

// Project finds a project where the launcher would: for uv in the first index that has it, and for pip in the one with
// the highest version. PyPI is not told the name unless it is one of them.
func (p *PyPI) Project(ctx context.Context, name string, l Launcher) (found *PyPIProject, err error) {
	in := p.installerOf(l)
	if in.unread != nil {
		return nil, in.unread
	}
	if in.noIndex {
		return nil, errors.New("no-index is set for uv or pip, so its launcher asks no index")
	}
	for _, index := range append(slices.Clip(in.extras), cmp.Or(in.standard, defaultPyPI+"/simple")) {
		project, err := p.listed(ctx, index, name, in)
		switch {
		case errors.Is(err, ErrNotFound):
		case err != nil || !in.isPip:
			return project, err
		case found == nil || advisory.Before(launch.PyPI, found.highest(), project.highest()):
			found = project
		}
	}
	switch {
	case found != nil:
		return found, nil
	case in.hasLinks:
		return nil, ErrMayBeLinked
	}
	return nil, ErrNotFound
}

func (p *PyPIProject) highest() (version string) {
	if len(p.Versions) > 0 {
		version = p.Versions[0]
	}
	return version
}

// listed reads a project's page in either form of https://packaging.python.org/specifications/simple-repository-api/
func (p *PyPI) listed(ctx context.Context, index, name string, in installer) (*PyPIProject, error) {
	index = strings.TrimRight(index, "/")
	if index == defaultPyPI+"/simple" {
		index = p.base + "/simple"
	}
	project := &PyPIProject{Name: name, IsElsewhere: !p.IsAt(index), page: index + "/" + pypiPath(name) + "/", by: in}
	s := p.serviceOf(project)
	r := request{url: project.page, client: in.way.client, header: map[string]string{"Accept": "application/vnd.pypi.simple.v1+json, text/html;q=0.1"}}
	err := s.fetch(ctx, r, func(body []byte) error {
		if project.readJSON(body) || project.readHTML(body) {
			return nil
		}
		return s.unreadable()
	})
	if err != nil {
		return nil, err
	}
	if len(project.Versions) == 0 {
		for _, file := range project.files {
			project.Versions = append(project.Versions, file.version())
		}
		project.Versions = slices.DeleteFunc(lists.SortedSet(project.Versions), func(version string) bool { return version == "" })
	}
	slices.SortStableFunc(project.Versions, func(a, b string) int {
		order, _ := advisory.Compare(launch.PyPI, b, a)
		return order
	})
	return project, nil
}

func (p *PyPI) serviceOf(project *PyPIProject) *service {
	if project.IsElsewhere {
		return p.other
	}
	return p.service
}

func (p *PyPIProject) readJSON(body []byte) bool {
	var page struct {
		// The status has had both places.
		Status any `json:"project-status"`
		Meta   struct {
			Status any `json:"project-status"`
		}
		Versions []string
		Files    []struct {
			Filename, URL string
			Hashes        map[string]string
			Python        string `json:"requires-python"`
			Uploaded      string `json:"upload-time"`
			Yanked        any
		}
	}
	if json.Unmarshal(body, &page) != nil {
		return false
	}
	p.Versions, p.files = page.Versions, nil
	p.Status = cmp.Or(textOrMember(page.Status, "status"), textOrMember(page.Status, "state"), textOrMember(page.Meta.Status, "status"))
	for _, f := range page.Files {
		file := PyPIFile{Name: f.Filename, URL: f.URL, Python: f.Python, Uploaded: parseDate(f.Uploaded, time.UTC), Yanked: f.Yanked != nil && f.Yanked != false}
		file.Digests.SHA256 = f.Hashes["sha256"]
		p.files = append(p.files, file)
	}
	return page.Versions != nil || page.Files != nil || p.Status != ""
}

func (p *PyPIProject) readHTML(body []byte) bool {
	p.files = nil
	for tokens := html.NewTokenizer(bytes.NewReader(body)); tokens.Next() != html.ErrorToken; {
		attributes := map[string]string{}
		for _, attribute := range tokens.Token().Attr {
			attributes[attribute.Key] = attribute.Val
		}
		if attributes["name"] == "pypi:project-status" {
			p.Status = attributes["content"]
		}
		link, err := url.Parse(attributes["href"])
		if err != nil {
			continue
		}
		file := PyPIFile{Name: link.Path[strings.LastIndexByte(link.Path, '/')+1:], URL: attributes["href"], Python: attributes["data-requires-python"]}
		_, file.Yanked = attributes["data-yanked"]
		if sum, isSHA256 := strings.CutPrefix(link.Fragment, "sha256="); isSHA256 {
			file.Digests.SHA256 = sum
		}
		if file.version() != "" {
			p.files = append(p.files, file)
		}
	}
	// A page that asks for a login has no files.
	return len(p.files) > 0 || p.Status != ""
}

// version is the one in the name of a wheel or a source archive, or "".
func (f PyPIFile) version() string {
	if parts := strings.Split(f.Name, "-"); strings.HasSuffix(f.Name, ".whl") && len(parts) >= 5 {
		return parts[1]
	}
	for _, ending := range []string{".tar.gz", ".zip"} {
		if stem, isArchive := strings.CutSuffix(f.Name, ending); isArchive && strings.Contains(stem, "-") {
			return stem[strings.LastIndexByte(stem, '-')+1:]
		}
	}
	return ""
}

func (f PyPIFile) isOf(version string) bool { return isSameRelease(f.version(), version) }

func isSameRelease(a, b string) bool {
	// Parsing is dear, and a project may have thousands of files.
	return a == b || strings.TrimRight(a, ".0") == strings.TrimRight(b, ".0") && !advisory.Before(launch.PyPI, a, b) && !advisory.Before(launch.PyPI, b, a)
}

// outline is a release as far as the project's page describes it.
func (p *PyPIProject) outline(version string) PyPIRelease {
	release := PyPIRelease{Version: version, project: p}
	for _, file := range p.files {
		if file.isOf(version) {
			file.Kind = "sdist"
			if strings.HasSuffix(file.Name, ".whl") {
				file.Kind = "bdist_wheel"
			}
			release.Files = append(release.Files, file)
		}
	}
	release.settle()
	return release
}

// ReleaseOf gets one version of a project. Another index need have no more on it than the project's page.
func (p *PyPI) ReleaseOf(ctx context.Context, project *PyPIProject, version string) (PyPIRelease, error) {
	if !project.IsElsewhere {
		release, err := p.release(ctx, project.Name, version, project.by)
		release.project = project
		return release, err
	}
	release := project.outline(version)
	if len(release.Files) == 0 {
		return release, ErrNotFound
	}
	// Some mirrors have PyPI's documents too, and only those name the repository.
	root, isUsual := strings.CutSuffix(project.page, "/simple/"+pypiPath(project.Name)+"/")
	release.IsOutline = true
	if isUsual {
		r := request{url: root + "/pypi/" + pypiPath(project.Name) + "/" + url.PathEscape(version) + "/json", client: project.by.way.client}
		d, err := fetchJSON(ctx, p.other, r, func(d pypiDocument) bool { return d.Info.Version != "" })
		release.Repository, release.IsOutline = d.repository(), err != nil
	}
	return release, nil
}
