package usage

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/model/history"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
)

// These limit the other projects whose own configs are read.
const maxProjects, maxProjectsInPassing = 1000, 100

// ledger holds the servers, and what is counted for each.
type ledger struct {
	Request
	machine host.Machine
	site    *client.Site
	mask    func(string) string

	servers   []*server
	gone      map[string]*server
	entries   map[*client.Client][]*entry
	histories map[*client.Client]history.History
	runs      []*history.Run
	logged    []loggedCall
	// guardUnknown says why the guard's log may lack calls.
	guardUnknown string
	notes        []string
	costs        map[string]*int
}

// server has the entries that run the same thing. One without entries is known only by its calls.
type server struct {
	name    string
	entries []*entry
	callers []string
	tools   tallies
	// isRaw is set for a server without entries whose name is as a config had it.
	isRaw bool
	// rawTools has the names that the server is known to have given its tools.
	rawTools map[string]bool
}

type entry struct {
	*inventory.Server
	of *server
	// isVisitor is set for an entry in another project's own files, which is listed only if it was called.
	isVisitor bool
	// stored is nil if the entry was never probed.
	stored []tooldef.Tool
	tokens int
	// encoded has the stored tools' names as each client would spell them.
	encoded map[string][]string
	tools   tallies
	runs    []*history.Run
	// sharesRuns is set where the guard has logged calls that may be of this entry or of another.
	sharesRuns bool
	// doubt says why a call that was not counted for it may be its own.
	doubt string
	signs
}

func newLedger(r Request) *ledger {
	inv := r.Inventory.ByReader()
	l := &ledger{
		Request: r, machine: inv.Machine, site: client.NewSite(inv.Machine, client.Everywhere), mask: inv.Masker().Mask,
		gone: map[string]*server{}, costs: map[string]*int{}, entries: map[*client.Client][]*entry{}, histories: map[*client.Client]history.History{},
	}
	for _, s := range inv.Servers {
		l.add(s, false)
	}
	for _, file := range inv.Files {
		if file.Err != nil {
			l.notes = append(l.notes, fmt.Sprintf("%s cannot be read, so its servers are missing; mcpvet scan says why", l.machine.Display(file.File)))
		}
	}
	return l
}

func (l *ledger) add(s *inventory.Server, isVisitor bool) {
	e := &entry{Server: s, isVisitor: isVisitor, tools: tallies{}, encoded: map[string][]string{}}
	merged := s.Merged()
	same := slices.IndexFunc(l.servers, func(other *server) bool { return other.entries[0].Merged().IsSameServer(merged) })
	if same < 0 {
		same = len(l.servers)
		l.servers = append(l.servers, &server{name: s.Label(), tools: tallies{}, rawTools: map[string]bool{}})
	}
	e.of = l.servers[same]
	e.of.entries = append(e.of.entries, e)
	l.entries[s.Client] = append(l.entries[s.Client], e)

	var err error
	e.stored, e.tokens, err = l.Stored(l.machine, s)
	if err != nil {
		l.notes = append(l.notes, fmt.Sprintf("the stored cost of %s cannot be read; mcpvet cost measures it again", s.Label()))
	}
	for _, tool := range e.stored {
		e.of.rawTools[tool.Name] = true
	}
}

// addOtherProjects reads the configs of the projects in which calls were made, as a name may mean another server there.
func (l *ledger) addOtherProjects() {
	callers := map[string][]string{}
	for _, c := range known.Clients {
		for _, call := range l.histories[c].Calls {
			callers[call.Project] = lists.AppendNew(callers[call.Project], c.ID)
		}
	}
	folders := slices.DeleteFunc(slices.Sorted(maps.Keys(callers)), func(folder string) bool { return !l.isOtherProject(folder) })
	limit := maxProjects
	if l.InPassing {
		limit = maxProjectsInPassing
	}
	if len(folders) > limit {
		l.notes = append(l.notes, fmt.Sprintf("the configs of only %d of %d projects were read", limit, len(folders)))
		folders = folders[:limit]
	}
	userFiles := sync.OnceValue(l.userFiles)
	for _, folder := range folders {
		there := l.machine
		there.Project = folder
		// The user's files say whether a project's entries are approved, but take too long to go through for every project.
		if len(inventory.Load(there, inventory.Options{ProjectOnly: true}).Servers) == 0 {
			continue
		}
		for _, s := range inventory.Load(there, inventory.Options{Clients: callers[folder], Planned: userFiles()}).ByReader().Servers {
			isKnown := slices.ContainsFunc(l.entries[s.Client], func(e *entry) bool {
				return e.File.File == s.File.File && e.Pos == s.Pos && e.Workspace == s.Workspace
			})
			if s.Checkout && !isKnown {
				l.add(s, true)
			}
		}
	}
}

// userFiles parses once what every project's inventory needs. ~/.claude.json grows with the number of projects.
func (l *ledger) userFiles() map[string]*document.Document {
	parsed := map[string]*document.Document{}
	for _, source := range l.Inventory.Looked {
		if source.InProject() {
			continue
		}
		doc, err := l.site.Open(source)
		if err == nil {
			parsed[source.File] = doc
		}
	}
	for _, file := range l.Inventory.Files {
		if !file.InProject() && file.Doc != nil {
			parsed[file.File] = file.Doc
		}
	}
	return parsed
}

func (l *ledger) isOtherProject(folder string) bool {
	// Looking at a network path would connect to its host.
	isLocal := filepath.IsAbs(folder) && len(filepath.VolumeName(folder)) <= len("C:")
	if !isLocal || !l.site.Machine.MayRead(folder) || l.site.Names(folder, l.machine.Project) {
		return false
	}
	info, err := os.Stat(folder)
	return err == nil && info.IsDir()
}

func (s *server) listed() []*entry {
	return slices.DeleteFunc(slices.Clone(s.entries), func(e *entry) bool { return e.isVisitor && len(e.tools) == 0 })
}

func (s *server) isCalled(name string) bool {
	return s.name == name || slices.ContainsFunc(s.listed(), func(e *entry) bool { return e.Name == name })
}
