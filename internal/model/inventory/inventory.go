// Package inventory finds every MCP server on a machine, as the one Server model that all commands use.
// It starts nothing and writes nothing, and a file that it cannot read is part of its result.
package inventory

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/model/disabled"
)

// Options narrow what is read.
type Options struct {
	// Files are read in place of the usual places.
	Files       []string
	ProjectOnly bool
	// Clients filters by client id. With Files, its one id says whose files they are.
	Clients []string
	// Key, if set, leaves out the entries under any other, and what they would do to their neighbours.
	Key string
	// Planned holds documents by path, which stand in for what is on the disk.
	Planned map[string]*document.Document
	// Ledger does so for the list of parked entries.
	Ledger *disabled.Ledger
	// Skips, if set, tells the files that count as absent.
	Skips func(file string) bool

	// byReader also reads a shared file as the client that borrows it.
	byReader bool
}

// Inventory is what one machine runs.
type Inventory struct {
	Machine host.Machine
	// Live is set where this machine's programs and variables say something about the entries.
	Live bool
	// Filtered is set where only some clients' files were read.
	Filtered bool
	Files    []*File
	Servers  []*Server
	// Looked lists the files that were looked for and hold no servers.
	Looked []*client.Source

	options Options
	site    *client.Site
}

// File is one config file.
type File struct {
	*client.Source
	// Doc is nil where Err says why the file cannot be read.
	Doc *document.Document
	Err error
	// Problems concern the whole file or a section of it.
	Problems []client.Problem
	Servers  []*Server
	// Commented lists the secrets in its comments.
	Commented []CommentedSecret

	// refused is set where the client is known to load nothing from the file.
	refused bool
	// isSideFile is set for settings that the client keeps beside its configs.
	isSideFile bool
}

// Open is Load for options that a user gave. A wrong one is a host.Mistake.
func Open(m host.Machine, options Options) (*Inventory, error) {
	if err := known.Check(options.Clients...); err != nil {
		return nil, err
	}
	if len(options.Files) > 0 && len(options.Clients) > 1 {
		return nil, host.Mistakef("with FILE, --client says whose file it is, so give it once")
	}
	for _, file := range options.Files {
		info, err := os.Lstat(m.Abs(file))
		if errors.Is(err, fs.ErrNotExist) {
			return nil, host.Mistakef("there is no file %s", file)
		}
		if err == nil && info.IsDir() {
			return nil, host.Mistakef("%s is a folder; to scan it as a project, pass --project %[1]s", file)
		}
	}
	return Load(m, options), nil
}

// Load reads the machine.
func Load(m host.Machine, options Options) *Inventory {
	extent := client.Everywhere
	switch {
	case len(options.Files) > 0:
		extent = client.NamedFiles
	case options.ProjectOnly:
		extent = client.ProjectOnly
	}
	l := loader{
		Inventory: &Inventory{Machine: m, Live: extent == client.Everywhere, Filtered: len(options.Clients) > 0, options: options},
		site:      client.NewSite(m, extent),
		byPath:    map[string]*File{},
	}
	l.site.Assume(options.Planned)
	l.site.Skips = options.Skips
	if l.Live {
		l.Inventory.site = l.site
	}
	if extent == client.NamedFiles {
		for _, path := range options.Files {
			source := client.Source{Place: &known.Generic.Places[0], Client: known.Generic, File: m.Abs(path)}
			// What fails here fails again below, and is reported there.
			_ = host.Contain(func() { source = identify(l.site, source.File, options.Clients) })
			source.Place = new(*source.Place)
			source.Named = true
			l.read(&source)
		}
	} else {
		l.discover(options.Clients)
		if extent == client.Everywhere || options.Planned != nil {
			l.readParked(options)
		}
	}
	if options.byReader {
		l.borrow(options.Clients)
	}
	for _, file := range l.Files {
		l.Servers = append(l.Servers, file.Servers...)
	}
	l.applySettings()
	shareSecrets(l.Servers)
	relate(l.Inventory)
	askDisk(l.Inventory)
	noteRefusals(l.Inventory)
	return l.Inventory
}

type loader struct {
	*Inventory
	site   *client.Site
	byPath map[string]*File
}

func (l *loader) discover(ids []string) {
	wanted := func(id string) bool { return len(ids) == 0 || slices.Contains(ids, id) }
	const usualSources = 256
	sources := make([]client.Source, 0, usualSources)
	for _, c := range known.Clients {
		readsAnother := slices.ContainsFunc(c.Places, func(p client.Place) bool { return slices.ContainsFunc(p.Readers, wanted) })
		if wanted(c.ID) || readsAnother {
			sources = l.site.AppendSources(sources, c)
		}
	}
	// Where the project is the home folder, a file is the user's before it is the project's.
	for _, turn := range []func(*client.Source) bool{
		func(s *client.Source) bool { return s.Shared },
		func(s *client.Source) bool { return !s.Shared && !s.InProject() },
		func(s *client.Source) bool { return s.InProject() },
	} {
		for i := range sources {
			if source := &sources[i]; turn(source) && (wanted(source.Client.ID) || slices.ContainsFunc(source.Readers, wanted)) {
				l.read(source)
			}
		}
	}
}

