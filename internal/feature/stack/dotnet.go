package stack

import (
	"path"
	"strings"
)

func (r *reader) readDotNet(file string) {
	var project struct {
		Packages []struct {
			Name string `xml:"Include,attr"`
		} `xml:"ItemGroup>PackageReference"`
	}
	r.decodeXML(file, &project)
	for _, p := range project.Packages {
		r.add(Dependency, p.Name, file)
	}
}

// readSolution queues the folders of the projects, which both forms of a solution name in quotes.
func (r *reader) readSolution(file string) {
	for quoted := range strings.SplitSeq(r.text(file), `"`) {
		if strings.HasSuffix(quoted, ".csproj") || strings.HasSuffix(quoted, ".fsproj") {
			r.addMembers(path.Dir(file), []string{path.Dir(strings.ReplaceAll(quoted, `\`, "/"))})
		}
	}
}
