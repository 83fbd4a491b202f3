package inventory

import (
	"cmp"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Server is one entry of one file, with what it runs. It holds secrets: show it only through Mask, Shown or Label.
type Server struct {
	*client.Entry
	Client *client.Client
	File   *File
	// Launch is empty for a remote server.
	Launch launch.Launch

	// Workspace is the project in which the entry applies, or "" where it applies in all of them.
	Workspace string
	// Elsewhere is set for the user's entry for another project.
	Elsewhere bool
	// Checkout is set for an entry that came with a project, and so may be a stranger's.
	Checkout bool
	// HiddenBy is the entry of a higher scope that the client loads in place of this one.
	HiddenBy *Server
	// DroppedFor is what makes the client refuse its whole config.
	DroppedFor *Culprit
	// Base is the entry of a lower scope that this one changes key by key, in a client that merges them.
	Base *Server

	// Declared is set where the project's package.json supplies the package, so that nothing is downloaded.
	Declared bool

	// missingFiles lists the files that references insert and that are not there.
	missingFiles []string
	// written is the entry that Plain has made this one of.
	written *Server

	masker            *masker
	isSecretElsewhere func(word string) bool
}

func newServer(site *client.Site, file *File, entry *client.Entry) *Server {
	s := &Server{Entry: entry, Client: file.Client, File: file, Workspace: entry.Project, Elsewhere: entry.InOtherProject(site)}
	if entry.Project != "" && !s.Elsewhere && site.Extent != client.NamedFiles {
		s.Workspace = site.Machine.Project
	}
	s.Checkout = entry.Source.InProject() || site.Extent == client.NamedFiles && !entry.Source.AtHome
	s.Step = cmp.Or(entry.Step, entry.Source.Step)
	s.takeLaunch()
	return s
}

func launchOf(entry *client.Entry) launch.Launch {
	if entry.Transport != client.Stdio {
		return launch.Launch{}
	}
	return launch.Parse(entry.Command, entry.Args)
}

// Enabled reports whether the entry is switched on, by the switches that its client obeys.
func (s *Server) Enabled() bool { return s.Off == "" }

// Endpoint is the remote server that the entry reaches, directly or through a bridge.
func (s *Server) Endpoint() string {
	if s.Transport == client.Stdio {
		return s.Launch.RemoteURL
	}
	return s.URL
}
