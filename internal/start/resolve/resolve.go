// Package resolve says what exactly a client would start for an entry: which program, in which folder, with which
// variables. The scan and the probe both ask here, so they cannot disagree. It reads files, and starts nothing.
package resolve

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// Launch is an entry with nothing left to fill in. It holds secrets and is never shown.
type Launch struct {
	// Command is the program as the entry names it, and Path where it is.
	Command, Path, Dir string
	Args               []string
	// Env is the whole environment, and Own the part of it that the entry sets.
	Env     []string
	Own     map[string]string
	URL     string
	Headers map[string]string
	// Helper is a shell line that prints more headers. Dir and Env are then its own, and so is Path where no shell is used.
	Helper string

	// Given must be masked wherever the server repeats it.
	secret.Given

	// MissingProgram and MissingFolder are what this machine lacks, as the entry writes them.
	MissingProgram, MissingFolder string
	// Guard is the "mcpvet run" that would start the program, and MissingGuard its own program where that has gone.
	// Stored secrets are still references.
	Guard        *inventory.Guard
	MissingGuard string
	// Jail is the one to start in: the Guard's, unless another is being tried.
	Jail launch.Jail
	// Unknown says which values could not be filled in, and Prompted how many of those the client would ask for.
	Unknown  []string
	Prompted int
}

// A resolver fills in one entry as its client would.
type resolver struct {
	Launch
	machine host.Machine
	entry   *inventory.Server
	// start is where the client starts a server, or "" if that is not known.
	start string
	// scanning is set where nothing will be started, and lacks then names a missing envFile.
	scanning bool
	lacks    string
	// programs remembers each look-up, and interpreters each program's first line.
	programs     map[lookUp]string
	interpreters map[string]interpreter
}

// Entry resolves a merged entry for a client that starts its servers in dir.
func Entry(m host.Machine, entry *inventory.Server, dir string) Launch {
	entry = seenThrough(entry)
	r := &resolver{machine: m, entry: entry, start: dir, programs: map[lookUp]string{}, interpreters: map[string]interpreter{}}
	if r.isBridged() {
		r.bridge()
		return r.Launch
	}
	if entry.Transport != client.Stdio {
		r.URL, r.Headers = r.expand(client.URL, entry.URL), r.headers()
		r.helper()
		return r.Launch
	}
	words := r.words()
	for _, arg := range words[1:] {
		r.Args = append(r.Args, r.expand(client.Argument, arg))
	}
	r.readOwnVariables()
	r.locate(words[0])
	for _, variable := range launch.Parse(r.Path, r.Args).Env {
		r.AddVariable(variable.Name, variable.Value)
	}
	if entry.Client.Start.FallsBackToShell && !r.isBehindRun() && r.interpreterOf(r.Path).unnamed {
		r.Path, r.Args = "/bin/sh", slices.Insert(r.Args, 0, r.Path)
	}
	r.Env = r.environment()
	return r.Launch
}

// words is the command line as the client splits it.
func (r *resolver) words() []string {
	e := r.entry
	words := []string{e.Command}
	if r.isBehindRun() {
		return slices.Concat(words, e.PassedArgs())
	}
	if e.Dialect().SplitsCommand && (e.Launch.Unsplit || strings.IndexAny(e.Command, `"'`) == 0) {
		if split, err := launch.Split(e.Command); err == nil && len(split) > 0 {
			words = split
		}
	}
	if rest, inHome := strings.CutPrefix(words[0], "~/"); inHome && e.Dialect().SplitsCommand {
		words[0] = filepath.Join(r.machine.Home, rest)
	}
	return slices.Concat(words, e.PassedArgs())
}

func (r *resolver) expand(role client.Role, text string) string {
	for _, ref := range r.entry.References(text) {
		if value, known := r.entry.Lookup(r.machine, role, ref); known && ref.Style != client.Editor && ref.Name != "HOME" {
			r.AddVariable(ref.Name, value)
		}
	}
	expanded, unknown := r.entry.Expand(r.machine, role, text)
	for _, ref := range unknown {
		switch {
		case ref.Style&client.Environment != 0:
			r.Unknown = append(r.Unknown, ref.Name+" is not set here")
		case ref.Style&(client.File|client.CurlyFile) != 0:
			r.Unknown = append(r.Unknown, "cannot read "+ref.Name)
		default:
			r.Prompted++
			r.Unknown = append(r.Unknown, "only "+r.entry.Client.Name+" knows the value of "+ref.Name)
		}
	}
	return expanded
}

// value is that of a variable or header. A forwarded variable that is unset is left out, as its client leaves it out.
func (r *resolver) value(v client.Value) (text string, present bool) {
	forwarded, set := r.machine.LookupEnv(v.From)
	switch {
	case v.Unread:
		text = v.Text
	case v.From == "":
		text, present = r.expand(v.Role, v.Text), true
	case set && (forwarded != "" || v.Text == ""):
		text, present = v.Text+forwarded, true
	case v.Text != "" || r.entry.Dialect().Forward.FromKeyring:
		r.Unknown = append(r.Unknown, v.From+" is not set here")
	}
	r.AddVariable(v.Name, text)
	if v.Role == client.Header {
		// A server may repeat a token without its "Bearer".
		r.AddVariable(v.Name, text[strings.LastIndexByte(text, ' ')+1:])
	}
	return text, present
}

func (r *resolver) headers() map[string]string {
	headers := map[string]string{}
	for header := range r.entry.With(client.Header) {
		if text, present := r.value(header); present {
			headers[header.Name] = text
		}
	}
	return headers
}
