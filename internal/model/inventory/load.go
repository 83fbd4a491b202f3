package inventory

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
)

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
		return alike && filepath.Base(file.File) == filepath.Base(source.File) && host.SameFile(file.File, source.File)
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
