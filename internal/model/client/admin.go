package client

import (
	"path"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
)

// Roster is a policy, resolved against the entries in use. An administrator's lists are made from it.
type Roster struct {
	// Closed is set where only what is allowed may run. Otherwise all may that is not denied.
	Closed      bool
	Allow, Deny []Host
	// Candidates come with the commonest first.
	Candidates []*Candidate
}

// Host is a name that may hold *, with a port, or "" for any.
type Host struct{ Name, Port string }

// Candidate is all the entries that are alike to a list. Its texts are masked.
type Candidate struct {
	Name string
	// Clients has the ids of those that load it.
	Clients []string
	Scope   Scope
	// Entries counts those that are switched on.
	Entries int
	// File is set for a plugin's entry, and Home where a word may stand for a path in it.
	File, Home string
	// Words is the command line as it is written, or nil for a URL.
	Words []string
	URL   string
	// Host is the URL's, where the policy permits every URL of that host and port.
	Host Host
	// Permitted is what the policy makes of it. An Excepted one is permitted only where it stands.
	Permitted, Excepted bool
	// IsFree reports whether the policy permits it whatever fills word i: its references and masked parts, or else all of it.
	IsFree func(i int) bool
}

// In reports whether that client loads the candidate.
func (k *Candidate) In(c *Client) bool { return slices.Contains(k.Clients, c.ID) }

// For lists the candidates that some clients may be allowed: their own first, then those that a user could copy into them.
func (r *Roster) For(clients ...*Client) []*Candidate {
	var own, others []*Candidate
	for _, k := range r.Candidates {
		switch {
		case k.Permitted && slices.ContainsFunc(clients, k.In):
			own = append(own, k)
		case k.Permitted && !k.Excepted && k.Scope != Plugin:
			others = append(others, k)
		}
	}
	return append(own, others...)
}

// IsMasked reports whether a text has lost a secret, so that it equals nothing that a client sees.
func IsMasked(text string) bool { return strings.Contains(text, secret.Hidden) }

// Lists is a Roster in one client's terms.
type Lists struct {
	Files []ListFile
	// Stops says why the files stop a candidate, or gives "".
	Stops func(*Candidate) string
	// Unsure, if set, reports whether that depends on variables which only the user's machine has.
	Unsure func(*Candidate) bool
	// Limits says what the client cannot enforce, and what else the files change.
	Limits []string
}

// ListFile is one of an administrator's files.
type ListFile struct {
	// Name is its path below the folders. A system that has no folder has no such file.
	Folders SystemFolders
	Name    string
	Content []byte
	// Largest is the size past which the client refuses the file, or 0.
	Largest int
}

// PathOn is the file's path from the root of a system's disk, with slashes, or "".
func (f ListFile) PathOn(os string) string {
	folder := f.Folders.Linux
	switch os {
	case host.MacOS:
		folder = f.Folders.MacOS
	case host.Windows:
		folder = strings.NewReplacer("%ProgramFiles%", "Program Files", "%ProgramData%", "ProgramData").Replace(f.Folders.Windows)
	}
	if folder == "" {
		return ""
	}
	return strings.TrimPrefix(path.Join(folder, f.Name), "/")
}
