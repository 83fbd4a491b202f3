package stack

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/launch"
)

func (r *reader) readPyproject(file string) {
	root := r.tree(file, document.TOML)
	tool := root.Get("tool")
	lines := append(root.Get("project", "dependencies").Strings(), tool.Get("uv", "dev-dependencies").Strings()...)
	for _, group := range slices.Concat(root.Get("project", "optional-dependencies").Members(),
		root.Get("dependency-groups").Members(), tool.Get("pdm", "dev-dependencies").Members()) {
		lines = append(lines, group.Value.Strings()...)
	}
	for _, line := range lines {
		r.addRequirement(line, file)
	}
	r.addTable(tool.Get("poetry", "dependencies"), "extras", file)
	r.addTable(tool.Get("poetry", "dev-dependencies"), "extras", file)
	for _, group := range tool.Get("poetry", "group").Members() {
		r.addTable(group.Value.Get("dependencies"), "extras", file)
	}
	r.addMembers(path.Dir(file), tool.Get("uv", "workspace", "members").Strings())
}

func (r *reader) readConda(file string) {
	list := r.tree(file, document.YAML).Get("dependencies")
	lines := list.Strings()
	for _, item := range list.Elements() {
		lines = append(lines, item.Get("pip").Strings()...)
	}
	for _, line := range lines {
		if _, name, hasChannel := strings.Cut(line, "::"); hasChannel {
			line = name
		}
		r.speaks("python")
		r.addRequirement(line, file)
	}
}

// readSetup reads install_requires where it is a list of plain strings.
func (r *reader) readSetup(file string) {
	_, rest, _ := strings.Cut(strings.Join(r.codeLines(file), ""), "install_requires")
	rest, isList := strings.CutPrefix(strings.TrimLeft(rest, " ="), "[")
	for isList && strings.IndexAny(rest, `"'`) == 0 {
		line, after, _ := strings.Cut(rest[1:], rest[:1])
		r.addRequirement(line, file)
		rest = strings.TrimLeft(after, " ,")
	}
}

// readSetupConfig reads install_requires, whose value goes on as long as lines are indented.
func (r *reader) readSetupConfig(file string) {
	_, rest, _ := strings.Cut(r.text(file), "\ninstall_requires")
	for i, line := range strings.Split(strings.TrimLeft(rest, " ="), "\n") {
		if i > 0 && line != "" && !strings.ContainsAny(line[:1], " \t#") {
			return
		}
		r.addRequirement(line, file)
	}
}

func (r *reader) readRequirements(file string) {
	if r.seen[file] {
		return
	}
	r.seen[file] = true
	for line := range strings.Lines(r.text(file)) {
		line, _, _ = strings.Cut(strings.TrimSpace(line), " #")
		switch words := strings.Fields(line); {
		case len(words) == 0 || line[0] == '#':
		case len(words) == 2 && (words[0] == "-r" || words[0] == "--requirement"):
			if included := path.Join(path.Dir(file), words[1]); filepath.IsLocal(included) {
				r.readRequirements(included)
			}
		case strings.Contains(line, "#egg="):
			_, name, _ := strings.Cut(line, "#egg=")
			r.addRequirement(name, file)
		default:
			r.addRequirement(line, file)
		}
	}
}

// addRequirement reads the name and extras of a line such as celery[redis]>=5; python_version > "3".
func (r *reader) addRequirement(line, file string) {
	line = strings.TrimSpace(line)
	name := leadingName(line, "-_.")
	if name == "" || name[0] == '-' || name[0] == '.' {
		return
	}
	var extras []string
	if list, found := strings.CutPrefix(strings.TrimSpace(line[len(name):]), "["); found {
		list, _, _ = strings.Cut(list, "]")
		extras = strings.Split(list, ",")
	}
	r.addDependency(launch.CanonicalName(launch.PyPI, name), extras, file)
}
