// Package inventory finds every MCP server on a machine, as the one Server model that all commands use.
// It starts nothing and writes nothing, and a file that it cannot read is part of its result.
package inventory

import (
	"errors"
	"io/fs"
	"os"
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
