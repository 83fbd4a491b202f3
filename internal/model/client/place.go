package client

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
)

// Scope says whose setting an entry is.
type Scope string

// The scopes. Local is one user's setting for one project.
const (
	Plugin  Scope = "plugin"
	User    Scope = "user"
	Project Scope = "project"
	Local   Scope = "local"
	Managed Scope = "managed"
)

// Reach says how far above the project a file is looked for.
type Reach uint8

// The reaches. The zero value stays in the project.
const (
	ToGitRoot Reach = iota + 1
	ToRoot
)

// Place is a file that a client may have. Among a client's places, those that we write to come first.
type Place struct {
	// Path starts with ~/, ./ (the project), <app>/, <local>/, <system>/ or $VARIABLE, and may hold *. A step ** is one or more folders.
	Path string
	// On limits the place to one operating system, and NotOn leaves one out.
	On, NotOn string
	// Scope follows from Path unless it is set.
	Scope Scope
	// Rank orders the places of one scope. The higher wins.
	Rank    int
	Upwards Reach
	// Keys replaces the client's Key. A step "*" stands for a project's path, and makes the scope local.
	Keys []document.Route
	// Keep limits reading to these routes, for a large file that also holds private data.
	Keep []document.Route
	// Bare is set where the file may be a plain map of names to entries.
	Bare bool
	// Settings marks a file that is mostly about other things. It is listed only if it holds servers.
	Settings bool
	// Named marks a file that the user asked for, which is listed whatever it holds.
	Named bool
	// Loose marks a file whose parser goes on past a missing comma or missing quotes.
	Loose bool
	// Script marks a config that is a program. We can only say that it is there.
	Script bool
	// Shared marks a file that is this client's only if it has the client's key.
	Shared bool
	// Optional marks a file that loads only on request, such as a profile. It hides nothing.
	Optional bool
	// Legacy marks a file that is read, and never created.
	Legacy bool
	// Instead is set where the client never reads servers from this file, and names the right one.
	Instead string
	// Readers names the other clients that load this file.
	Readers []string
	// Dialect and Rejects replace the client's.
	Dialect *Dialect
	Rejects *Rejects
	// Variant gives another dialect, or nil, for a file that several builds of the client read in different ways.
	Variant func(*Site, *Client) *Dialect
}

// Move is a variable that relocates a file or folder: From, a prefix of a Path, becomes its value plus Append.
type Move struct {
	Variable, From, Append string
}

// SystemFolders gives <system> for each operating system. On Windows it starts with %ProgramData% or %ProgramFiles%.
type SystemFolders struct {
	Linux, MacOS, Windows string
}

// InProject reports whether the file lives in a checkout.
func (p *Place) InProject() bool { return strings.HasPrefix(p.Path, "./") }

// DefaultScope is the scope of the place's entries.
func (p *Place) DefaultScope() Scope {
	switch {
	case p.Scope != "":
		return p.Scope
	case p.InProject():
		return Project
	case strings.HasPrefix(p.Path, "<system>"):
		return Managed
	}
	return User
}

// Source is a place on one machine.
type Source struct {
	*Place
	Client *Client
	File   string
	// Project is the folder that a project file belongs to.
	Project string
	// Depth counts the folders between the project and an ancestor that holds the file.
	Depth int
	// AtHome is set for a named file that lies where the user's own client reads it.
	AtHome bool
	// Content stands in for a file, where a variable holds the config itself.
	Content string
	// Prefix goes before each entry's name, as the client shows it.
	Prefix string
	// Off is why all of the file's entries are switched off, and Step what the user can do about it.
	Off, Step string
	// Borrowed is set where the file is another client's, read here as this client does.
	Borrowed bool
	// ParkedFrom is the client's file, where this one is mcpvet's copy of an entry that it has taken out of that.
	ParkedFrom *Source
	// Provided holds the variables that the client itself supplies, such as a plugin's root.
	Provided map[string]string
	// Single is the name of the only entry, where the key holds an entry rather than a map of them.
	Single string
	// Reshape gives that entry as the client uses it, where the file holds it in another form.
	Reshape func(*document.Node) *document.Node
}

// Routes lists where the source keeps servers. New entries go under the first.
func (s *Source) Routes() []document.Route {
	switch {
	case s.Keys != nil:
		return s.Keys
	case s.Client.Key != nil:
		return []document.Route{s.Client.Key}
	}
	return []document.Route{{"mcpServers"}}
}

// Order ranks the source's entries of one scope among all of its client's: by scope, then by the place's own rank,
// then by nearness to the project. The higher wins.
func (s *Source) Order(scope Scope) int {
	const step, farthest = 10, 1000
	scopes := []Scope{Plugin, User, Project, Local, Managed}
	return (step*(slices.Index(scopes, scope)+1)+s.Rank)*farthest - min(s.Depth, farthest-1)
}

// Speaks is the dialect of the source's entries.
func (s *Source) Speaks() *Dialect { return cmp.Or(s.Dialect, &s.Client.Dialect) }

// Refuses is what the client's parser refuses in this file.
func (s *Source) Refuses() Rejects { return *cmp.Or(s.Rejects, &s.Client.Rejects) }
