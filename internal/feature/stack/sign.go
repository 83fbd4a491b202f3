package stack

import (
	"os"
	"path"
	"slices"
	"strings"
)

// Kind is where in a project a sign was seen.
type Kind int

// The kinds of sign.
const (
	// Dependency is a direct one. An extra or a feature is a sign of its own, as in sqlx[postgres].
	Dependency Kind = iota
	Image
	Variable
	// File is a file or, with a slash at its end, a folder.
	File
	// Remote is the host of a git remote.
	Remote
	// Command is a program that a script or a pipeline runs.
	Command
	kinds
)

func (k Kind) String() string {
	return [...]string{"dependency", "image", "variable", "file", "git remote", "command"}[k]
}

// Sign is one thing that a project names. File is relative to the project.
type Sign struct {
	Kind       Kind
	Name, File string
}

func (r *reader) add(kind Kind, name, file string) {
	if name != "" {
		r.signs[kind] = append(r.signs[kind], Sign{kind, spell(kind, name), file})
	}
}

// spell evens out what package managers treat as one name.
func spell(kind Kind, name string) string {
	if kind == Dependency {
		return strings.ReplaceAll(strings.ToLower(name), "_", "-")
	}
	return name
}

// Find gives the signs that a pattern matches. It may have one *, for any text. A Go module matches with its
// major version or sub-module, an image under any registry, and a file's pattern may be a path.
func (p *Project) Find(kind Kind, pattern string) []Sign {
	pattern = spell(kind, pattern)
	if folder, rest, _ := strings.Cut(pattern, "/"); kind == File && rest != "" {
		return p.findBelow(folder+"/", rest)
	}
	before, after, wild := strings.Cut(pattern, "*")
	signs := p.signs[kind]
	if kind != Image {
		from, _ := slices.BinarySearchFunc(signs, before, func(s Sign, name string) int { return strings.Compare(s.Name, name) })
		signs = signs[from:]
	}
	var found []Sign
	for _, sign := range signs {
		name := sign.Name
		if at := strings.LastIndex(name, "/"+before); kind == Image && at >= 0 {
			name = name[at+1:]
		}
		rest, starts := strings.CutPrefix(name, before)
		switch {
		case !starts && kind != Image:
			return found
		case !starts:
		case wild && strings.HasSuffix(strings.TrimSuffix(rest, "/"), after), !wild && rest == "",
			!wild && kind == Dependency && rest[0] == '/' && strings.Contains(before, "."):
			found = append(found, sign)
		}
	}
	return found
}

func (p *Project) findBelow(folder, rest string) []Sign {
	var found []Sign
	for _, parent := range p.Find(File, folder) {
		file := path.Join(parent.File, rest)
		if _, err := os.Lstat(p.abs(file)); err == nil {
			found = append(found, Sign{File, folder + rest, file})
		}
	}
	return found
}
