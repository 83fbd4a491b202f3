package inventory

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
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

// Mask hides every secret in text, including the entry's own wherever they recur.
func (s *Server) Mask(text string) string { return s.masking().Mask(text) }

// A masker has an entry's secrets, which are hidden wherever they recur.
type masker struct {
	secrets []string
	secret.Masker
}

func (s *Server) masking() *masker {
	if s.masker == nil {
		// With the password "postgres", to show server-**** would garble the name and give the password away.
		public := s.Name
		if s.Launch.Package != nil {
			public += " " + s.Launch.Package.Name
		}
		secrets := s.findSecrets()
		s.masker = &masker{secrets, secret.NewMasker(slices.DeleteFunc(slices.Clone(secrets), func(value string) bool {
			return isPlainWord(value) && strings.Contains(public, value)
		})...)}
	}
	return s.masker
}

func (s *Server) findSecrets() []string {
	var given secret.Given
	for _, value := range s.Values {
		if value.Role != client.Argument {
			given.AddVariable(value.Name, value.Text)
		}
	}
	given.AddWords(s.Words()...)
	return given.Secrets
}

func isPlainWord(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < 'a' || r > 'z' })
}

// shareSecrets lets each entry hide an argument that only another entry names as a secret.
func shareSecrets(servers []*Server) {
	const shortest = 8
	known := sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for _, s := range servers {
			for _, value := range s.masking().secrets {
				set[value] = true
			}
		}
		return set
	})
	isSecret := func(word string) bool { return len(word) >= shortest && !isPlainWord(word) && known()[word] }
	for _, s := range servers {
		s.isSecretElsewhere = isSecret
	}
}

// Masker hides the secrets of every entry, wherever they recur.
func (inv *Inventory) Masker() secret.Masker {
	var values []string
	for _, s := range inv.Servers {
		values = append(values, s.masking().secrets...)
	}
	return secret.NewMasker(slices.DeleteFunc(values, isPlainWord)...)
}

// Shown is the command line with its secrets masked.
func (s *Server) Shown() (command string, args []string) {
	if s.Command == "" {
		return "", nil
	}
	words := secret.MaskArgs(s.Words())
	if s.Launch.Unsplit {
		words[0] = strings.Join(secret.MaskArgs(strings.Split(words[0], " ")), " ")
	}
	for i, word := range words {
		if flag, value, _ := strings.Cut(word, "="); i > 0 && s.isSecretElsewhere != nil {
			if s.isSecretElsewhere(word) {
				word = secret.Hidden
			} else if s.isSecretElsewhere(value) {
				word = flag + "=" + secret.Hidden
			}
		}
		words[i] = s.Mask(word)
	}
	return words[0], words[1:]
}

// Label is the entry's name, masked.
func (s *Server) Label() string { return s.Mask(s.Name) }
