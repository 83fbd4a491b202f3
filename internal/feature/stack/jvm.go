package stack

import (
	"cmp"
	"path"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
)

// addArtifact makes two signs, since an artifact such as s3 says nothing without its group.
func (r *reader) addArtifact(group, artifact, file string) {
	r.add(Dependency, artifact, file)
	if group != "" && artifact != "" {
		r.add(Dependency, group+":"+artifact, file)
	}
}

func (r *reader) addCoordinates(text, file string) {
	if parts := strings.Split(text, ":"); len(parts) > 1 && parts[0] != "" {
		r.addArtifact(parts[0], leadingName(parts[1], "-_."), file)
	}
}

func (r *reader) readMaven(file string) {
	var pom struct {
		Parent       string   `xml:"parent>artifactId"`
		Modules      []string `xml:"modules>module"`
		Dependencies []struct {
			Group    string `xml:"groupId"`
			Artifact string `xml:"artifactId"`
		} `xml:"dependencies>dependency"`
	}
	r.decodeXML(file, &pom)
	r.add(Dependency, pom.Parent, file)
	for _, d := range pom.Dependencies {
		r.addArtifact(strings.TrimSpace(d.Group), strings.TrimSpace(d.Artifact), file)
	}
	r.addMembers(path.Dir(file), pom.Modules)
}

func (r *reader) readGradle(file string) {
	for _, line := range r.codeLines(file) {
		r.addCoordinates(firstQuoted(line), file)
	}
}

// readGradleSettings queues the projects of include(":app", ":core:data").
func (r *reader) readGradleSettings(file string) {
	listing := false
	for _, line := range r.codeLines(file) {
		// A list may go on over several lines.
		listing = leadingName(line, "") == "include" || listing && strings.IndexAny(line, `"'`) == 0
		if listing {
			for project := range strings.SplitSeq(line, ",") {
				r.addMembers(path.Dir(file), []string{strings.ReplaceAll(strings.TrimPrefix(firstQuoted(project), ":"), ":", "/")})
			}
		}
	}
	versions := path.Join(path.Dir(file), "gradle/libs.versions.toml")
	for _, library := range r.tree(versions, document.TOML).Get("libraries").Members() {
		r.addCoordinates(cmp.Or(library.Value.Scalar(), library.Value.Get("module").Scalar()), versions)
		r.addArtifact(library.Value.Get("group").Scalar(), library.Value.Get("name").Scalar(), versions)
	}
}
