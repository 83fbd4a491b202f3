package upstreamtest

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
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
	statuses map[string]string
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
	p := &PyPI{NewFake(t), map[string]map[string]object{}, map[string]string{}, map[string]string{}}
	release := func(w http.ResponseWriter, r *http.Request) {
		if document := p.projects[r.PathValue("name")][r.PathValue("version")]; document != nil && p.statuses[r.PathValue("name")] != "quarantined" {
			reply(w, http.StatusOK, document)
		} else {
			reply(w, http.StatusNotFound, object{"message": "Not Found"})
		}
	}
	p.handle("GET /pypi/{name}/json", release)
	p.handle("GET /pypi/{name}/{version}/json", release)
	p.handle("GET /simple/{name}/", p.page)
	p.handle("GET /files/{name}", func(w http.ResponseWriter, r *http.Request) { Body(p.files[r.PathValue("name")])(w, r) })
	return p
}

func (p *PyPI) page(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	if p.projects[name] == nil {
		http.NotFound(w, r)
		return
	}
	status, versions, files := cmp.Or(p.statuses[name], "active"), []string{}, []object{}
	for _, version := range slices.Sorted(maps.Keys(p.projects[name]))[1:] {
		if status == "quarantined" {
			break
		}
		versions = append(versions, version)
		for _, file := range p.projects[name][version]["urls"].([]object) {
			files = append(files, object{
				"filename": file["filename"], "url": file["url"], "hashes": file["digests"], "yanked": file["yanked"],
				"requires-python": file["requires_python"], "upload-time": file["upload_time_iso_8601"],
			})
		}
	}
	w.Header().Set("Content-Type", "application/vnd.pypi.simple.v1+json")
	_ = json.NewEncoder(w).Encode(object{"meta": object{"api-version": "1.4"}, "name": name, "project-status": object{"status": status}, "versions": versions, "files": files})
}

// Mark gives a project a status. A quarantined one has no documents and lists no files.
func (p *PyPI) Mark(name, status string) {
	defer p.lock()()
	p.statuses[name] = status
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
			"filename": name, "url": p.URL + "/files/" + name, "packagetype": kind, "yanked": info["yanked"], "requires_python": info["requires_python"],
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
