package upstreamtest

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/launch"
)

// PyPI is a fake Python Package Index. It answers to normalised names only.
type PyPI struct {
	*Fake
	// projects maps a name and a version, or "" for the latest, to a document.
	projects map[string]map[string]object
	files    map[string]string
}

// Project is one version to publish on PyPI.
type Project struct {
	Name, Version string
	// Info holds further members of info, such as project_urls, license_expression or yanked.
	Info map[string]any
	// Files maps names to contents; the default is one wheel.
	Files map[string]string
	// Published is by default long ago.
	Published time.Time
}

func newPyPI(t testing.TB) *PyPI {
	p := &PyPI{NewFake(t), map[string]map[string]object{}, map[string]string{}}
	release := func(w http.ResponseWriter, r *http.Request) {
		if document := p.projects[r.PathValue("name")][r.PathValue("version")]; document != nil {
			reply(w, http.StatusOK, document)
		} else {
			reply(w, http.StatusNotFound, object{"message": "Not Found"})
		}
	}
	p.handle("GET /pypi/{name}/json", release)
	p.handle("GET /pypi/{name}/{version}/json", release)
	p.handle("GET /simple/{name}/", func(w http.ResponseWriter, r *http.Request) {
		if versions := slices.Sorted(maps.Keys(p.projects[r.PathValue("name")])); len(versions) > 0 {
			reply(w, http.StatusOK, object{"versions": versions[1:]})
		} else {
			http.NotFound(w, r)
		}
	})
	p.handle("GET /files/{name}", func(w http.ResponseWriter, r *http.Request) { Body(p.files[r.PathValue("name")])(w, r) })
	return p
}

// Publish adds a version, or replaces it, and makes it the latest.
func (p *PyPI) Publish(project Project) {
	defer p.lock()()
	info := object{"name": project.Name, "version": project.Version, "license": nil, "home_page": nil, "project_urls": nil, "yanked": false}
	maps.Copy(info, project.Info)
	if project.Files == nil {
		wheel := project.Name + "-" + project.Version + "-py3-none-any.whl"
		project.Files = map[string]string{wheel: "the bytes of " + wheel}
	}
	urls := []object{}
	for _, name := range slices.Sorted(maps.Keys(project.Files)) {
		kind := "sdist"
		if strings.HasSuffix(name, ".whl") {
			kind = "bdist_wheel"
		}
		p.files[name] = project.Files[name]
		urls = append(urls, object{
			"filename": name, "url": p.URL + "/files/" + name, "packagetype": kind, "yanked": info["yanked"],
			"digests":              object{"sha256": fmt.Sprintf("%x", sha256.Sum256([]byte(project.Files[name])))},
			"upload_time_iso_8601": cmp.Or(project.Published, longAgo),
		})
	}
	name := launch.CanonicalName("pypi", project.Name)
	if p.projects[name] == nil {
		p.projects[name] = map[string]object{}
	}
	document := object{"info": info, "urls": urls}
	p.projects[name][project.Version], p.projects[name][""] = document, document
}
