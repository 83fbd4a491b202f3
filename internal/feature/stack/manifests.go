package stack

import (
	"cmp"
	"errors"
	"path"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/mcpvet/mcpvet/internal/base/document"
)

func (r *reader) addDependency(name string, features []string, file string) {
	r.add(Dependency, name, file)
	for _, feature := range features {
		r.add(Dependency, name+"["+strings.TrimSpace(feature)+"]", file)
	}
}

// addTable reads dependencies that are keys, with their features under featureKey.
func (r *reader) addTable(table *document.Node, featureKey, file string) {
	for _, dependency := range table.Members() {
		name := cmp.Or(dependency.Value.Get("package").Scalar(), dependency.Key)
		r.addDependency(name, dependency.Value.Get(featureKey).Strings(), file)
	}
}

func (r *reader) readCargo(file string) {
	root := r.tree(file, document.TOML)
	holders := []*document.Node{root, root.Get("workspace")}
	for _, platform := range root.Get("target").Members() {
		holders = append(holders, platform.Value)
	}
	for _, holder := range holders {
		r.addTable(holder.Get("dependencies"), "features", file)
		r.addTable(holder.Get("dev-dependencies"), "features", file)
	}
	r.addMembers(path.Dir(file), root.Get("workspace", "members").Strings())
}

// readGoMod reads go.work too: the lax parser keeps the statements that it does not know.
func (r *reader) readGoMod(file string) {
	parsed, err := modfile.ParseLax(file, []byte(r.text(file)), nil)
	if list, ok := errors.AsType[modfile.ErrorList](err); ok {
		r.warn(file, &document.Error{Pos: document.Pos{Line: list[0].Pos.Line}, Cause: "this line is not in Go's module syntax"})
	}
	if err != nil {
		return
	}
	for _, required := range parsed.Require {
		if !required.Indirect {
			r.add(Dependency, required.Mod.Path, file)
		}
	}
	var used []string
	for _, statement := range parsed.Syntax.Stmt {
		switch statement := statement.(type) {
		case *modfile.Line:
			if len(statement.Token) == 2 && statement.Token[0] == "use" {
				used = append(used, strings.Trim(statement.Token[1], `"`))
			}
		case *modfile.LineBlock:
			for _, line := range statement.Line {
				if statement.Token[0] == "use" {
					used = append(used, strings.Trim(line.Token[0], `"`))
				}
			}
		}
	}
	r.addMembers(path.Dir(file), used)
}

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

// inTables reads a manifest that has its dependencies in tables at its top.
func inTables(syntax document.Syntax, featureKey string, tables ...string) func(*reader, string) {
	return func(r *reader, file string) {
		root := r.tree(file, syntax)
		for _, table := range tables {
			r.addTable(root.Get(table), featureKey, file)
		}
	}
}

// terraformProvider names a provider as terraform[aws], which says what cloud the code is for.
func terraformProvider(rest string) string { return "terraform[" + path.Base(firstQuoted(rest)) + "]" }

// afterMarker reads a manifest that is a program, and of that only the usual way to name a dependency.
func afterMarker(marker string, name func(rest string) string) func(*reader, string) {
	return func(r *reader, file string) {
		for _, line := range r.codeLines(file) {
			for _, rest := range strings.Split(line, marker)[1:] {
				r.add(Dependency, name(rest), file)
			}
		}
	}
}

// codeLines gives the lines that are no comments, trimmed.
func (r *reader) codeLines(file string) []string {
	var lines []string
	inComment := false
	for line := range strings.Lines(r.text(file)) {
		line, _, _ = strings.Cut(" "+strings.TrimSpace(line), " #")
		line = strings.TrimSpace(line)
		switch {
		case inComment || strings.HasPrefix(line, "/*"):
			inComment = !strings.Contains(line, "*/")
		case line != "" && !strings.HasPrefix(line, "//"):
			lines = append(lines, line)
		}
	}
	return lines
}

func firstQuoted(text string) string {
	at := strings.IndexAny(text, `"'`)
	if at < 0 {
		return ""
	}
	quoted, _, _ := strings.Cut(text[at+1:], text[at:at+1])
	return quoted
}

// leadingName is the run of ASCII letters, digits and the given punctuation that text starts with.
func leadingName(text, punctuation string) string {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	return strings.TrimSuffix(text, strings.TrimLeft(text, alphanumeric+punctuation))
}
