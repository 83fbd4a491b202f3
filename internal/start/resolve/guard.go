package resolve

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// seenThrough is the entry whose own command is resolved. A "mcpvet run" stays where another wrapper starts it, or where
// it has flags that we do not know.
func seenThrough(entry *inventory.Server) *inventory.Server {
	guard := entry.Guard()
	switch {
	case guard == nil:
		return entry
	case guard.At > 0 || len(guard.Others) > 0:
		return entry.AsWritten()
	}
	return entry.Plain()
}

// isBehindRun reports whether it is "mcpvet run" that starts the program. The client's own ways then do not apply to it.
func (r *resolver) isBehindRun() bool {
	return r.entry.Guard() != nil && !r.entry.Launch.Has(launch.Guard)
}

// locateGuard fills in the "mcpvet run" that the entry is seen without, and looks for its program.
func (r *resolver) locateGuard() {
	if !r.isBehindRun() {
		return
	}
	r.Guard = new(*r.entry.Guard())
	r.Guard.State, _ = r.entry.Expand(r.machine, client.Argument, r.Guard.State)
	r.Guard.Jail = r.Guard.Jail.Mapped(func(text string) string { return r.expand(client.Argument, text) })
	r.Jail = r.Guard.Jail
	program, _ := r.entry.Expand(r.machine, client.Command, r.Guard.Words[0])
	if _, found := r.find(program); !found && !isOpen(program) {
		r.MissingGuard = r.Guard.Words[0]
	}
}

// Instead is the launch with the command line, the environment and the folder that "mcpvet run" makes of it.
func (l Launch) Instead(m host.Machine, words, environ []string, dir string) Launch {
	if words[0] != l.Command {
		l.MissingProgram = ""
	}
	l.Command, l.Args, l.Env, l.Dir = words[0], words[1:], environ, dir
	var found bool
	l.Path, found = Program(m, l.Command, environ, dir)
	if !found {
		l.MissingProgram = l.Command
	}
	return l
}

// Program looks for a program as "mcpvet run" does: on the PATH that the server gets, or from its folder. Of one that
// is not found it gives the name that was looked for.
func Program(m host.Machine, name string, environ []string, dir string) (path string, found bool) {
	m.Environ = slices.Concat([]string{"PATH=/usr/bin:/bin"}, environ)
	if isPath(name) {
		name = within(dir, name)
	}
	path, found = m.LookPath(name)
	if !found {
		return name, false
	}
	return path, true
}

// GrantedJail is the jail that the entry is written with, which a grant names.
func (l Launch) GrantedJail() launch.Jail {
	if l.Guard != nil {
		return l.Guard.Jail
	}
	_, flags, _ := launch.Parse(l.Command, l.Args).Guard()
	return flags.Jail
}

func (r *resolver) lackedGuard() *client.Problem {
	if r.MissingGuard == "" {
		return nil
	}
	problem := &client.Problem{
		Subject: "mcpvet", Pos: r.Guard.Pos, Message: "it starts through mcpvet, which is no longer at " + r.MissingGuard,
		Remedy: launch.Join([]string{"mcpvet", "guard", r.entry.Label()}),
	}
	if !isPath(r.MissingGuard) {
		problem.Message = r.MissingGuard + " is not on PATH"
	}
	if r.entry.Checkout {
		problem.Remedy = launch.Join([]string{"mcpvet", "guard", r.entry.Label(), "--off", "--plain"})
	}
	return problem
}
