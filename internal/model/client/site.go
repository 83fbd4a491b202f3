package client

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
)

// Extent says which files a scan may read.
type Extent uint8

// The extents.
const (
	Everywhere Extent = iota
	ProjectOnly
	NamedFiles
)

// Site is one machine's files, each read at most once. It only ever reads.
type Site struct {
	Machine host.Machine
	Extent  Extent
	// Broken lists the settings files that a client needed and that could not be read.
	Broken []Source
	// Skips, if set, tells the files that count as absent.
	Skips func(file string) bool

	opened  map[string]opened
	listed  map[string][]string
	layouts []host.Machine
	gitRoot string
	spelled map[string][]string
}

type opened struct {
	doc *document.Document
	err error
}

// NewSite prepares to read a machine.
func NewSite(m host.Machine, extent Extent) *Site {
	return &Site{
		Machine: m, Extent: extent, layouts: layouts(m),
		opened: map[string]opened{}, listed: map[string][]string{}, spelled: map[string][]string{},
	}
}

// Assume makes documents stand in for the files at their paths.
func (s *Site) Assume(planned map[string]*document.Document) {
	for file, doc := range planned {
		s.opened[file] = opened{doc: doc}
		if doc.Absent {
			s.opened[file] = opened{err: fs.ErrNotExist}
		}
	}
}

// Open reads a source. An absent file gives an error that matches fs.ErrNotExist.
func (s *Site) Open(source *Source) (*document.Document, error) {
	if known, ok := s.opened[source.File]; ok {
		return known.doc, known.err
	}
	if source.Content == "" && s.isPlainlyAbsent(source.File) || s.Skips != nil && s.Skips(source.File) {
		return nil, fs.ErrNotExist
	}
	doc, err := read(source)
	s.opened[source.File] = opened{doc, err}
	return doc, err
}

// isPlainlyAbsent spares most of a scan's look-ups: a machine has few of the clients' folders, and one listing of
// the home folder or the project shows which.
func (s *Site) isPlainlyAbsent(file string) bool {
	if s.Extent != Everywhere {
		return false
	}
	for _, dir := range []string{s.Machine.Project, s.Machine.Home} {
		if rest, inside := host.Within(dir, file); inside {
			first, _, _ := strings.Cut(rest, string(filepath.Separator))
			// An empty list may be a folder that cannot be listed. A disk may ignore case, or spell other letters its own way.
			names, plain := s.list(dir), strings.IndexFunc(first, func(r rune) bool { return r >= '~' }) < 0
			return plain && len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, first) })
		}
	}
	return false
}

// ErrScript is the cause given for a config that is a program, which a scan never runs.
var ErrScript = errors.New("the file is a shell script, which mcpvet does not run")

func read(source *Source) (*document.Document, error) {
	switch {
	case source.Content != "":
		return document.Parse([]byte(source.Content), document.JSON)
	case filepath.Ext(source.File) == ".md":
		return readFrontMatter(source.File)
	case source.Loose:
		return document.ReadLoosely(source.File)
	case source.Script:
		script, err := document.ReadFile(source.File)
		if err == nil && bytes.Contains(script, []byte("mcp")) {
			err = ErrScript
		}
		return &document.Document{}, err
	}
	return document.Read(source.File, document.SyntaxOf(source.File), source.Keep...)
}

// readFrontMatter parses only headers that mention servers: many others are not valid YAML, and work all the same.
func readFrontMatter(file string) (*document.Document, error) {
	text, err := document.ReadText(file)
	if err != nil {
		return nil, err
	}
	header, _, closed := strings.Cut(text, "\n---")
	if !closed || !strings.HasPrefix(header, "---") || !strings.Contains(header, "\nmcpServers:") {
		return &document.Document{Syntax: document.YAML}, nil
	}
	return document.Parse([]byte(header), document.YAML)
}

// Settings is a file that a client reads beside its entries.
type Settings struct {
	File string
	Root *document.Node
	// InProject is set for a checkout's file, which has no say over the user's own entries.
	InProject bool
	// Managed is set for an administrator's file.
	Managed bool
	// Shown is the file's path as a message gives it.
	Shown string
}

// Governs reports whether these settings may switch or feed that entry.
func (s Settings) Governs(e *Entry) bool { return !s.InProject || e.Source.InProject() }

// Settings reads those of the files that exist, in the order given. Paths are written as in a Place.
func (s *Site) Settings(c *Client, templates ...string) []Settings {
	var found []Settings
	for _, template := range templates {
		place := &Place{Path: template}
		for _, file := range s.Paths(c, template) {
			if root := s.ReadSettings(c, place, file); root != nil {
				found = append(found, Settings{
					File: file, Root: root, InProject: place.InProject(), Managed: place.DefaultScope() == Managed, Shown: s.Machine.Display(file),
				})
			}
		}
	}
	return found
}

// Malformed finds the first of the files whose syntax is wrong, or gives "".
func (s *Site) Malformed(c *Client, templates ...string) string {
	for _, template := range templates {
		for _, file := range s.Paths(c, template) {
			s.ReadSettings(c, &Place{Path: template}, file)
			if syntax, ok := errors.AsType[*document.Error](s.opened[file].err); ok && syntax.Pos.Line > 0 {
				return file
			}
		}
	}
	return ""
}

// ReadSettings reads one settings file, and records it in Broken if it is there and cannot be read.
func (s *Site) ReadSettings(c *Client, place *Place, file string) *document.Node {
	_, known := s.opened[file]
	if s.Extent == NamedFiles && !known {
		return nil
	}
	source := Source{Place: place, Client: c, File: file}
	doc, err := s.Open(&source)
	if err == nil {
		return doc.Root
	}
	if !known && !errors.Is(err, fs.ErrNotExist) {
		s.Broken = append(s.Broken, source)
	}
	return nil
}

func (s *Site) list(dir string) []string {
	names, known := s.listed[dir]
	if known || dir != s.Machine.Project && dir != s.Machine.Home && s.isPlainlyAbsent(dir) {
		return names
	}
	// os.ReadDir opens with O_DIRECTORY, so a FIFO in a folder's place cannot block it.
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	s.listed[dir] = slices.Clip(names)
	return names
}