// read adds a file. Whatever goes wrong with it is that file's Err, and the others are still read.
func (l *loader) read(source *client.Source) {
	l.blame(source, host.Contain(func() { l.readServers(source) }))
}

func (l *loader) blame(source *client.Source, err error) {
	if err == nil {
		return
	}
	file := l.byPath[source.File]
	if file == nil {
		file = l.add(&File{Source: source})
	}
	file.Doc, file.Err = nil, err
}

func (l *loader) readServers(source *client.Source) {
	listed := l.byPath[source.File]
	if listed != nil && (source.Single == "" || listed.Err != nil) {
		return
	}
	doc, err := l.site.Open(source)
	if errors.Is(err, fs.ErrNotExist) && !source.Named {
		l.Looked = append(l.Looked, source)
		return
	}
	if listed == nil && l.isListedByAnotherName(source) {
		return
	}
	if err == nil && doc.Root != nil && !doc.Root.Is(document.Map) && !doc.Root.Is(document.Null) {
		err = &document.Error{Pos: doc.Root.Pos, Cause: "the file is not a map of settings"}
	}
	if err != nil {
		if !source.Shared {
			l.add(&File{Source: source, Err: err})
		}
		return
	}
	if recognise := source.Client.Recognise; recognise != nil {
		recognise(l.site, source, doc.Root)
	}
	contents := client.ReadOnly(source, doc, l.options.Key)
	commented := secretsInComments(doc)
	holdsNothing := len(contents.Entries) == 0 && len(contents.Problems) == 0 && len(commented) == 0
	unrelated := source.Settings && !contents.HasKey && !stopsClient(source, doc) || source.Instead != ""
	if !source.Named && (source.Shared && !contents.HasKey || holdsNothing && unrelated) {
		l.Looked = append(l.Looked, source)
		return
	}
	if listed == nil {
		listed = l.add(&File{Source: source, Doc: doc, Commented: commented})
	}
	listed.Problems = append(listed.Problems, contents.Problems...)
	for _, entry := range contents.Entries {
		listed.Servers = append(listed.Servers, newServer(l.site, listed, entry))
	}
}

// stopsClient reports whether a file without servers still matters, as its syntax keeps all the others from loading.
func stopsClient(source *client.Source, doc *document.Document) bool {
	return source.Instead == "" && len(source.Refusals(doc)) > 0
}

// isListedByAnotherName spots a client's file reached twice, by a link or on a disk that ignores case.
func (l *loader) isListedByAnotherName(source *client.Source) bool {
	return slices.ContainsFunc(l.Files, func(file *File) bool {
		alike := file.Client == source.Client && file.Instead == source.Instead
		return alike && filepath.Base(file.File) == filepath.Base(source.File) && SameFile(file.File, source.File)
	})
}

func (l *loader) add(file *File) *File {
	l.Files = append(l.Files, file)
	l.byPath[file.File] = file
	return file
}

func (l *loader) applySettings() {
	for _, c := range known.Clients {
		var entries []*client.Entry
		for _, s := range l.Servers {
			if s.Client == c {
				entries = append(entries, s.Entry)
			}
		}
		if c.Apply == nil || len(entries) == 0 {
			continue
		}
		l.blame(entries[0].Source, host.Contain(func() {
			for _, problem := range c.Apply(l.site, c, entries) {
				file := l.byPath[problem.File]
				file.Problems = append(file.Problems, problem)
			}
			for _, entry := range entries {
				l.site.OfferSwitch(entry)
			}
		}))
	}
	for _, source := range l.site.Broken {
		if l.byPath[source.File] == nil {
			_, err := l.site.Open(&source)
			l.add(&File{Source: &source, Err: err, isSideFile: true})
		}
	}
}

// Named lists the entries of that name.
func (inv *Inventory) Named(name string) []*Server {
	return slices.DeleteFunc(slices.Clone(inv.Servers), func(s *Server) bool { return s.Name != name })
}

// Covers reports whether an entry of that file would be in the inventory, if it were there. A nil one would not.
func (inv *Inventory) Covers(source *client.Source) bool {
	options := inv.options
	if source == nil || len(options.Files) > 0 || options.ProjectOnly && !source.InProject() {
		return false
	}
	if len(options.Clients) > 0 && !slices.Contains(options.Clients, source.Client.ID) {
		return false
	}
	// A variable such as CODEX_HOME may have led this run to other files.
	_, err := os.Lstat(source.File)
	return errors.Is(err, fs.ErrNotExist) || slices.ContainsFunc(inv.Files, func(file *File) bool { return file.File == source.File }) ||
		slices.ContainsFunc(inv.Looked, func(looked *client.Source) bool { return looked.File == source.File })
}
