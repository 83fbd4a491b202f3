package stack

import (
	"path"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
)

func (r *reader) readPackageJSON(file string) {
	root := r.tree(file, document.JSON)
	for _, section := range []string{"dependencies", "devDependencies", "optionalDependencies"} {
		for _, dependency := range root.Get(section).Members() {
			// A member of the workspace may be called anything.
			if !strings.HasPrefix(dependency.Value.Scalar(), "workspace:") {
				r.add(Dependency, dependency.Key, file)
			}
			if dependency.Key == "typescript" {
				r.speaks("typescript")
			}
		}
	}
	for _, script := range root.Get("scripts").Members() {
		r.addCommands(script.Value.Scalar(), file)
	}
	r.addMembers(path.Dir(file), append(root.Get("workspaces").Strings(), root.Get("workspaces", "packages").Strings()...))
}

func (r *reader) readPNPMWorkspace(file string) {
	r.addMembers(path.Dir(file), r.tree(file, document.YAML).Get("packages").Strings())
}

// readPrisma finds the database, which a project on Prisma names nowhere else.
func (r *reader) readPrisma(file string) {
	_, source, _ := strings.Cut("\n"+r.text(file), "\ndatasource ")
	source, _, _ = strings.Cut(source, "}")
	for line := range strings.Lines(source) {
		if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "provider" {
			r.add(Dependency, "prisma["+firstQuoted(value)+"]", file)
		}
	}
}

// readDeno reads the imports that name a package, as npm:pg@8 does.
func (r *reader) readDeno(file string) {
	root := r.tree(file, document.SyntaxOf(file))
	for _, imported := range root.Get("imports").Members() {
		if from, spec, _ := strings.Cut(imported.Value.Scalar(), ":"); (from == "npm" || from == "jsr") && spec != "" {
			r.add(Dependency, spec[:1]+leadingName(spec[1:], "-_./"), file)
		}
	}
	r.addMembers(path.Dir(file), root.Get("workspace").Strings())
}
