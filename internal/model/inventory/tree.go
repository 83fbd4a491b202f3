package inventory

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
)

// LoadTree reads every project in and below the machine's own, each as with ProjectOnly, outermost first.
// It skips dependency folders and follows no link to a folder. A folder that cannot be listed is an unreadable file.
func LoadTree(m host.Machine, options Options) []*Inventory {
	options.ProjectOnly = true
	w := &walker{machine: m, options: options, marks: map[string]bool{}}
	w.running.SetLimit(runtime.GOMAXPROCS(0))
	w.learnMarks()
	if !host.Holds(m.RealHome, m.Project) {
		w.keepOut = m.RealHome
	}
	w.walk(m.Project)
	_ = w.running.Wait() // no walk returns an error
	slices.SortFunc(w.projects, func(a, b *Inventory) int { return strings.Compare(a.Machine.Project, b.Machine.Project) })
	// .warp/.mcp.json is its project's file, and does not make .warp a project.
	claimed := map[string]bool{}
	for _, inv := range w.projects {
		inv.Files = slices.DeleteFunc(inv.Files, func(file *File) bool { return claimed[file.File] })
		inv.Servers = slices.DeleteFunc(inv.Servers, func(s *Server) bool { return claimed[s.File.File] })
		for _, file := range inv.Files {
			claimed[file.File] = true
		}
	}
	return slices.DeleteFunc(w.projects, func(inv *Inventory) bool { return len(inv.Files) == 0 })
}

type walker struct {
	machine host.Machine
	options Options
	// marks and patterns are the names with which the path of a project's config starts.
	marks    map[string]bool
	patterns []string
	// keepOut is a real home that has a stand-in.
	keepOut string

	running  errgroup.Group
	mutex    sync.Mutex
	projects []*Inventory
}

func (w *walker) learnMarks() {
	for _, c := range known.Clients {
		for _, place := range c.Places {
			switch first, _, _ := strings.Cut(strings.TrimPrefix(place.Path, "./"), "/"); {
			case !place.InProject():
			case strings.Contains(first, "*"):
				w.patterns = append(w.patterns, first)
			default:
				w.marks[first] = true
			}
		}
	}
}

func (w *walker) isMark(name string) bool {
	// Most files are passed over here, so avoid the cost of a full match.
	return w.marks[name] || slices.ContainsFunc(w.patterns, func(pattern string) bool {
		return strings.HasSuffix(name, pattern[strings.LastIndexByte(pattern, '*')+1:]) && client.Match(pattern, name)
	})
}

func (w *walker) walk(dir string) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		w.add(w.unlisted(dir, err))
	}
	isProject := slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return w.isMark(entry.Name()) })
	isVenv := slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == "pyvenv.cfg" })
	if isVenv && !isProject && dir != w.machine.Project {
		return // a Python environment, whatever its name
	}
	if isProject {
		m := w.machine
		m.Project = dir
		inv := Load(m, w.options)
		inv.Looked = nil
		w.add(inv)
	}
	for _, entry := range entries {
		if !entry.IsDir() || slices.Contains(dependencyFolders, entry.Name()) {
			continue
		}
		if folder := filepath.Join(dir, entry.Name()); folder != w.keepOut {
			w.descend(folder)
		}
	}
}

// descend hands the folder to an idle processor, or else walks it here.
func (w *walker) descend(dir string) {
	handedOver := w.running.TryGo(func() error {
		w.walk(dir)
		return nil
	})
	if !handedOver {
		w.walk(dir)
	}
}

func (w *walker) add(inv *Inventory) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.projects = append(w.projects, inv)
}

func (w *walker) unlisted(dir string, err error) *Inventory {
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = withPath.Err
	}
	m := w.machine
	m.Project = filepath.Dir(dir)
	source := &client.Source{Place: &client.Place{Path: "./"}, Client: known.Generic, File: dir, Project: m.Project}
	return &Inventory{Machine: m, Files: []*File{{Source: source, Err: &document.Error{Cause: "cannot list this folder: " + err.Error()}}}}
}

var dependencyFolders = []string{
	".git", ".hg", ".svn", ".jj", "node_modules", "bower_components", "jspm_packages", ".yarn", ".pnpm-store", "vendor",
	".venv", "site-packages", "__pycache__", "__pypackages__", ".tox", ".nox", "Pods", ".gradle", ".terraform",
}
